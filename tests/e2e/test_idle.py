"""A build that repeats an idle one skips its work, and never misses a change."""

import json
import os
import re
import shutil
import time

import pytest
from team import KERNEL, checkout, counted, emitted, emitted_text, win

SETTLING = 0.15


def stamps(project):
    return {path: path.stat().st_ino for path in project.cache.glob("index/*.idle")}


def settle(project, *args):
    """Builds until a build is a repeat, which is one that leaves the stamp alone."""
    project.run(*args)
    for _ in range(30):  # a file system that counts in seconds needs three
        time.sleep(SETTLING)
        before = stamps(project)
        result = project.run(*args)
        if before and stamps(project) == before:
            return result
    raise AssertionError("no build was a repeat")


@pytest.fixture
def idle(project):
    checkout(project, 2, flags="-Ifirst -Isecond", miss="fail")
    project.env["SCAN_FLAGS"] = project.settings["flags"]
    project.write("second/step.h", "#define STEP 1\n")
    project.write("plain.c", "int plain;\n")
    project.edit("add1.c", "+= 1", "+= STEP")
    asks = '#include <step.h>\n#if __has_include("local.h")\n#undef STEP\n#endif\n'
    project.edit("add1.c", "// @kforge", asks + "// @kforge")
    settle(win(project, 1, 2))
    return project


def rewrite_in_place(path, old, new):
    """With the same inode, size and date."""
    before = path.stat()
    assert len(old) == len(new) and old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_repeat_prints_and_counts_as_a_whole_build_does(idle):
    for args in ((), ("--json",), ("--brief",)):
        assert settle(idle, *args).out == idle.run(*args, "-v").out
    settle(idle, "-q")
    before = counted(idle)["local_hits"], stamps(idle)
    idle.write("plain.c", "int edited;\n")
    assert idle.run("-q", env={"MAKEFLAGS": "-j2"}).out == ""
    assert (counted(idle)["local_hits"] - 2, stamps(idle)) == before


def swap_folders(project):
    project.write("other/step.h", "#define STEP 2\n")
    (project.root / "second").rename(project.root / "old")
    (project.root / "second").symlink_to("other")


MISSES = {
    "kernel": lambda p: rewrite_in_place(p.root / "add2.c", "+= 2", "+= 3"),
    "header": lambda p: rewrite_in_place(p.root / "second/step.h", "1", "2"),
    "shadowing header": lambda p: p.write("first/step.h", "#define STEP 2\n"),
    "header that is asked after": lambda p: p.write("local.h", ""),
    "link": swap_folders,
    "new file": lambda p: p.write("new/add3.c", KERNEL.format(n=3)),
    "new annotation": lambda p: p.write("plain.c", KERNEL.format(n=3)),
    "setting": lambda p: p.configure(flags="-Ifirst -Isecond -DA"),
    "variable": lambda p: p.env.update(KFORGE_FLAGS="-Isecond -DA"),
    "lost cache": lambda p: (p.cache / "cache-1.mdb").unlink(),
}


@pytest.mark.parametrize("change", MISSES)
def test_a_change_that_makes_a_miss_is_seen(idle, change):
    MISSES[change](idle)
    idle.run(status=3)


def test_edits_in_quick_succession_are_seen(idle):
    for _ in range(10):
        rewrite_in_place(idle.root / "add2.c", "+= 2", "+= 3")
        idle.run(status=3)
        rewrite_in_place(idle.root / "add2.c", "+= 3", "+= 2")
        idle.run()


def test_emitted_files_are_restored(idle):
    whole = emitted(idle)
    for harm in (
        lambda: (idle.out / "add1.cpu.c").unlink(),
        lambda: rewrite_in_place(idle.out / "add2.ref.c", "+= 2", "+= 3"),
        lambda: shutil.rmtree(idle.out),
    ):
        harm()
        settle(idle)
        assert emitted(idle) == whole
    (idle.root / "add2.c").unlink()
    idle.run()
    assert "add2" not in emitted_text(idle)


def test_new_entries_pins_and_the_users_settings_are_seen(idle):
    idle.run("lock")
    lock = idle.root / "kforge.lock"
    pins = lock.read_text()
    lock.unlink()
    settle(idle)
    settle(win(idle, 1, remark="faster", seconds=1e-4))
    assert "faster */" in emitted_text(idle)
    lock.write_text(pins)
    settle(idle)
    assert "faster */" not in emitted_text(idle)
    idle.user_conf.write_text("out = elsewhere\n")
    idle.run()
    assert (idle.root / "elsewhere/kforge.mk").exists()


def test_a_warning_or_a_miss_is_never_skipped(idle):
    idle.write("left.c", f"#ifdef NEVER\n{KERNEL.format(n=3)}#endif\n")
    for _ in range(3):
        assert "a conditional leaves this kernel out" in idle.run().err
        time.sleep(SETTLING)
    idle.write("left.c", KERNEL.format(n=3))
    for count in (1, 2, 3):
        idle.run("--miss", "reference")
        assert counted(idle)["misses"] == count
        time.sleep(SETTLING)


def test_a_damaged_stamp_counts_as_none(idle):
    expected = idle.run().out
    (path,) = stamps(idle)
    stamp = json.loads(path.read_text())
    for damage in ({"summary": "wrong"}, {"questions": ["", 1]}, {"format": 2}):
        path.write_text(json.dumps(stamp | damage))
        before = stamps(idle)
        assert idle.run().out == expected and stamps(idle) != before


@pytest.mark.heavy
def test_a_repeat_looks_at_every_path_that_a_whole_build_does(idle):
    """Fails when code reads a file with its own system calls, and leaves no footprint."""
    log = idle.home / "calls"
    idle.env["ASAN_OPTIONS"] += ":detect_leaks=0"  # LeakSanitizer cannot run under strace

    def paths():
        idle.shell("strace", "-f", "-e", "trace=%file", "-o", log, idle.program, "--link")
        return set(re.findall(r'\((?:AT_FDCWD, )?"([^"]+)"', log.read_text()))

    settle(idle, "--link")
    shutil.rmtree(idle.cache / "index")
    whole = paths()
    unseen = {path for path in whole - paths() if not path.startswith(str(idle.cache / "index"))}
    assert unseen == {str(idle.cache / "cache-1.lock"), str(idle.out / ".kforge/lock")}
