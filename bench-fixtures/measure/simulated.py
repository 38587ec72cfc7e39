"""The calibration's rows on the simulated engine, where thousands of comparisons take minutes."""

import json
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import rig
from rig import Json
from trials import Row, Trials, count

SHAPES = ("normal", "skewed", "heavy-tailed", "two-speed")  # in the order of enum start_shape
NOISE, LITTLE_NOISE = 0.04, 0.01
PAST_MARGIN = 1.051
DEAR_START_S = 5


def simulate(seed: int, number: int, *arguments: object) -> list[Json]:
    command = list(map(str, (rig.BUILD / "abload-simulate", seed, number, *arguments)))
    lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return [json.loads(line) for line in lines]


def by_shape(number: int, *arguments: object) -> list[list[Json]]:
    with ThreadPoolExecutor(len(rig.CPUS)) as pool:
        return list(pool.map(lambda shape: simulate(shape * number, number, shape, *arguments),
                             range(len(SHAPES))))


def shares(groups: Sequence[Sequence[Json]], verdict: str) -> list[float]:
    return [count(cases, verdict) / len(cases) for cases in groups]


def listed(figures: Sequence[float]) -> str:
    return ", ".join(f"{shape} {figure:.1%}" for shape, figure in zip(SHAPES, figures))


def false_regressions(trials: Trials) -> Row:
    number = len(trials.repeats(1000))
    groups = by_shape(number, NOISE, NOISE, 1, 0)
    wrong = shares(groups, "regression")
    return Row(f"identical servers, {number:,} comparisons of each shape",
               f"`regression`: {listed(wrong)}. `pass`: {listed(shares(groups, 'pass'))}",
               "under 1% `regression`", max(wrong) < 0.01)


def passes_row(title: str, number: int, start_s: int) -> Row:
    wrong = shares(by_shape(number, LITTLE_NOISE, NOISE, PAST_MARGIN, start_s), "pass")
    return Row(f"{title}, {number:,} comparisons of each shape", f"`pass`: {listed(wrong)}",
               "under 5% `pass`", max(wrong) < 0.05)


def false_passes(trials: Trials) -> Row:
    return passes_row("5.1% more CPU", len(trials.repeats(1000)), 0)


def early_passes(trials: Trials) -> Row:
    return passes_row(f"the same with starts of {DEAR_START_S} s, so that 8 rounds may pass",
                      len(trials.repeats(500)), DEAR_START_S)


def advised_rounds(trials: Trials) -> Row:
    """Follows the advice of inconclusive comparisons, with true changes from 0 to 10%."""
    number = len(trials.repeats(400))

    def follow(seed: int) -> list[Json]:
        truth = (seed % len(SHAPES), NOISE, NOISE, 1 + 0.1 * seed / number, 0)
        needed = simulate(seed, 1, *truth, "--rounds", 16)[0]["rounds_needed"]
        return simulate(number + seed, 1, *truth, "--rounds", needed, "--max-time", "10h"
                        ) if needed else []

    with ThreadPoolExecutor(len(rig.CPUS)) as pool:
        again = [case for cases in pool.map(follow, range(number)) for case in cases]
    decided = 1 - count(again, "inconclusive") / len(again)
    return Row(f"{len(again)} inconclusive comparisons, repeated with the rounds that they advise",
               f"{decided:.0%} decide", "80% decide", decided >= 0.8)


ROWS = (false_regressions, false_passes, early_passes, advised_rounds)
