"""kforge.lock pins winners, whatever the caches hold."""

import shutil

from samples import SMALL_SEARCH, Compiler, keep_fast_candidate
from team import cached_names, checkout, emitted, emitted_text, win


def test_a_lock_file_is_all_that_another_checkout_needs(new_project):
    first = win(checkout(new_project(), 2), 1, 2)
    first.run("lock")
    first.run()
    second = checkout(new_project(), 2, miss="fail")
    text = (first.root / "kforge.lock").read_text()
    (second.root / "kforge.lock").write_bytes(text.replace("\n", "\r\n").encode())
    assert second.kernels()["add1"]["note"] == "pinned"
    assert emitted(second) == emitted(first)
    assert cached_names(second) == set()


def test_a_pin_holds_until_the_next_lock(project):
    win(checkout(project, 2), 1, 2, remark="old").run("lock")
    win(project, 1, 2, remark="new", seconds=1e-4).run()
    assert "/* new */" not in emitted_text(project)
    project.run("lock", "add1")
    project.run()
    assert "/* new */" in emitted_text(project) and "/* old */" in emitted_text(project)


def test_locking_again_keeps_what_still_applies(project):
    win(checkout(project, 2), 1, 2).run("lock")
    shutil.rmtree(project.cache)
    project.edit("add2.c", "+= 2", "-= 2")
    assert project.kernels()["add2"]["outcome"] == "reference"
    assert "add2 on sm_52 is not pinned" in project.run("lock", "--arch", "sm_52").err
    text = (project.root / "kforge.lock").read_text()
    assert "kf_add1_cpu" in text and "kf_add2_cpu" not in text


def test_a_damaged_lock_file_stops_the_build(project):
    win(checkout(project), 1).run("lock")
    project.edit("kforge.lock", "planted */", "edited */")
    err = project.run(status=2).err
    assert "kforge.lock:3: error: " in err and "remove it and run 'kforge lock'" in err


def test_every_build_says_that_a_pin_fails_under_this_toolkit(project):
    win(checkout(project), 1, remark="*/ no C /*").run("lock")
    Compiler(project, version=99)
    for _ in range(2):
        assert "not as kforge.lock pins it" in project.run("--miss", "fail", status=3).err


def test_a_pin_outlasts_a_tune_but_not_a_revocation(project):
    project.configure(**SMALL_SEARCH)
    keep_fast_candidate(project)
    project.run("lock")
    assert project.kernels("tune")["lift"]["note"] == "pinned"
    assert "#ifdef BROKEN" in emitted_text(project)

    Compiler(project, "-DBROKEN")
    project.run("verify", status=1)
    assert "not as kforge.lock pins it" in project.run("--miss", "fail", status=3).err
