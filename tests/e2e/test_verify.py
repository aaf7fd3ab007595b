"""kforge verify, and revocation."""

from samples import SLOW, Compiler, keep_fast_candidate


def test_a_winner_that_fails_is_revoked_for_good(project):
    project.configure(remote="shared", push="true", miss="reference")
    keep_fast_candidate(project)
    assert project.kernels()["lift"]["outcome"] == "cached"
    assert ": passed: " in project.run("verify").out

    Compiler(project, flags="-DBROKEN")
    project.run("verify", "-n")
    [row] = project.run("verify", "--json", status=1).json()["winners"]
    assert row["revoked"] and row["verdict"]["outcome"] == "wrong"

    # The remote still holds it, and with this compiler it would pass.
    del project.env["CC"]
    row = project.kernels()["lift"]
    assert row["outcome"] == "reference" and "revoked" in row["why"]
    assert not any("BROKEN" in path.read_text() for path in project.out.glob("lift.*"))
    assert "check 'revoked'" in project.run("try", "lift", "fast.c", "--keep", status=1).out
    assert project.kernels("--cache-dir", project.home / "other")["lift"]["outcome"] == "cached"


def test_a_log_gets_each_verdict_before_the_next_kernel_is_begun(project):
    keep_fast_candidate(project)
    project.write("other.c", SLOW.replace("lift", "other"))
    log = project.shell("sh", "-c", '"$0" verify lift other 2>&1', project.program).out
    assert log.index(": passed: ") < log.index("no winner is cached")
