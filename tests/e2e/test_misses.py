"""What a build does with a kernel that it does not search."""

from samples import ABSENT_GPU, CUDA, SLOW


def test_miss_reference_emits_without_a_compiler(project):
    project.write("lift.c", SLOW)
    project.env["CC"] = "/no/compiler"
    row = project.kernels("--miss", "reference")["lift"]
    assert (row["outcome"], row["trials"], row["speedup"]) == ("reference", 0, None)
    assert (project.out / "lift.ref.c").exists()


def test_miss_fail_exits_with_3_and_emits_nothing(project):
    project.write("lift.c", SLOW)
    result = project.run("--miss", "fail", status=3)
    assert "nothing is cached for lift on " in result.err
    assert not project.out.exists()
    assert project.kernels("status", "--miss", "fail")["lift"]["note"] == "would fail"


def test_absent_hardware_gets_the_reference(project):
    project.write("negate.cu", CUDA)
    project.configure(arch=f"cpu {ABSENT_GPU}")
    row = project.kernels()["negate"]
    assert (row["arch"], row["outcome"]) == (ABSENT_GPU, "reference")
    assert row["note"] == f"this machine has no {ABSENT_GPU}"
    assert "lacks the hardware" in project.run("tune", status=75).err


def test_a_kernel_that_no_architecture_fits_is_a_miss(project):
    project.write("negate.cu", CUDA)
    row = project.kernels()["negate"]
    assert (row["arch"], row["outcome"]) == (None, "reference")
    assert "arch lists no GPU" in project.run("--miss", "fail", status=3).err


def test_a_run_that_is_out_of_time_caches_nothing(project):
    project.write("lift.c", SLOW)
    row = project.kernels("--max-total-time", "0.001ms")["lift"]
    assert (row["outcome"], row["note"]) == ("reference", "max_total_time ran out")
    assert project.kernels("status")["lift"]["outcome"] == "missing"


def test_status_and_a_dry_run_create_nothing(project):
    project.write("lift.c", SLOW)
    for args in (["status"], ["-n"], ["tune", "-n"]):
        row = project.kernels(*args)["lift"]
        assert (row["outcome"], row["why"], row["note"]) == ("missing", "new", "would search")
    assert not project.out.exists() and not project.cache.exists()
