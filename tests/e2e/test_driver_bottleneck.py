"""When abload is the limit, two servers look alike by the clock, so their CPU has to tell."""

import gzip

import pytest

from harness.transports import each_cleartext


@pytest.mark.slow
@each_cleartext
def test_a_saturated_driver_judges_throughput_by_the_servers_cpu(abload, nginx, transport):
    servers = [nginx(transport, "add_header Content-Encoding gzip;") for _ in range(2)]
    for server in servers:
        # Each reply is small and costly to search, so the driver has work in its sockets even
        # while a busy host keeps the server waiting.
        (server.folder / "page").write_bytes(gzip.compress(b"a" * 300_000 + b"b"))
    outcome = abload.compare(
        servers[0].url("/files/page"), *servers[1].target("/files/page"), "--expect-body", "aaab",
        "-c", 32, "-t", 1, "-R", "max", "-d", "50ms", "--warmup", 0, "--slice", "off",
        "--gate", "throughput=70%", "--gate", "cpu_per_request=off")
    assert outcome.findings.keys() & {"driver_saturated", "driver_starved"}
    throughput, cpu = outcome.metrics["throughput"], outcome.metrics["cpu_per_request"]
    assert throughput["by_cpu"] and throughput["lower_bounds"] == ["baseline", "candidate"]
    assert 1 + throughput["change"] == pytest.approx(1 / (1 + cpu["change"]))
    assert "by server CPU" in outcome.case["headline"]
