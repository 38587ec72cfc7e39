"""The calibration's rows on real runtimes: Express with SQLite, and a JVM service."""

import functools
import shlex
import shutil
import statistics
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace

import rig
from rig import Json
from trials import Row, Trials, estimate_ratio, starts, target_row

SOURCES = rig.ROOT / "bench-fixtures"
INSTALLED = rig.BUILD / "applications"
# What they cost differs between machines, so each row says what it measured.
EXTRA_QUERIES = 32
EXTRA_LISTS = 1.5


@functools.cache
def express() -> str:
    folder = INSTALLED / "express"
    shutil.copytree(SOURCES / "express", folder, dirs_exist_ok=True)
    subprocess.run(["npm", "install", "--no-audit", "--no-fund"], cwd=folder, check=True,
                   stdout=sys.stderr)
    return shlex.join(["node", str(folder / "server.js")])


@functools.cache
def jvm(extra_lists: float) -> str:
    folder = INSTALLED / "jvm"
    subprocess.run(["javac", "-d", folder, SOURCES / "jvm" / "Shop.java"], check=True)
    return shlex.join(["java", "-cp", str(folder), f"-Dextra-lists={extra_lists}", "Shop"])


def application_row(title: str, cases: Sequence[Json], verdict: str, share: float,
                    limit_s: int) -> Row:
    row = target_row(title, cases, verdict, share, limit_s)
    change = statistics.median(case["metrics"]["throughput"]["change"] for case in cases)
    warmups = [case["plan"]["warmup_ns"] / 1e9 for case in cases]
    ratios = [estimate_ratio(case) for case in cases]
    return replace(row, measured=(
        f"{row.measured}; throughput {change:+.1%}; warm-ups of {min(warmups):.1f} to "
        f"{max(warmups):.1f} s; rounds took {min(ratios):.2f} to {max(ratios):.2f} times the "
        f"plan's estimate"))


def express_same(trials: Trials) -> Row:
    cases = trials.repeat("express-same", 10, *starts(express(), express()))
    return application_row("Express, identical", cases, "pass", 0.9, 90)


def express_slower(trials: Trials) -> Row:
    slower = f"{express()} --extra-queries {EXTRA_QUERIES}"
    cases = trials.repeat("express-slower", 10, *starts(express(), slower))
    return application_row("Express, about 12% slower", cases, "regression", 0.95, 60)


def jvm_same(trials: Trials) -> Row:
    cases = trials.repeat("jvm-same", 10, *starts(jvm(0), jvm(0)))
    return application_row("JVM, identical", cases, "pass", 0.9, 180)


def jvm_slower(trials: Trials) -> Row:
    cases = trials.repeat("jvm-slower", 10, *starts(jvm(0), jvm(EXTRA_LISTS)))
    return application_row("JVM, about 30% slower", cases, "regression", 0.95, 60)


ROWS = (express_same, express_slower, jvm_same, jvm_slower)
