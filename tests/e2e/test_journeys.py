"""Set-ups and journeys, held against what a real server saw."""

import json
import signal
from collections import Counter
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from harness.peers import H2C_UPGRADE, Nghttpx, Site, asking, site_command
from harness.processes import wait_until
from harness.program import INVALID, REGRESSION, result_load
from harness.transports import each_cleartext, each_transport

LOGIN = {"headers": {"Authorization": "Bearer ${var:token}"},
         "setup": [{"name": "login", "path": "/login", "capture": {"token": {"json": "$.token"}}}]}
SESSION = [{"name": "open", "path": "/session", "capture": {"id": {"json": "$.session"}}},
           {"name": "use", "path": "/private/${var:id}?seq=${seq}", "think": "0ms-4ms"},
           {"name": "close", "method": "DELETE", "path": "/private/${var:id}?seq=${seq}"}]
BRIEF = ("--warmup", 0, "--rounds", 3, "-R", "max", "-n", 20, "-c", 2)


def walk(abload, server, steps, *flags, status=0, **keys):
    """Runs one journey, by default once. Returns the outcome and the server's log."""
    scenario = abload.scenario(target=server.url(), journeys=[{"steps": steps}], **keys)
    outcome = abload.run(scenario, *server.target()[1:], "--warmup", 0, *(flags or ("-n", 1)),
                         status=status)
    return outcome, server.access_log()


def cause_of(outcome):
    (cause,) = outcome.target["error_causes"].values()
    return cause


@each_transport
@pytest.mark.parametrize("load", [("-c", 3), ("-R", 2000, "-c", 4, "-t", 2)],
                         ids=["closed", "open"])
def test_each_journey_keeps_its_own_values_and_cookies(abload, serve, transport, load):
    outcome, log = walk(abload, serve(Site, transport), SESSION, "-n", 51, *load, **LOGIN)
    assert outcome.target["requests"]["ok"] == 153 == len(log) - 1
    assert outcome.target["journeys"]["ok"] == 51
    assert "authorization" not in log[0]["headers"]
    token = log[1]["headers"]["authorization"].split()[1]
    methods = {}
    for seen in log[1:]:
        cookies = set(seen["headers"]["cookie"].split("; "))
        session = urlsplit(seen["url"]).path.partition("/private/")[2]
        assert cookies == {f"login=c{token}", *([f"session={session}"] if session else [])}
        if session:
            methods.setdefault(seen["url"], []).append(seen["method"])
    assert list(methods.values()) == [["GET", "DELETE"]] * 51
    assert token not in json.dumps(outcome.result) + outcome.stdout + outcome.stderr


def test_a_journey_works_after_an_upgrade(abload, serve):
    site = serve(Site)
    scenario = abload.scenario(target=serve(Nghttpx, H2C_UPGRADE, site).url(),
                               journeys=[{"steps": SESSION}], **LOGIN)
    outcome = abload.run(scenario, "--protocol", "h2c-upgrade", "-n", 9, "-c", 2, "--warmup", 0)
    assert outcome.target["requests"]["ok"] == 27 == len(site.access_log()) - 1


def test_a_set_up_serves_plain_requests(abload, serve):
    site = serve(Site)
    scenario = abload.scenario(target=site.url(), requests=[{"path": "/private"}], **LOGIN)
    assert abload.run(scenario, "-n", 20, "--warmup", 0).target["requests"]["ok"] == 20
    assert Counter((seen["url"], "cookie" in seen["headers"]) for seen in site.access_log()) == {
        ("/login", False): 1, ("/private", True): 20}


def test_a_data_row_lasts_through_a_journey(abload, serve, tmp_path):
    (tmp_path / "rows.csv").write_text("name\na\nb\nc\n")
    steps = [{"path": f"/{step}/${{seq}}/${{data:name}}"} for step in ("x", "y")]
    _, log = walk(abload, serve(Site), steps, "-n", 30, "-c", 4, data="rows.csv")
    rows = Counter(seen["url"][3:] for seen in log)
    assert set(rows.values()) == {2} and {row[-1] for row in rows} == set("abc")


