"""Arms that are git commits, and the commands that go through several."""

import hashlib
import json
import signal

import pytest

from harness.paths import ROOT
from harness.processes import wait_until
from harness.program import INCONCLUSIVE, INVALID, PASS, REGRESSION, USAGE, Abload
from harness.reports import visible_text
from harness.repository import SERVED, Repository

BRIEF = ("--rounds", 1, "-R", "max", "-n", 5, "-c", 1)
QUICK = ("-R", "max", "-n", 20, "-c", 1, "--gate", "throughput=off", "--gate",
         "cpu_per_request=200%")


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "a repository")


@pytest.fixture
def abload(repository, tmp_path, monkeypatch):
    """It runs in the repository, and must leave nothing in its temporary folder."""
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    yield Abload(repository.folder)
    assert list(scratch.iterdir()) == []


def sizes(outcome):
    return [arm["body_bytes"] / arm["requests"]["ok"] for arm in outcome.case["arms"].values()]


def test_a_commit_is_compared_with_the_working_tree_which_stays_as_it_was(abload, repository):
    head = repository.commit("Add <b>more</b>", size=20, gone="")
    repository.write(size=30)
    repository.git("add", "size")
    repository.write(**{"new size": 40, "build.sh": "test ! -e gone && cp 'new size' built"})
    (repository.folder / "gone").unlink()
    before = repository.state()
    outcome = abload.compare("--baseline-ref", "main~", *SERVED, *BRIEF, status=INCONCLUSIVE)
    assert sizes(outcome) == [10, 40]
    assert repository.state() == before
    assert [[arm["identity"][key] for key in ("commit", "subject", "dirty")]
            for arm in outcome.case["arms"].values()] == [
        [repository.first, "Serve", False], [head, "Add <b>more</b>", True]]
    for kind in ("text", "markdown", "html", "junit"):
        report = abload("report", "result.json", f"--{kind}", "-", status=INCONCLUSIVE).stdout
        shown = report if kind == "junit" else visible_text(report, kind)
        assert f"{repository.first[:10]} Serve" in shown and "dirty" in shown
        assert kind == "junit" or f"{head[:10]} Add <b>more</b>" in shown


def test_a_stale_build_in_the_working_tree_is_built_again(abload, repository):
    repository.write(built=10)
    repository.commit("Make", **{"build.sh": "test built -nt size || cp size built", "size": 20,
                                 ".gitignore": "built"})
    repository.write(**{".gitignore": ""})
    assert sizes(abload.compare("--baseline-ref", "main~", *SERVED, *BRIEF,
                                status=INCONCLUSIVE)) == [10, 20]


def test_a_scenarios_folder_and_templates_are_those_of_each_commit(abload, repository):
    (repository.folder / "app").mkdir()
    first = repository.commit("Add an application", **{"app/size": 11})
    repository.commit("Change it", **{"app/size": 22})
    scenario = Abload(repository.folder / "app").scenario(target={
        "templates": ["size"],
        "start": 'cmp size "$ABLOAD_TMP/size" && exec "$ABLOAD_FIXTURE" --body-size "$(cat size)"'})
    assert sizes(abload.compare(scenario, "--baseline-ref", first, "--candidate-ref", "main",
                                *BRIEF, status=INCONCLUSIVE)) == [11, 22]


def test_each_arm_has_its_own_submodules(abload, repository, tmp_path):
    library = Repository(tmp_path / "library")
    repository.git("submodule", "add", library.folder, "the library")
    repository.commit("Use a library", **{"build.sh": "cp 'the library/size' built"})
    (repository.folder / "the library" / "size").write_text("33")
    assert sizes(abload.compare("--baseline-ref", "main", *SERVED, *BRIEF,
                                status=INCONCLUSIVE)) == [10, 33]


def test_a_failed_or_interrupted_build_leaves_nothing(abload, repository, tmp_path):
    repository.write(**{"build.sh": "touch litter; echo no such header; exit 1"})
    before = repository.state()
    outcome = abload.compare("--baseline-ref", "main", *SERVED, status=REGRESSION)
    assert "no such header" in outcome.stdout
    process = abload.start("compare", "--baseline-ref", "main", "--start", "true", "--build",
                           f"touch litter {tmp_path}/begun; sleep 60")
    wait_until((tmp_path / "begun").exists, "the build")
    process.send_signal(signal.SIGINT)
    abload.finish(process, status=130)
    assert repository.state() == before


