"""The calibration's rows on finding the function and the commit."""

import json
import random
import shlex
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import rig
from rig import Json
from trials import Row, Trials, starts

GAIN = 0.05
STEP = 0.10
COMMITS = 16
# Only the profile is judged here, so the verdict gets no more rounds than it must have.
PROFILED = ("--profile", "--rounds", 3)


def fixture(slow_work: float) -> str:
    return shlex.join([rig.FIXTURE, "--work=50", "--slow-path=/", f"--slow-work={slow_work:.2f}"])


def node(coupons: float) -> str:
    script = shlex.join([str(rig.CONFIGS / "checkout.js"), f"{coupons:.0f}"])
    return f'cd "$ABLOAD_TMP" && exec node --perf-basic-prof {script}'


def functions(case: Json) -> list[Json]:
    listed: list[Json] = case["profile"]["functions"]
    return listed


def gain_row(trials: Trials, title: str, start: Callable[[float], str], amount: float,
             name: str) -> Row:
    twins = starts(start(amount), start(amount))
    sizing = functions(trials.compare("sizing", 0, *twins, *PROFILED))
    own_us = next(each["baseline_us"] for each in sizing if each["name"] == name)
    share = own_us / sum(each["baseline_us"] for each in sizing)
    dearer = start(amount * (1 + GAIN / share))
    cases = trials.repeat(name, 20, *starts(start(amount), dearer), *PROFILED)
    found = sum(functions(case)[0]["name"] == name and functions(case)[0]["stands_out"]
                for case in cases)
    return Row(f"{title}: a function with {share:.0%} of the CPU gains 5% of it, "
               f"{len(cases)} profiles", f"it is first, and stands out, in {found}", "95%",
               found >= 0.95 * len(cases))


def function_c(trials: Trials) -> Row:
    return gain_row(trials, "C", fixture, 10, "work_run_slow_path")


def function_node(trials: Trials) -> Row:
    return gain_row(trials, "Node", node, 3000, "checkCoupon")


def function_none(trials: Trials) -> Row:
    cases = [case for start in (fixture(10), node(3000))
             for case in trials.repeat("function-none", 10, *starts(start, start), *PROFILED)]
    quiet = sum(not any(each["stands_out"] for each in functions(case)) for case in cases)
    return Row(f"identical servers, half in C and half in Node, {len(cases)} profiles",
               f"no function stands out in {quiet}", "95%", quiet >= 0.95 * len(cases))


def repository_make(folder: Path, culprit: int, broken: int) -> list[str]:
    """The good commit, and those after it."""
    def git(*words: str) -> str:
        return subprocess.run(
            ["git", "-C", folder, "-c", "user.name=abload", "-c", "user.email=abload@example.com",
             *words], check=True, capture_output=True, text=True).stdout.strip()

    git("init")
    commits = []
    for number in range(COMMITS + 1):
        # Work is about nine tenths of what the fixture spends.
        work = 70 * (1 + STEP / 0.9) if number >= culprit else 70
        (folder / "serve").write_text(f"exec {shlex.quote(rig.FIXTURE)} --work {work:.1f}")
        (folder / "build").write_text(f"exit {int(number == broken)} # {number}")
        git("add", ".")
        git("commit", "--no-gpg-sign", "-m", f"Change {number}")
        commits.append(git("rev-parse", "HEAD"))
    return commits


def bisect(trials: Trials) -> Row:
    right, wrong, times = 0, 0, []
    for index in trials.repeats(20):
        draw = random.Random(index)
        culprit = draw.randint(1, COMMITS)
        # Nothing could tell a broken culprit, or one whose parent is broken, from its neighbour.
        broken = draw.choice([each for each in range(1, COMMITS) if culprit - each not in (0, 1)])
        with tempfile.TemporaryDirectory() as folder:
            commits = repository_make(Path(folder), culprit, broken)
            result = json.loads(subprocess.run(
                [rig.ABLOAD, "bisect", commits[0], "HEAD", "--build=sh build", "--start=. ./serve",
                 "--quiet", "--json=-"], cwd=folder, stdout=subprocess.PIPE).stdout)
        blamed = [each["commit"] for each in result["bisect"]["culprits"]]
        right += commits[culprit] in blamed
        wrong += len(set(blamed) - {commits[culprit]})
        times.append(sum(case["elapsed_ns"] for case in result["cases"]) / 1e9)
        rig.say(f"bisect {index + 1}: {times[-1]:.0f} s, {len(result['cases'])} comparisons; "
                + result["bisect"]["headline"])
    seconds = statistics.median(times)
    return Row(f"a 10% step among 16 commits, of which one does not build, {len(times)} bisections",
               f"the right commit in {right}, and a wrong one in {wrong}; median {seconds:.0f} s",
               "95% right, none wrong; 90 s", right >= 0.95 * len(times) and not wrong
               and seconds <= 90)


ROWS = (function_c, function_node, function_none, bisect)
