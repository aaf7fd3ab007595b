"""A winner that another toolkit compiled is judged once more."""

from samples import Compiler, keep_fast_candidate


def test_it_is_judged_once_and_a_failure_is_a_local_miss(project):
    project.configure(miss="reference")
    keep_fast_candidate(project)

    newer = Compiler(project, version=98)
    assert "checks it again first, under gcc 98" in project.kernels("status")["lift"]["note"]
    row = project.kernels()["lift"]
    assert (row["outcome"], row["trials"]) == ("cached", 1)
    runs = newer.runs()
    row = project.kernels()["lift"]
    assert (row["outcome"], row["trials"], newer.runs()) == ("cached", 0, runs)

    Compiler(project, flags="-DBROKEN", version=99)
    for trials in (1, 0):
        row = project.kernels()["lift"]
        assert (row["outcome"], row["trials"]) == ("reference", trials)
        assert row["why"].startswith("its cached winner failed under gcc 99: wrong")

    del project.env["CC"]
    assert project.kernels()["lift"]["outcome"] == "cached"