def test_a_ref_that_is_missing_says_what_to_do(abload, repository, tmp_path):
    repository.commit("Second")
    repository.git("clone", "--depth=1", repository.folder.as_uri(), tmp_path / "shallow")
    shallow = Abload(tmp_path / "shallow")
    refusal = shallow("compare", "--baseline-ref", "HEAD~", *SERVED, status=USAGE).stderr
    assert "shallow clone" in refusal and "git fetch --unshallow" in refusal
    assert sizes(shallow.compare("--baseline-ref", "HEAD", *SERVED, *BRIEF,
                                 status=INCONCLUSIVE)) == [10, 10]
    for ref in ("--output=made", "$(touch made)"):
        assert "is not a commit" in abload("compare", f"--baseline-ref={ref}", *SERVED,
                                           status=USAGE).stderr
    assert not (repository.folder / "made").exists()
    assert "needs a git repository" in Abload(tmp_path)(
        "compare", "--baseline-ref", "main", *SERVED, status=USAGE).stderr
    assert "--baseline-ref" in abload("compare", *SERVED, status=USAGE).stderr
    assert "not an ancestor" in abload("bisect", "main", "main~", *SERVED, status=USAGE).stderr


def test_two_scripts_of_one_interpreter_are_told_apart(abload, repository):
    code = ("require('http').createServer((_, reply) => reply.end())"
            ".listen(process.env.PORT, '127.0.0.1')")
    repository.write(**{"a.js": code, "b.js": code + ";"})
    outcome = abload.compare("--baseline-start", "node a.js", "--candidate-start", "node b.js",
                             *BRIEF, status=INCONCLUSIVE)
    assert [(arm["identity"]["script"], arm["identity"]["script_sha256"])
            for arm in outcome.case["arms"].values()] == [
        (name, hashlib.sha256((repository.folder / name).read_bytes()).hexdigest())
        for name in ("a.js", "b.js")]


@pytest.mark.slow
def test_bisect_follows_a_merge_skips_a_broken_commit_and_builds_each_once(abload, repository,
                                                                           tmp_path):
    build = f"git rev-parse HEAD >>{tmp_path}/builds; sh build.sh"
    repository.git("switch", "-c", "feature")
    repository.commit("Begin a feature")
    culprit = repository.commit("Fail often", options="--error-share 50%")
    repository.commit("End the feature")
    repository.git("switch", "main")
    broken = repository.commit("Break the build", **{"build.sh": "false"})
    repository.commit("Mend it", **{"build.sh": "cp size built"})
    repository.git("merge", "--no-edit", "feature")
    before = repository.state()
    outcome = abload.measure("bisect", repository.first, "main", *SERVED, "--build", build, *QUICK,
                             "--gate", "cpu_per_request=10000%", "--rounds", 8, status=REGRESSION)
    found = outcome.result["bisect"]
    assert [(each["commit"], each["subject"], each["metric"]) for each in found["culprits"]] == [
        (culprit, "Fail often", "error_rate")]
    assert [each["commit"] for each in found["skipped"]] == [broken]
    builds = (tmp_path / "builds").read_text().split()
    assert len(builds) == len(set(builds)) >= 5
    assert "commits left" in outcome.stderr and repository.state() == before
    assert abload("report", "result.json", status=REGRESSION).stdout == outcome.stdout


def test_bisect_by_an_exact_counter_skips_a_commit_that_cannot_be_checked_out(abload, repository):
    script = (ROOT / "bench-fixtures" / "configs" / "checkout.js").read_text()
    good = repository.commit("Count", size=1, **{"server.js": script})
    repository.commit("Change nothing")
    repository.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},library")
    repository.git("commit", "-m", "Name a submodule that is nowhere")
    repository.commit("Drop it")
    culprit = repository.commit("Look up more", size=2)
    scenario = Abload(repository.folder.parent).scenario(
        target={"start": "exec node server.js $(cat size)", "env": {"RUST_BACKTRACE": "full"}},
        counters={"lookups": "lookups_total"}, gates={"lookups": "0%"})
    result = abload.measure("bisect", good, "main", scenario, *QUICK, "--rounds", 3, "--restart",
                            "never", "--gate", "cpu_per_request=off", status=REGRESSION).result
    assert [each["commit"] for each in result["bisect"]["culprits"]] == [culprit]
    assert [each["subject"][:16] for each in result["bisect"]["skipped"]] == ["Name a submodule"]
    assert [case["step"] for case in result["cases"]].count("full") == 2


