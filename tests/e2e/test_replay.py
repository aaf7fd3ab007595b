"""Recorded searches give their winners again, with no model and no trial.

Each tests/formats/journal-* folder is a project of one kernel, with the files of its search and
the source of its winner in winner.txt. Never rewrite one: old journals must stay readable."""

import json
import re
import shutil

import pytest
from project import JUDGE_VERSION, REPOSITORY

RECORDINGS = sorted((REPOSITORY / "tests/formats").glob("journal-*"))
JOURNAL_FILES = {"journal.jsonl", "exchanges.jsonl"}


def replay(project, recording, judge=None):
    """Builds from the recording, as if its verdicts were of that version of the judge."""
    shutil.copytree(recording, project.root, dirs_exist_ok=True)
    journal = (recording / "journal.jsonl").read_text()
    records = [json.loads(line) for line in journal.splitlines()]
    name, key, arch = (records[1][member] for member in ("name", "key", "arch"))
    folder = project.cache / "journals" / f"{key}-{arch}-0" / "current"
    shutil.copytree(recording, folder, ignore=lambda _, names: set(names) - JOURNAL_FILES)
    if judge:
        (folder / "journal.jsonl").write_text(re.sub(r'(?<=,"judge":)\d+', str(judge), journal))

    row = project.kernels("--model=batch:tray")[name]
    assert (row["key"], row["outcome"], row["models"]) == (key, "tuned", [])
    (winner,) = project.run("show", name, "--json").json()["winners"]
    assert winner["source"] == (recording / "winner.txt").read_text()
    return records, row["trials"]


def judges_of_finals(project):
    (journal,) = project.cache.rglob("journal.jsonl")
    records = map(json.loads, journal.read_text().splitlines())
    return [record["judge"] for record in records if "judge" in record]


def test_only_the_finals_of_an_older_judge_are_run_again(project):
    _, trials = replay(project, REPOSITORY / "tests/formats/journal-1")
    assert trials == 0
    assert judges_of_finals(project) == [1, 1, JUDGE_VERSION]


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda folder: folder.name)
def test_a_recorded_search_replays(project, recording):
    records, trials = replay(project, recording, JUDGE_VERSION)
    assert trials == 0
    assert len(judges_of_finals(project)) == sum("judge" in record for record in records)

    rows = [json.loads(line) for line in project.run("dataset").out.splitlines()]
    assert len(rows) == sum("verdict" in record for record in records)
    assert all(row["messages"] for row in rows) == (recording / "exchanges.jsonl").exists()
