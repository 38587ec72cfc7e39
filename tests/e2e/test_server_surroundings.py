"""What a server that abload starts finds around it, and what it leaves."""

import os

from harness.program import INVALID
from harness.servers import fixture_command

FEW = ("-n", 4, "-c", 1)


def test_the_temporary_folder_and_its_templates(abload, tmp_path):
    (tmp_path / "run.sh").write_text(
        "#!/bin/sh\n[ '${ABLOAD_TMP} ${PORT}' = \"$ABLOAD_TMP $PORT\" ] || exit 1\n"
        f'stat -c %a "$ABLOAD_TMP" >mode\nexec {fixture_command()}\n')
    (tmp_path / "run.sh").chmod(0o755)
    target = {"start": '"$ABLOAD_TMP/run.sh"', "templates": ["run.sh"]}
    abload.run(abload.scenario(target=target), *FEW)
    assert (tmp_path / "mode").read_text() == "711\n"


def test_cleaning_up_follows_no_link(abload, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "precious").touch()
    start = f'ln -s "$PWD/data" "$ABLOAD_TMP"; echo "$ABLOAD_TMP" >folder; exec {fixture_command()}'
    abload.run("--start", start, *FEW)
    assert not os.path.exists((tmp_path / "folder").read_text().strip())
    assert (tmp_path / "data" / "precious").exists()


def test_a_variable_replaces_the_inherited_one(abload, tmp_path, monkeypatch):
    monkeypatch.setenv("MODE", "inherited")
    target = {"start": "grep -z ^MODE= /proc/$$/environ >seen; exit 1", "env": {"MODE": "own"}}
    abload.run(abload.scenario(target=target), status=INVALID)
    assert (tmp_path / "seen").read_text() == "MODE=own\0"


def test_a_log_loses_its_carriage_returns(abload):
    outcome = abload.run("--start", r"printf 'one\r\ntwo\r\n'; exit 1", status=INVALID)
    assert outcome.findings["server_not_started"]["log_tail"].split() == ["one", "two"]
