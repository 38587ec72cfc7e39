"""What abload import prints, and what a server gets when that is run."""

import base64
import json
import subprocess
from collections import Counter

import pytest
import yaml

from harness.peers import Site


def imported(abload, text, *words, status=0):
    """Returns the scenario, which is also saved as made.yaml, and the notes."""
    (abload.folder / "in").write_bytes(text if isinstance(text, bytes) else text.encode())
    outcome = abload("import", "in", *words, status=status)
    (abload.folder / "made.yaml").write_text(outcome.stdout)
    return yaml.safe_load(outcome.stdout), outcome.stderr


def essence(seen):
    headers = {name: value for name, value in seen["headers"].items()
               if name not in ("user-agent", "accept", "content-length", "host")}
    return seen["method"], seen["url"], headers, seen["body"]


COMMANDS = r"""
curl 'URL/a?x=\[1\]' \
  -H 'x-one: it'\''s' \
  --data-raw $'{"a":"it\'s \u00e9\n\x41 ${x}"}' ;
curl -sSXPUT URL/b -d amount=20 -d "text=\"q\" \$1" -o /dev/null
curl URL/c --json @- <<'EOF'
{"k": "$KEY"}
EOF
curl -G URL/d?z=1 --data-urlencode "q=a+b" -d n=2 -e http://from.test/ | cat
curl URL/e --data-binary @body.json -H 'Content-Type: application/json' -H 'X-Empty;' 2>&1
curl -X DELETE URL/f -r 0-9 && curl -I URL/g
"""


def test_curl_commands_send_what_curl_sends(abload, serve):
    by_curl, by_us = serve(Site), serve(Site)
    (abload.folder / "body.json").write_text('{"in": "a file"}\n')
    subprocess.run(["bash", "-c", COMMANDS.replace("URL", by_curl.url().rstrip("/"))], timeout=60,
                   cwd=abload.folder, capture_output=True, env={"LC_ALL": "C.UTF-8"}, check=True)
    _, notes = imported(abload, COMMANDS.replace("URL", "https://shop.test"), by_us.url())
    assert notes == "in: read as curl commands, and made 7 requests\n"
    abload("try", "made.yaml")
    assert [essence(seen) for seen in by_us.access_log()] == [
        essence({**seen, "url": seen["url"].replace("%2b", "%2B")})
        for seen in by_curl.access_log()]


@pytest.mark.parametrize("command", [
    'curl ^"http://h.test/a?b=1^&c=2^" ^ \r\n  --data-raw ^"^{^\\^"a^\\^":1^}^"\r\n',
    "```sh\n$ curl \"http://h.test/a?b=1&c=2\" \\  \n>   -d '{\"a\":1}'\n```\n",
    "curl\u00a0http://h.test/a?b=1&c=2 -d \u2018{\"a\":1}\u2019  # a remark\n",
    "\ufeffcurl.exe 'http://h.test/a?b=1&c=2' `\r\n -d '{\"a\":1}'".encode("utf-16-le")],
    ids=["cmd", "docs", "blog", "powershell"])
def test_a_command_may_be_copied_from_anywhere(abload, command):
    scenario, notes = imported(abload, command)
    (request,) = scenario["requests"]
    assert (request["method"], request["path"], request["body"]) == (
        "POST", "/a?b=1&c=2", '{"a":1}')
    assert notes.count("\n") == 1


def test_secrets_become_variables(abload):
    scenario, notes = imported(abload, """
        curl 'https://h.test/a?api_key=secret-one' -b 'sid=secret-three' \\
          -H 'Authorization: Bearer secret-number-two-22' \\
          -d '{"password": "secret-four", "again": "secret-number-two-22"}'
        curl https://me:secret-five@h.test/$ID -Zsecret-six
    """)
    assert "secret-" not in json.dumps(scenario) + notes
    first, second = scenario["requests"]
    assert first["headers"]["Authorization"] == "Bearer ${env:TOKEN}"
    assert json.loads(first["body"]) == {"password": "${env:PASSWORD}", "again": "${env:TOKEN}"}
    assert second["path"] == "/${env:ID}"
    for name in ("API_KEY", "TOKEN", "COOKIE", "PASSWORD", "BASIC_AUTH", "ID"):
        assert f"set {name} " in notes


def test_what_is_not_carried_over_is_listed_by_line(abload):
    scenario, notes = imported(abload, "\n".join([
        "Don't forget:", "curl h.test/a --max-time 3", "curl h.test/b -H \"Date: $(date)\"",
        "curl h.test/c -F file=@a.png", "curl other.test/", "curl h.test/d -d @absent",
        "curl h.test/e", "curl 'h.test/f"]))
    assert [request["path"] for request in scenario["requests"]] == ["/a", "/e"]
    causes = ["not a curl command", "--max-time", "needs a shell", "a form with a file",
              "another host", "absent cannot be read", None, "quote is not closed"]
    by_line = {line.split(":")[1]: line for line in notes.splitlines()}
    for line, cause in enumerate(causes, 1):
        assert cause in by_line[str(line)] if cause else str(line) not in by_line


def entry(url, status=200, kind="application/json", **request):
    return {"request": {"method": "GET", "url": url, "headers": [
        {"name": ":authority", "value": "x"}, {"name": "accept", "value": "*/*"}], **request},
        "response": {"status": status, "content": {"mimeType": kind, "text": "\0"}}}