@each_cleartext
@pytest.mark.parametrize("coding", [{}, {"coding": "gzip"}, {"coding": "br"}], ids=str)
def test_every_kind_of_capture_and_check(abload, serve, transport, coding):
    first = {"path": asking(body='{"a": [1.50, {"b c": "caf\\u00e9"}], "csrf": "k=7"}', **coding,
                            header=["Location:/orders/42", "Set-Cookie:s=xyz",
                                    "Content-Type:application/json; charset=utf-8"]),
             "expect": {"headers": {"content-type": "application/json"}, "json": {"$.a[0]": 1.5}},
             "capture": {"json": {"json": "$.a[1]['b c']"}, "cookie": {"cookie": "s"},
                         "header": {"header": "Location", "regex": r"(\d+)$"},
                         "regex": {"regex": r"k=\d"}}}
    second = {"path": "/${var:json}/${var:cookie}/${var:header}/${var:regex}"}
    _, log = walk(abload, serve(Site, transport), [first, second])
    assert log[1]["url"] == "/caf%C3%A9/xyz/42/k%3D7"


def test_captured_text_stays_one_value(abload, serve):
    text = '/../x?a=b&c#d", "admin": true, "e": "\\ ${seq} é'
    steps = [{"path": asking(body=json.dumps({"v": text})), "capture": {"v": {"json": "$.v"}}},
             {"path": "/${var:v}?q=${var:v}", "body": '{"in": "${var:v}", "out": ${var:v}}',
              "headers": {"Content-Type": "application/json", "X-Value": "${var:v}"}},
             {"path": "/", "body": "f=${var:v}&g=1",
              "headers": {"Content-Type": "application/x-www-form-urlencoded"}}]
    _, (_, second, third) = walk(abload, serve(Site), steps)
    url = urlsplit(second["url"])
    assert [unquote(part) for part in url.path.split("/")] == ["", text]
    assert parse_qs(url.query) == {"q": [text]}
    assert second["headers"]["x-value"].encode("latin-1").decode() == text
    assert json.loads(second["body"]) == {"in": text, "out": text}
    assert parse_qs(third["body"]) == {"f": [text], "g": ["1"]}


@pytest.mark.parametrize("body, cause", [
    ('{"v": "a\\r\\nX-Admin: 1"}', "holds a control character"),
    ('{"v": "a; admin=1"}', "holds a semicolon"), ('{"v": ".."}', "would change the path"),
    ('{"v": null}', "is null"), ('{"w": 1}', "has no $.v"), ("<html>", "has no $.v"),
    (json.dumps({"v": "x" * 8193}), "longer than 8 KiB")], ids=lambda text: text[:24])
def test_a_capture_that_fails_ends_its_journey(abload, serve, body, cause):
    steps = [{"name": "get", "path": asking(body=body), "capture": {"v": {"json": "$.v"}}},
             {"path": "/${var:v}/x", "headers": {"Cookie": "c=${var:v}"}}]
    outcome, log = walk(abload, serve(Site), steps, "-n", 3, status=None)
    assert len(log) == 3 == outcome.target["errors"]["check"]
    assert outcome.target["journeys"]["failed"] == 3
    assert cause in cause_of(outcome)


@each_cleartext
@pytest.mark.parametrize("status, method, body", [(302, "GET", ""), (303, "GET", ""),
                                                  (307, "POST", "a=1")])
def test_a_redirect_is_part_of_its_request(abload, serve, transport, status, method, body):
    step = {"path": asking("/a/b", status=status, header=["Location:../next?body=done",
                                                          "Set-Cookie:s=1; Path=/"]),
            "body": "a=1", "follow_redirects": 2, "expect": {"body": "done"}}
    outcome, (_, hop) = walk(abload, serve(Site, transport), [step])
    assert (hop["method"], hop["url"], hop["body"]) == (method, "/next?body=done", body)
    assert hop["headers"]["cookie"] == "s=1"
    assert (outcome.target["requests"]["ok"], outcome.target["redirects"]) == (1, 1)


