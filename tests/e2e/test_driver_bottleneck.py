"""When abload is the limit, two servers look alike by the clock, so their CPU has to tell."""

import pytest

from harness.transports import each_cleartext


@pytest.mark.quiet
@each_cleartext
def test_a_saturated_driver_judges_throughput_by_the_servers_cpu(abload, nginx, transport):
    servers = [nginx(transport, "sendfile on;") for _ in range(2)]
    for server in servers:
        # Every byte nearly matches, so searching it costs far more than sending it.
        (server.folder / "page").write_bytes(b"a" * 500_000 + b"b")
    outcome = abload.compare(
        servers[0].url("/files/page"), *servers[1].target("/files/page"), "--expect-body", "aaab",
        "-c", 8, "-t", 1, "-R", "max", "-d", "200ms", "--warmup", 0, "--rounds", 6,
        "--gate", "throughput=70%", "--gate", "cpu_per_request=off")
    codes = {finding["code"] for finding in outcome.case["findings"]}
    assert codes & {"driver_saturated", "driver_starved"}
    throughput, cpu = outcome.metrics["throughput"], outcome.metrics["cpu_per_request"]
    assert throughput["by_cpu"] and throughput["lower_bounds"] == ["baseline", "candidate"]
    assert 1 + throughput["change"] == pytest.approx(1 / (1 + cpu["change"]))
    assert "by server CPU" in outcome.case["headline"]
