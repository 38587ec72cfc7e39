"""The examples are valid, and those that need nothing of the user's own really run."""

import shutil
import subprocess

import pytest

from harness.paths import EXAMPLES
from harness.ports import free_port

# One round decides nothing, so the tests look at the requests and not at the verdict.
ONE_ROUND = ("--rounds", 1, "--slice", "off", "--fail-on", "none")
BRIEF = (*ONE_ROUND, "--warmup", 0, "-R", 400, "-d", "50ms")


def cases_served(outcome):
    for case in outcome.result["cases"]:
        for arm in case["arms"].values():
            assert arm["requests"]["ok"] > 0 and arm["requests"]["failed"] == 0, outcome
    return outcome.result["cases"]


def test_every_example_is_valid_and_listed(abload):
    listed = (EXAMPLES / "README.md").read_text()
    for example in EXAMPLES.glob("*.yaml"):
        abload("check", example)
        assert f"| `{example.name}` |" in listed


@pytest.mark.parametrize("name, program, case_count", [
    ("nginx-tls", "nginx", 1), ("node-api", "node", 1), ("sweep", "sh", 4)])
def test_an_example_serves_every_request(abload, name, program, case_count):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    assert len(cases_served(abload.compare(EXAMPLES / f"{name}.yaml", *BRIEF))) == case_count


def test_the_fixed_port_example_takes_turns(abload):
    text = (EXAMPLES / "fixed-port.yaml").read_text().replace("18080", str(free_port()))
    assert cases_served(abload.compare(abload.scenario(text), *BRIEF))


def test_the_cold_start_example_does_fixed_work(abload):
    outcome = abload.compare(EXAMPLES / "cold-start.yaml", *ONE_ROUND, "-n", 40,
                             "--label", "release=2.0.0")
    (case,) = cases_served(outcome)
    assert [arm["requests"]["ok"] for arm in case["arms"].values()] == [40, 40]


def test_the_worktree_example_builds_main_and_the_working_tree(abload, tmp_path):
    repository = tmp_path / "a repository"
    repository.mkdir()
    scripts = {"build.sh": "cp size built",
               "serve.sh": 'exec "$ABLOAD_FIXTURE" --port "$1" --body-size "$(cat built)"'}
    for name, line in scripts.items():
        (repository / name).write_text(f"#!/bin/sh\n{line}\n")
        (repository / name).chmod(0o755)
    (repository / "size").write_text("10")
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in (["init", "-b", "main"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Serve"]):
        subprocess.run([*git, *step], check=True)
    (repository / "size").write_text("20")
    (repository / "abload.yaml").write_text((EXAMPLES / "git-worktree.yaml").read_text())
    (case,) = cases_served(abload.compare(repository / "abload.yaml", *BRIEF))
    sizes = {name: arm["body_bytes"] / arm["requests"]["ok"] for name, arm in case["arms"].items()}
    assert sizes == {"baseline": 10, "candidate": 20}
