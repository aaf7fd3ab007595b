"""kforge try."""

import pytest
from samples import ABSENT_GPU, FAST, SLOW, WRONG, keep_fast_candidate

# Its first setting is wrong.
WITH_KNOBS = """
// tune ADDED=2,1,3
// require ADDED < 3
int kf_lift_cpu(const float *x, float *y, int n)
{
    for (int i = 0; i < n; i++)
        y[i] = 2 * x[i] + ADDED;
    return 0;
}
"""

SLOWER = FAST.replace("i++)", "i++) for (volatile int spin = 0; spin < 3000; spin++)")


@pytest.fixture(autouse=True)
def lift(project):
    project.write("lift.c", SLOW)


def test_each_file_gets_its_verdict_and_one_rejection_fails_the_run(project):
    (project.root / "fast.c").write_bytes(b"\xef\xbb\xbf" + FAST.replace("\n", "\r\n").encode())
    project.write("wrong.c", WRONG)
    project.write("broken.c", "int kf_lift_cpu(")
    result = project.run("try", "lift", "fast.c", "wrong.c", "broken.c", "--json", status=1)
    rows = result.json()["candidates"]
    assert [(row["file"], row["verdict"]["outcome"]) for row in rows] == [
        ("fast.c", "passed"),
        ("wrong.c", "wrong"),
        ("broken.c", "did not compile"),
    ]
    assert [row["speedup"] is None for row in rows] == [False, True, True]
    assert "error: rejected: wrong.c, broken.c\n" in result.err
    assert project.kernels("status")["lift"]["outcome"] == "missing"


def test_a_rejection_names_the_check_and_the_element(project):
    project.write("wrong.c", WRONG)
    out = project.run("try", "lift", "wrong.c", "--quick", status=1).out
    assert "rejected: wrong (check '" in out
    assert "y[1023]" in out


def test_an_emitted_file_is_refused_with_a_way_out(project):
    project.run("--miss", "reference")
    result = project.run("try", "lift", "build/kforge/lift.cpu.c", status=2)
    assert "start from the source that 'kforge show lift' prints" in result.err


def test_knobs_are_swept(project):
    project.write("knobs.c", WITH_KNOBS)
    [row] = project.run("try", "lift", "knobs.c", "--quick", "--json").json()["candidates"]
    assert row["setting"] == "ADDED=1"
    result = project.run("try", "lift", "knobs.c", "--quick", "--sweep", 0, status=1)
    assert "with ADDED=2" in result.out


def test_keep_takes_a_faster_candidate_only(project):
    keep_fast_candidate(project)
    row = project.kernels()["lift"]
    assert (row["outcome"], row["trials"]) == ("cached", 0)
    assert project.kernels("status")["lift"]["less_effort"]

    project.write("slower.c", SLOWER)
    assert "not kept" in project.run("try", "lift", "slower.c", "--keep").out
    assert project.kernels()["lift"] == row


def test_a_candidate_may_serve_one_shape_of_several(project):
    project.edit("lift.c", "shape n=1024", "shape n=1024\n//   shape n=512")
    project.write("some.c", FAST.replace("{\n", "{\n    if (n != 512) return -1;\n"))
    project.run("try", "lift", "some.c", "--keep")
    shapes = project.kernels()["lift"]["shapes"]
    assert {row["shape"]: row["unbeaten"] for row in shapes} == {"n=1024": True, "n=512": False}


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        ("absent.c", 2, "cannot read absent.c"),
        ("fast.c --keep --quick", 2, "cannot go with --quick"),
        ("fast.cu", 2, "arch lists no GPU"),
        (f"fast.c --arch {ABSENT_GPU}", 2, "add --arch cpu"),
        (f"fast.cu --arch {ABSENT_GPU}", 75, f"this machine has no {ABSENT_GPU}"),
        ("fast.c -n", 0, "fast.c would be judged as lift on "),
    ],
)
def test_what_is_not_judged(project, args, status, message):
    project.write("fast.c", FAST)
    project.write("fast.cu", FAST)
    result = project.run("try", "lift", *args.split(), status=status)
    assert message in result.err and result.out == ""
