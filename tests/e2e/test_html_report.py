"""The HTML report, as a browser builds it."""

import os
import shutil
import subprocess
from html.parser import HTMLParser

from harness.processes import PATIENCE_S
from harness.servers import fixture_command

HOSTILE = "</title><script>document.title=1</script><img src=x onerror='a'>&amp;"


class Document(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.elements = []
        self.texts = []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)

    def values(self, attribute):
        return [own[attribute] for _, own in self.elements if attribute in own]


def browser_open(page):
    browser = shutil.which("chromium")
    assert browser, "chromium is not on PATH"
    command = [browser, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
               "--disable-background-networking", "--disable-component-update", "--disable-sync",
               f"--user-data-dir={page.parent / 'profile'}", "--enable-logging=stderr"]
    if os.geteuid() == 0:
        command.append("--no-sandbox")
    return subprocess.run([*command, "--dump-dom", page.as_uri()], capture_output=True, text=True,
                          timeout=PATIENCE_S, check=True)


def test_a_browser_shows_the_answer_and_keeps_names_as_text(abload):
    scenario = abload.scenario(
        name=HOSTILE, labels={"note": HOSTILE}, requests=[{"name": HOSTILE}, {"name": "other"}],
        baseline={"start": fixture_command()}, candidate={"start": fixture_command()})
    page = abload.folder / "report.html"
    outcome = abload.compare(scenario, "--warmup", 0, "-R", 400, "-d", "50ms", "-c", 2,
                             "--rounds", 3, "--slice", "off", "--html", page, status=None)
    browser = browser_open(page)
    document = Document(browser.stdout)

    assert f"{outcome.case['verdict']}: {HOSTILE}" in document.texts
    assert outcome.case["headline"] in document.texts
    assert document.texts.count(HOSTILE) >= 3
    assert not {"script", "img", "link", "iframe"} & {tag for tag, _ in document.elements}
    assert not document.values("src") + document.values("href") + document.values("onerror")
    assert any("default-src 'none'" in policy for policy in document.values("content"))
    assert "CONSOLE" not in browser.stderr  # where a bad SVG attribute or a refused load shows
    assert {"error_rate", "cpu_per_request"} <= set(document.values("data-metric"))
    assert {"latency, by percentile", "error rate, by time"} <= set(document.values("aria-label"))