def test_a_build_does_not_get_a_hooks_repository(abload, repository, monkeypatch):
    repository.commit("Second")
    monkeypatch.setenv("GIT_DIR", str(repository.folder / ".git"))
    outcome = abload.compare(
        "--baseline-ref", "main~", *SERVED, "--build",
        f"test -d '{repository.folder}' && git rev-list --count HEAD >built", *BRIEF,
        status=INCONCLUSIVE)
    assert sizes(outcome) == [1, 2] and "names the repository's own folder" in outcome.stderr


def test_a_stopped_bisection_says_how_far_it_came(abload, repository, tmp_path):
    repository.commit("Wait", **{"build.sh": f"touch {tmp_path}/begun; sleep 60"})
    repository.commit("Fail", options="--error-share 50%", **{"build.sh": "cp size built"})
    process = abload.start("bisect", "main~2", "main", *SERVED, *QUICK, "--rounds", 3)
    wait_until((tmp_path / "begun").exists, "the build")
    process.send_signal(signal.SIGINT)
    assert f"reached the 2 commits {repository.first[:10]}.." in abload.finish(
        process, status=130).stdout


@pytest.mark.slow
def test_history_chains_results_by_commit(abload, repository):
    commits = [repository.first, *(repository.commit(f"=Change {work}", options=f"--work {work}")
                                   for work in (3000, 3001))]
    for name, baseline, candidate in zip("ba", commits, commits[1:]):
        abload("compare", "--baseline-ref", baseline, "--candidate-ref", candidate, *SERVED, *QUICK,
               "--rounds", 6, "--json", f"{name}.json", status=None)
    outcome = abload.measure("history", "a.json", "b.json", "--csv", "-")
    points = outcome.result["history"]["points"]
    assert [point["commit"] for point in points] == commits
    first, second = (json.loads((repository.folder / f"{name}.json").read_text())["cases"][0]
                     ["metrics"]["cpu_per_request"]["change"] for name in "ba")
    assert [point["cumulative"]["cpu_per_request"] for point in points] == pytest.approx(
        [0, first, (1 + first) * (1 + second) - 1], rel=1e-5)
    assert "step" in points[1]["marks"] and "'=Change 3000" in outcome.stdout
    assert outcome.stderr.startswith("TREND")
    assert "beyond its margin of 5%" in " ".join(abload(
        "history", "a.json", "b.json", "--gate", "cpu_per_request=5%",
        status=REGRESSION).stdout.split())
    assert "cpu_per_request" in abload("history", "a.json", "--gate", "cpu_per_requst=5%",
                                       status=USAGE).stderr


def test_an_exception_covers_only_its_artifact(abload, repository):
    covered = repository.commit("Work", options="--work 3000")
    repository.commit("Anything else")
    scenario = Abload(repository.folder.parent).scenario(exceptions=[{
        "metric": "cpu_per_request", "margin": "1000000%", "max_increase": "1s",
        "expires": "2999-01-01", "reason": "Known.", "approved_by": "the release team",
        "issue": "SHOP-7", "artifact": covered[:12]}])
    words = scenario, "--baseline-ref", repository.first, *SERVED, *QUICK, "--rounds", 8
    outcome = abload.compare(*words, "--candidate-ref", covered, status=PASS)
    assert outcome.metrics["cpu_per_request"]["exception"]["approved_by"] == "the release team"
    assert "SHOP-7" in outcome.stdout
    assert "another artifact" in abload.compare(*words, status=REGRESSION).stdout


def test_a_checkout_that_fails_is_no_verdict(abload, repository):
    repository.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},library")
    (repository.folder / "library").mkdir()
    repository.commit("Name a submodule that is nowhere")
    outcome = abload.compare("--baseline-ref", "main", *SERVED, status=INVALID)
    assert "the checkout of the baseline" in outcome.case["failure"]
