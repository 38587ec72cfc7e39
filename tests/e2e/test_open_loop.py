"""A fixed rate sends what its schedule says, whatever the server does."""

import pytest

from harness.transports import each_transport

NO_WARMUP = ("--warmup", 0)


@each_transport
def test_uniform_arrivals_are_exact(abload, nginx, transport):
    server = nginx(transport)
    arm = abload.run(*server.target(), "-R", 1000, "-d", "500ms", "-c", 4, *NO_WARMUP).target
    assert arm["requests"]["scheduled"] == arm["requests"]["ok"] == 500
    assert len(server.access_log()) == 500


@pytest.mark.parametrize("threads", [1, 2])
def test_the_rate_is_the_total_over_threads(abload, nginx, threads):
    server = nginx()
    arm = abload.run(*server.target(), "-R", 333, "-d", 1, "-t", threads, *NO_WARMUP).target
    assert arm["requests"]["ok"] == len(server.access_log()) == 333


def test_poisson_arrivals_follow_the_seed(abload, nginx):
    server = nginx()

    def count(seed, threads):
        return abload.run(*server.target(), "-R", 4000, "--arrivals", "poisson", "-d", "250ms",
                          "--seed", seed, "-t", threads, *NO_WARMUP).target["requests"]["ok"]

    first, again, threaded = count(1, 1), count(1, 1), count(1, 2)
    others = [count(seed, 1) for seed in (2, 3, 4)]
    assert first == again == threaded
    assert len({first, *others}) > 1
    assert all(abs(each - 1000) < 160 for each in (first, *others))  # five standard deviations
    assert len(server.access_log()) == 3 * first + sum(others)


def test_waiting_for_a_connection_counts_as_latency(abload, fixture_server):
    # Reply k cannot come before 20(k + 1) ms, and was due at 10k ms.
    server = fixture_server("--delay", "20ms")
    arm = abload.run(*server.target(), "-R", 100, "-d", "400ms", "-c", 1, *NO_WARMUP).target
    assert arm["requests"]["ok"] == server.stats()["requests"] == 40
    assert arm["latency_us"]["max"] >= 400_000
    assert arm["latency_us"]["mean"] - arm["service_us"]["mean"] >= 190_000
