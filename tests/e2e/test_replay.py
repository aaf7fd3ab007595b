"""Recorded searches give their winners again, with no model and no trial.

Each tests/formats/journal-* folder is a project of one kernel, with the files of its search and
the source of its winner in winner.txt. Never rewrite one: old journals must stay readable."""

import json
import shutil

import pytest
from project import REPOSITORY

RECORDINGS = sorted((REPOSITORY / "tests/formats").glob("journal-*"))


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda folder: folder.name)
def test_a_recorded_search_replays(project, recording):
    shutil.copytree(recording, project.root, dirs_exist_ok=True)
    records = [json.loads(line) for line in (recording / "journal.jsonl").read_text().splitlines()]
    name, key, arch = (records[1][member] for member in ("name", "key", "arch"))
    folder = project.cache / "journals" / f"{key}-{arch}-0" / "current"
    folder.mkdir(parents=True)
    for file in recording.glob("*.jsonl"):
        shutil.copy(file, folder)

    row = project.kernels("--model=batch:tray")[name]
    assert (row["key"], row["outcome"], row["trials"], row["models"]) == (key, "tuned", 0, [])
    (winner,) = project.run("show", name, "--json").json()["winners"]
    assert winner["source"] == (recording / "winner.txt").read_text()

    rows = [json.loads(line) for line in project.run("dataset").out.splitlines()]
    assert len(rows) == sum("verdict" in record for record in records)
    assert all(row["messages"] for row in rows) == (recording / "exchanges.jsonl").exists()
