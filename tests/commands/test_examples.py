from pathlib import Path

import pytest


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_a_second_call_adds_what_is_missing_and_touches_nothing_else(run):
    assert run("examples mine")[0] == 0
    first = contents("mine")
    written = Path("mine/cohort.csv").stat().st_mtime_ns
    Path("mine/hospitals.csv").unlink()
    Path("mine/notes.txt").write_bytes(b"mine")
    assert run("examples mine")[0] == 0
    assert contents("mine") == first | {"notes.txt": b"mine"}
    assert Path("mine/cohort.csv").stat().st_mtime_ns == written


@pytest.mark.parametrize("folder", ["mine", "absent/../mine"])
def test_a_users_file_of_the_same_name_is_kept_and_nothing_is_written(run, folder):
    Path("mine").mkdir()
    Path("mine/outcomes.csv").write_bytes(b"real patients")
    message, _ = run(f"examples {folder}")
    assert "outcomes.csv" in message
    assert "name another folder" in message
    assert contents("mine") == {"outcomes.csv": b"real patients"}


def test_a_link_to_a_file_that_is_away_is_kept(run):
    Path("cohort.csv").symlink_to("unmounted/cohort.csv")
    assert "cohort.csv" in run("examples .")[0]
    assert Path("cohort.csv").readlink() == Path("unmounted/cohort.csv")


def test_a_file_in_the_folders_place_is_refused(run):
    Path("mine").write_text("a file")
    assert "is a file, where a folder is needed" in run("examples mine")[0]
