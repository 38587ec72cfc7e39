"""Memory depends on the connections, not on how much is sent, received or left waiting."""

import pytest

from harness.memory import run_within
from harness.program import INCONCLUSIVE, INVALID
from harness.transports import H2C, each_cleartext, each_transport


@each_transport
def test_a_reply_of_50_mb(abload, fixture_server, transport):
    server = fixture_server("--body-size", 50_000_000, transport=transport)
    arm = run_within(abload, 40, *server.target(), "-n", 2, "-c", 2, "--timeout", 50).target
    assert arm["body_bytes"] == 100_000_000


def test_many_requests(abload, fixture_server):
    server = fixture_server(transport=H2C)
    arm = run_within(abload, 24, *server.target(), "-n", 100_000, "-c", 2, "-m", 100).target
    assert arm["requests"]["ok"] == server.stats()["ok"] == 100_000


@each_cleartext
def test_a_backlog_takes_no_memory(abload, fixture_server, transport):
    server = fixture_server("--delay", "20ms", transport=transport)
    arm = run_within(abload, 24, *server.target(), "-R", "2M", "-d", "500ms", "-c", 2,
                     "--warmup", 0, "--timeout", "200ms", status=None).target
    assert arm["requests"]["scheduled"] == 1_000_000
    assert arm["requests"]["ok"] <= server.stats()["ok"] < 1000


@pytest.mark.parametrize("arrivals", ["uniform", "poisson"])
def test_an_absurd_rate_is_the_drivers_fault(abload, fixture_server, arrivals):
    outcome = run_within(abload, 24, *fixture_server().target(), "-R", "1000M", "-d", 1, "-c", 2,
                         "--arrivals", arrivals, "--warmup", 0, "--timeout", "500ms",
                         status=(INCONCLUSIVE, INVALID), timeout_s=20)
    requests = outcome.target["requests"]
    assert requests["scheduled"] == pytest.approx(1e9, rel=1e-3)
    assert requests["unsent"] > 0.9999e9
    assert "driver_behind_schedule" in [finding["code"] for finding in outcome.case["findings"]]


def test_an_absurd_rate_with_no_server(abload, refusing_url):
    run_within(abload, 24, refusing_url, "-R", "1000M", "-d", 1, "-c", 2, "--warmup", 0,
               "--timeout", "500ms", status=INVALID, timeout_s=20)


def test_skipped_requests_follow_the_weights(abload, fixture_server):
    scenario = abload.scenario(target={"url": fixture_server().url()}, requests=[
        {"name": "common", "path": "/", "weight": 3}, {"name": "rare", "path": "/"}])
    arm = abload.run(scenario, "-R", "1000M", "-n", 500_000_001, "-c", 3, "-t", 3,
                     "--timeout", "200ms", status=(INCONCLUSIVE, INVALID), timeout_s=20).target
    assert arm["requests"]["scheduled"] == 500_000_001
    assert arm["by_request"]["rare"]["requests"]["scheduled"] == pytest.approx(125e6, rel=1e-3)
