"""kforge cache: looking into the local cache, mending it, trimming it and carrying it."""

import fcntl
import os
import shutil

import pytest
from project import REPOSITORY
from team import cached_names, checkout, driver, emitted, new_key, stats, win

PAGE = 4096


def stock(project, count):
    return set(project.shell(driver(project, "stock"), project.cache, 0, count).out.split())


def test_looking_creates_nothing(project):
    assert stats(project)["entries"] == 0 and cached_names(project) == set()
    assert not project.cache.exists()


def test_a_bundle_carries_this_projects_entries_with_their_signatures(new_project, tmp_path):
    first, bundle = win(checkout(new_project(), 2), 1, 2), tmp_path / "bundle"
    stock(first, 3)
    key = new_key(first)
    assert first.run("cache", "export", bundle, "--all", "--json").json()["moved"] == 5
    assert first.run("cache", "export", bundle).out == "2 considered, 2 exported, 0 refused\n"
    first.run()

    second = checkout(new_project(), 2, miss="fail", trusted_keys=key)
    assert "2 would be imported" in second.run("cache", "import", bundle, "-n").out
    assert cached_names(second) == set()
    second.run("cache", "import", bundle)
    second.run()
    assert emitted(second) == emitted(first)
    assert second.run("cache", "list").out.count(f"elsewhere  {key[:20]}") == 2


def test_an_import_takes_what_is_sound_and_better(new_project, tmp_path):
    bundle = tmp_path / "bundle"
    win(checkout(new_project(), 3), 1, 2, 3).run("cache", "export", bundle)
    bundle.write_text(bundle.read_text().replace("x[n] += 1", "x[n] -= 1"))
    project = win(checkout(new_project(), 3), 2, remark="faster", seconds=1e-4)
    result = project.run("cache", "import", bundle, "--json", status=1)
    assert result.json() == {"considered": 3, "moved": 1, "refused": 1}
    assert f"{bundle}:3: passing over" in result.err

    bundle.write_text(bundle.read_text()[:-30])
    assert "cut short" in project.run("cache", "import", bundle, status=2).err


def test_unbeaten_entries_are_pushed_when_asked(project, tmp_path):
    checkout(project, remote=tmp_path)
    project.shell(driver(project, "plant"), project.cache, "cpu", "add1", "/dev/null")
    assert project.run("cache", "push", "--json").json()["moved"] == 0
    assert project.run("cache", "push", "--json", "--unbeaten").json()["moved"] == 1


@pytest.mark.parametrize("damage", ["truncated", "first pages", "every head"])
def test_sound_entries_are_recovered_from_a_damaged_file(project, damage):
    names = stock(project, 40)
    database = project.cache / "cache-1.mdb"
    data = bytearray(database.read_bytes())
    if damage == "truncated":
        del data[len(data) // 2 :]
        names = {name for name in names if f" {name}\n\0".encode() in data}
    elif damage == "first pages":
        data[: 2 * PAGE] = b"\xff" * 2 * PAGE
    else:
        for start in range(0, len(data), PAGE):
            if data[start : start + 8] == (start // PAGE).to_bytes(8, "little"):
                data[start : start + 16] = bytes(16)
    database.write_bytes(data)

    assert "is damaged" in project.run("cache", "check", "-n", status=1).err
    assert database.read_bytes() == data
    assert "entries were recovered" in project.run("cache", "check", status=1).err
    assert (project.cache / "cache-1.mdb.damaged-1").read_bytes() == data
    assert len(names) >= 10 and cached_names(project) == names
    project.run("cache", "check")


def test_a_build_recovers_the_latest_version_of_an_entry(project):
    win(checkout(project), 1, remark="early")
    win(project, 1, remark="late", seconds=1e-4).run()
    before = emitted(project)
    with (project.cache / "cache-1.mdb").open("r+b") as database:
        database.write(bytes(2 * PAGE))
    assert project.run("--miss", "fail").err.count("warning") == 1
    assert emitted(project) == before


def test_check_removes_an_altered_record(project):
    names = stock(project, 3)
    database = project.cache / "cache-1.mdb"
    database.write_bytes(database.read_bytes().replace(b"  stock_1\n", b"  stack_1\n"))
    findings = project.run("cache", "check", "--json", status=1).json()
    assert findings == {"sound_entries": 2, "damaged_records": 1, "damaged_files": 0}
    assert cached_names(project) == names - {"stock_1"}
    project.run("cache", "check")


def test_gc_by_size_takes_the_oldest_and_shrinks_the_file(project):
    journal = project.write(project.cache / "journals" / f"{'0' * 32}-sm_90-0/current/j", "x")
    for path in (journal, *journal.parents[:2]):
        os.utime(path, (0, 0))
    stranger = project.write(project.cache / "index/mine.txt", "not kforge's")
    stock(project, 40)
    before = stats(project)["database_bytes"]

    dry = project.run("cache", "gc", "--max-size", "32k", "--json", "-n").json()
    assert stats(project)["entries"] == 40
    assert project.run("cache", "gc", "--max-size", "32 KiB", "--json").json() == dry
    assert 28 << 10 < dry["kept_bytes"] <= 32 << 10
    assert len(cached_names(project)) == 40 - dry["removed_entries"]
    assert stats(project)["database_bytes"] < before / 2
    assert not journal.exists() and stranger.exists()


def test_gc_by_age_spares_what_is_in_use(project):
    shutil.copytree(REPOSITORY / "tests/formats/cache-1-imported", project.cache)
    assert cached_names(project) == {"add1", "add2"}
    checkout(project, arch="x86-64", miss="fail").run(env={"CC": "/no/compiler"})

    journal = project.cache / "journals" / f"{'0' * 32}-sm_90-0"
    journal.mkdir(parents=True)
    os.utime(journal, (0, 0))
    with project.write(project.cache / "locks" / f"{'0' * 32}-sm_90", "").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        project.run("cache", "gc", "--max-age", "30d")
    assert cached_names(project) == {"add1"} and journal.exists()


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("", "usage: kforge cache stats|list|"),
        ("stat", "did you mean 'stats'?"),
        ("export", "usage: kforge cache export FILE"),
        ("list --all", "usage: kforge cache list"),
        ("push --all add1", "usage: kforge cache push"),
        ("push", "no remote is set"),
        ("pull add7", "'add7' is no kernel"),
        ("gc --max-size big", "use a size above 0"),
        ("import add1.c", "add1.c:1: error: this is no bundle"),
    ],
)
def test_a_mistake_is_explained(project, args, message):
    assert message in checkout(project).run("cache", *args.split(), status=2).err
