"""Memory depends on the connections, not on how much is sent, received or left waiting."""

from harness.memory import run_within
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
