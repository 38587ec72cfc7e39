"""When abload is the limit, two servers look alike, and it must not call them so."""

import pytest

from harness.transports import each_cleartext


@pytest.mark.quiet
@each_cleartext
def test_a_saturated_driver_finds_no_equal_throughput(abload, nginx, transport):
    servers = [nginx(transport, "sendfile on;") for _ in range(2)]
    for server in servers:
        # Every byte nearly matches, so searching it costs far more than sending it.
        (server.folder / "page").write_bytes(b"a" * 500_000 + b"b")
    outcome = abload.compare(
        servers[0].url("/files/page"), *servers[1].target("/files/page"), "--expect-body", "aaab",
        "-c", 8, "-t", 1, "-R", "max", "-d", "200ms", "--warmup", 0, "--rounds", 3,
        "--gate", "throughput=50%", status=None)
    codes = {finding["code"] for finding in outcome.case["findings"]}
    assert codes & {"driver_saturated", "driver_starved"}
    assert outcome.metrics["throughput"]["verdict"] in ("inconclusive", "not_measured")
    assert outcome.result["verdict"] in ("inconclusive", "invalid")
