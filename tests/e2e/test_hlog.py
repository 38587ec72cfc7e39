"""The interval log, as HdrHistogram's own Java library reads it."""

import subprocess
from datetime import datetime
from pathlib import Path

import pytest

READER = Path(__file__).parent / "harness" / "ReadLog.java"


def test_java_reads_the_same_counts_and_percentiles(abload, fixture_server):
    url = fixture_server().url()
    outcome = abload.compare(url, url, "-c2", "--warmup", 0, "-R", 2000, "-n", 101, "--rounds", 3,
                             "--slice", "off", "--name", "a b,c", "--hlog", "log", status=None)
    lines = subprocess.run(
        ["java", "-XX:TieredStopAtLevel=1", "-cp", "/usr/share/java/hdrhistogram.jar", READER,
         abload.folder / "log"], check=True, capture_output=True, text=True).stdout.splitlines()
    read = {tag: list(map(int, figures)) for tag, *figures in map(str.split, lines)}
    assert len(read) == 2
    for name, arm in outcome.case["arms"].items():
        started, count, *percentiles = read[f"a%20b%2Cc/{name}/equal_load"]
        latency = arm["latency_us"]
        assert started == datetime.fromisoformat(outcome.result["started"]).timestamp()
        assert count == latency["count"] == 303
        for key, value_ns in zip(("p50", "p90", "p99"), percentiles):
            assert min(value_ns / 1000, latency["max"]) == pytest.approx(latency[key], rel=1e-6)
