"""`diff` refuses runs that were not measured alike, and takes those that were."""

import json
import os

import pytest

from harness.program import INCONCLUSIVE, INVALID

BRIEF = ("-c", 2, "-t", 1, "-n", 20)
START = ("--start", '"$ABLOAD_FIXTURE" --port $PORT')
UNPINNED = ("--pin-server", "off", "--pin-driver", "off")


def mismatch(abload, first, second, status=INVALID):
    abload("run", *first, *BRIEF, "--json", "first.json")
    abload("run", *second, *BRIEF, "--json", "second.json")
    return abload.measure("diff", "first.json", "second.json", status=status).case["headline"]


@pytest.mark.parametrize("side", ["server", "driver"])
def test_other_pinning(abload, side):
    cpu = min(os.sched_getaffinity(0))
    pinned = (*START, *UNPINNED, f"--pin-{side}", cpu)
    assert f"pin.{side}: {cpu} against off" in mismatch(abload, pinned, (*START, *UNPINNED))
    assert "not comparable" not in mismatch(abload, pinned, pinned, status=INCONCLUSIVE)


def test_a_fresh_server_and_one_that_was_running(abload, fixture_server):
    assert "started afresh against kept running" in mismatch(
        abload, (*START, *UNPINNED), (fixture_server().url(), *UNPINNED))


def test_phase_hooks_in_one_run(abload, fixture_server):
    url = fixture_server().url()
    hooked = abload.scenario(target={"url": url}, hooks={"before_phase": "true"})
    assert "phase hooks: some against none" in mismatch(abload, (hooked,), (url,))


def test_another_governor(abload, fixture_server):
    result = abload.run(fixture_server().url(), *BRIEF).result
    for governor in ("powersave", "performance", None):
        result["host"]["governor"] = governor
        (abload.folder / f"{governor}.json").write_text(json.dumps(result))
    outcome = abload.measure("diff", "powersave.json", "performance.json", status=INVALID)
    assert "host.governor: powersave against performance" in outcome.case["headline"]
    abload("diff", "None.json", "performance.json", status=INCONCLUSIVE)