def test_a_redirect_never_leaves_the_server_or_goes_on_for_ever(abload, serve):
    other = serve(Site)
    for location, sent, cause in ((other.url(), 1, "another origin"), ("#", 4, "more redirects")):
        step = {"path": asking(status=302, header=f"Location:{location}"), "follow_redirects": 3}
        outcome, log = walk(abload, serve(Site), [step], status=None)
        assert len(log) == sent and outcome.target["requests"]["failed"] == 1
        assert cause in cause_of(outcome)
    assert other.access_log() == []


def test_each_kind_of_failure_shows_one_masked_reply(abload, serve, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "wrong-12345")
    site = serve(Site)
    requests = [{"name": "a", "path": "/private"},
                {"name": "b", "path": asking(status=503, body="the pool is <empty>")}]
    scenario = abload.scenario(target=site.url(), requests=requests,
                               headers={"Authorization": "Bearer ${env:API_TOKEN}"})
    outcome = abload.run(scenario, "-n", 40, "--warmup", 0, status=None)
    replies = {reply["status"]: reply for reply in outcome.target["failed_replies"]}
    assert sum(reply["count"] for reply in replies.values()) == 40 and set(replies) == {401, 503}
    assert outcome.stdout.count("the pool is <empty>") == outcome.stdout.count("who is ") == 1
    assert "12345" not in json.dumps(outcome.result) + outcome.stdout + outcome.stderr


def compare_sites(abload, baseline, candidate, *flags, **expectations):
    scenario = abload.scenario(baseline={"start": baseline}, candidate={"start": candidate},
                               journeys=[{"steps": SESSION}], **LOGIN)
    return abload.compare(scenario, *flags, **expectations)


def test_each_start_of_each_arm_logs_in(abload):
    outcome = compare_sites(abload, site_command(), site_command(), *BRIEF, status=None)
    for arm in outcome.case["arms"].values():
        assert arm["requests"]["failed"] == 0 and arm["journeys"]["ok"] == 60


@pytest.mark.parametrize("arm, status", [(0, INVALID), (1, REGRESSION)])
def test_a_set_up_that_fails_is_named(abload, arm, status):
    starts = [site_command(refusesLogin=index == arm) for index in range(2)]
    outcome = compare_sites(abload, *starts, *BRIEF, status=status)
    message = outcome.findings["setup_failed"]["message"]
    assert all(part in message for part in ("login", "403", "the account is locked"))


def test_ctrl_c_does_not_wait_for_users_who_think(abload, serve, tmp_path):
    site = serve(Site)
    scenario = abload.scenario(target=site.url(), load={"users": 5},
                               journeys=[{"steps": [{"path": "/a"},
                                                    {"path": "/b", "think": "1h"}]}])
    process = abload.start("run", scenario, "-n", 5, "--warmup", 0, "--json", "result.json")
    wait_until(lambda: site.output().count("\n") == 5, "the first steps")
    process.send_signal(signal.SIGINT)
    abload.finish(process, status=None)
    (case,) = result_load(tmp_path / "result.json")["cases"]
    journeys = case["arms"]["target"]["journeys"]
    assert (journeys["started"], journeys["unfinished"]) == (5, 5)


def test_try_shows_each_step_once(abload, serve):
    site = serve(Site)
    scenario = abload.scenario(target=site.url(), journeys=[{"steps": SESSION}], **LOGIN)
    outcome = abload("try", scenario)
    log = site.access_log()
    assert [seen["method"] for seen in log] == ["GET", "GET", "GET", "DELETE"]
    assert all(f"{seen['method']} {seen['url']}" in outcome.stdout for seen in log)
    assert '{"session":1}' in outcome.stdout
    assert log[1]["headers"]["authorization"].split()[1] not in outcome.stdout + outcome.stderr


def test_try_fails_with_the_reason(abload, serve):
    site = serve(Site)
    outcome = abload("try", site.url("/private"), status=1)
    assert "401" in outcome.stdout and "who is undefined?" in outcome.stdout
    assert len(site.access_log()) == 1
