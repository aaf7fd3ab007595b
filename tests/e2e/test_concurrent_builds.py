"""Builds that run at once search each key once."""

import json

from samples import SLOW, SMALL_SEARCH


def test_one_searches_and_the_others_take_its_result(project):
    project.write("lift.c", SLOW)
    project.configure(**SMALL_SEARCH)
    builds = [project.start("--json") for _ in range(4)]
    outputs = [build.communicate() for build in builds]
    assert [build.returncode for build in builds] == [0] * 4
    assert sum(err.count("searching (new)") for _, err in outputs) == 1
    rows = [json.loads(out)["kernels"][0] for out, _ in outputs]
    assert len({row["seconds"] for row in rows} - {None}) == 1
    assert all(row["why"] is None for row in rows)
