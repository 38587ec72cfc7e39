"""No message, log or report shows a secret, and none loses the program's own words."""

import base64
import hashlib
import html
import json
from urllib.parse import quote

import pytest

from harness.program import INVALID, USAGE
from harness.servers import fixture_command

FORMATS = ("text", "json", "markdown", "html", "junit", "csv")
OUTPUTS = [word for name in FORMATS for word in (f"--{name}", f"out.{name}")]
KEY_LINES = [base64.b64encode(hashlib.sha384(bytes([i])).digest()).decode() for i in range(26)]
KEY = "\n".join(["-----BEGIN PRIVATE KEY-----", *KEY_LINES, "-----END PRIVATE KEY-----", ""])


def published(abload, outcome):
    files = "".join(path.read_text() for path in abload.folder.glob("out.*"))
    return files + outcome.stdout + outcome.stderr


def parts_shown(secret, text):
    return [secret[at:at + 8] for at in range(len(secret) - 7) if secret[at:at + 8] in text]


@pytest.mark.parametrize("flag", [
    "--key", "--cert", "--cacert", "--body-file", "--data", "--urls", "--unix-socket", "--resolve",
    "--source-address", "--protocol", "--connections", "--duration", "--rate", "--method",
    "--expect-status", "--limit", "--pin-server", "--json", "--html", "--fail-on"])
@pytest.mark.parametrize("secret", [KEY, "c4n,ary=v4lue/x" + "y" * 120], ids=["key", "list"])
def test_a_refused_setting_does_not_show_its_variable(abload, monkeypatch, flag, secret):
    monkeypatch.setenv("VALUE", secret + " z")
    outcome = abload("run", "--start", "exit 1", flag, "${env:VALUE}", status=USAGE)
    assert not parts_shown(secret, outcome.stderr)
    assert "c4n" not in outcome.stderr and "v4lue" not in outcome.stderr


def test_a_key_given_as_a_file_name_keeps_its_cause(abload, monkeypatch):
    monkeypatch.setenv("PEM", KEY)
    scenario = abload.scenario(target={"start": "exit 1"}, tls={"cacert": "${env:PEM}"})
    outcome = abload("check", scenario, status=USAGE)
    assert not parts_shown(KEY, outcome.stderr)
    assert "cacert: cannot read " in outcome.stderr
    assert "No such file or directory" in outcome.stderr or "name too long" in outcome.stderr


def test_a_credential_in_a_query_is_hidden(abload, fixture_server):
    url = fixture_server().url("/?page=2&access_token=canary-0123")
    outcome = abload("run", url, "-n", 4, "-c", 1, *OUTPUTS)
    assert "canary" not in published(abload, outcome)
    result = json.loads((abload.folder / "out.json").read_text())
    assert "/?page=2&access_token=(secret)" in result["command_line"]
    assert "canary" not in abload("run", url.removeprefix("http://"), status=USAGE).stderr


def test_a_log_shows_no_form_of_any_credential(abload, monkeypatch):
    token = 'c4n&<a>"ry/\u00e9 x'
    monkeypatch.setenv("TOKEN", token)
    in_json = json.dumps(token)[1:-1].replace("&", "\\u0026").replace("<", "\\u003c")
    forms = [in_json, json.dumps(in_json)[1:-1], quote(quote(token)), html.escape(token),
             "in-the-query", "in-the-body", "in-a-column", "in-a-header"]
    (abload.folder / "log").write_text("".join(f"[{form}]\n" for form in [*forms, "a-public-cell"]))
    (abload.folder / "rows.csv").write_text(
        "user,password,t\na-public-cell,in-a-column,in-a-header\n")
    scenario = abload.scenario(
        target={"start": "cat log; exit 1"}, data="rows.csv",
        requests=[{"path": "/${data:user}?api_key=in-the-query",
                   "headers": {"X-One": "${env:TOKEN}", "Authorization": "Bearer ${data:t}"},
                   "body": '{"client_secret": "in-the-body", "p": "${data:password}"}'}])
    outcome = abload.run(scenario, "-n", 1, status=INVALID)
    assert outcome.case["findings"][0]["log_tail"].split() == [
        *["[(secret)]"] * len(forms), "[a-public-cell]"]


def test_a_key_that_is_longer_than_a_log_tail_is_hidden(abload, monkeypatch):
    monkeypatch.setenv("PEM", KEY)
    start = 'for i in 1 2 3; do printf %s "$PEM" | tr -d "\\n"; done; exit 1'
    scenario = abload.scenario(target={"start": start, "env": {"PEM": "${env:PEM}"}})
    outcome = abload("run", scenario, "-n", 1, *OUTPUTS, status=INVALID)
    assert not parts_shown("".join(KEY_LINES), published(abload, outcome))


def test_an_arm_s_variables_leave_the_program_s_words_alone(abload):
    env = {"N": "1", "SHOW": "status", "TOP": "1000", "KIND": "random"}
    scenario = abload.scenario(target={"start": fixture_command("--work", 1), "env": env},
                               requests=[{"path": "/1/${random:1-1000}"}])
    shown = abload("check", scenario).stdout
    assert "/1/${random:1-1000}" in shown and "(secret)" not in shown
    outcome = abload.run(abload.scenario(target={"start": "exit 1", "env": env}), "-n", 1,
                         status=INVALID)
    assert "exited with status 1" in outcome.case["findings"][0]["message"]


def test_a_warning_about_the_input_is_shown_without_its_secret(abload, monkeypatch):
    monkeypatch.setenv("ROWS", "canary-rows.csv")
    (abload.folder / "canary-rows.csv").write_text("id,price\n,$\n7,3\n")
    scenario = abload.scenario(target={"start": "exit 1"}, data="${env:ROWS}",
                               requests=[{"path": "/${data:id}"}])
    outcome = abload("check", scenario)
    assert "(secret)" in outcome.stderr and "warning: " in outcome.stderr
    assert "canary" not in outcome.stdout + outcome.stderr


def test_a_warning_about_a_server_is_shown_without_its_secret(abload):
    target = {"start": fixture_command(), "stop": "echo refused $TOKEN; exit 1",
              "env": {"TOKEN": "canary-0123"}}
    outcome = abload("run", abload.scenario(target=target), "-n", 1, "-c", 1)
    assert "refused (secret)" in outcome.stderr and "canary" not in outcome.stderr