HAR = {"log": {"version": "1.2", "pages": [{"title": '"entries": ['}], "entries": [
    entry("https://www.shop.test/", kind="text/html"),
    entry("https://www.shop.test/logo", kind="image/png"),
    entry("https://www.shop.test/app.js?v=1", 304, ""),
    *[entry("https://tracker.test/hit")] * 9,
    *[entry("https://www.shop.test/items")] * 2,
    entry("https://www.shop.test/gone", 404),
    entry("https://www.shop.test/orders", 201, method="POST", postData={
        "mimeType": "application/x-www-form-urlencoded",
        "params": [{"name": "item", "value": "a&b"}]})]}}


def test_a_har_file_gives_the_sites_own_requests(abload):
    text = json.dumps(HAR, indent=1)
    scenario, notes = imported(abload, text)
    assert scenario == {
        "version": 1, "target": {"url": "https://www.shop.test"}, "headers": {"accept": "*/*"},
        "requests": [{"path": "/"}, {"path": "/items", "weight": 2},
                     {"method": "POST", "path": "/orders", "body": "item=a%26b",
                      "headers": {"Content-Type": "application/x-www-form-urlencoded"},
                      "expect": {"status": 201}}]}
    line = text[:text.index("https://www.shop.test/logo")].count("\n") - 2
    assert f"in:{line}: left out: a static asset (2 entries: 2, 3)" in notes
    assert "another host, https://tracker.test (9 entries" in notes
    assert "answered with an error (4xx or 5xx) (entry 15)" in notes


def test_a_har_file_that_is_cut_short_says_so(abload):
    text = json.dumps(HAR)
    scenario, notes = imported(abload, text[:text.index("/gone")])
    assert len(scenario["requests"]) == 2 and "is cut short" in notes


def logged(request, status=200):
    return f'10.0.0.1 - - [01/Jan/2026:00:00:00 +0000] "{request} HTTP/1.1" {status} 5 "-" "x"\n'


def test_a_log_runs_as_its_mix(abload, serve):
    site = serve(Site)
    _, notes = imported(abload, "".join([
        logged("GET /a") * 6, logged(r"GET /b?q=\x22${seq}") * 3, logged("HEAD http://x.test/c"),
        logged("POST /d"), logged("GET /e", 500), "not a request\n"]), site.url())
    assert [line.split(":")[1] for line in notes.splitlines()[:3]] == ["11", "12", "13"]
    abload.run("made.yaml", "-n", 2000, "--warmup", 0)
    counts = Counter((seen["method"], seen["url"]) for seen in site.access_log())
    assert counts == pytest.approx({("GET", "/a"): 1200, ("GET", "/b?q=%22$%7Bseq%7D"): 600,
                                    ("HEAD", "/c"): 200}, rel=0.2)


def test_a_long_log_keeps_each_kinds_share_in_a_short_scenario(abload):
    def word(number):
        return "".join(chr(ord("a") + int(digit)) for digit in str(number))

    paths = [path for i in range(20000)
             for path in (f"/items/{i}", f"/items/{i}", f"/find?q={word(i)}", f"/wiki/{word(i)}")]
    scenario, notes = imported(abload, "".join(logged(f"GET {path}") for path in paths))
    shares = Counter()
    for request in scenario["requests"]:
        shares[request["path"][:5]] += request["weight"]
    assert shares == {"/item": 40000, "/find": 20000, "/wiki": 20000 - 298}
    assert "rarer than 1 in 10,000 (298 lines" in notes
    assert len(scenario["requests"]) <= 100
    assert {request["path"] for request in scenario["requests"]} <= set(paths)
    abload("check", "made.yaml")


@pytest.mark.parametrize("targets", [
    "# two\nGET http://h.test/a\n\nPOST http://h.test/b\nContent-Type: application/json\n@b.json\n",
    json.dumps({"method": "GET", "url": "http://h.test/a"}) + "\n" + json.dumps(
        {"method": "POST", "url": "http://h.test/b", "body": base64.b64encode(b"[1] ").decode(),
         "header": {"Content-Type": ["application/json"]}}),
    "HOST=h.test\nhttp://${HOST}/a\n$(HOST)/b POST <b.json\n"], ids=["vegeta", "json", "siege"])
def test_target_files_run_as_they_are(abload, serve, targets):
    site = serve(Site)
    (abload.folder / "b.json").write_text("[1] ")
    assert imported(abload, targets, site.url())[1].count("\n") == 1
    abload("try", "made.yaml")
    assert [essence(seen) for seen in site.access_log()] == [
        ("GET", "/a", {}, ""), ("POST", "/b", {"content-type": "application/json"}, "[1] ")]
    assert "abload import" in abload("run", site.url(), "--urls", "in", status=2).stderr


@pytest.mark.parametrize("text, cause", [
    ("", "it is empty"), ("version: 1\n", "format is not known"), (b"\x1f\x8b\x08", "compressed"),
    (logged("POST /a"), "nothing in it can be imported")])
def test_a_file_without_requests_is_refused(abload, text, cause):
    scenario, notes = imported(abload, text, status=2)
    assert scenario is None and cause in notes
