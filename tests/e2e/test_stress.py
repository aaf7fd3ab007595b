"""One cache under many builds, kills, containers and a full disk."""

import json
import random
import signal
import subprocess
import time

import pytest
from samples import MATMUL, SLOW, SMALL_SEARCH
from team import cached_names, checkout, counted, driver, win
from web_remote import WebRemote

pytestmark = pytest.mark.heavy

CONTAINER = ["bwrap", "--dev-bind", "/", "/", "--unshare-pid"]


@pytest.fixture
def container():
    if subprocess.run([*CONTAINER, "true"], capture_output=True).returncode:
        pytest.skip("namespaces are not allowed here")


def start_writer(project, first, count, prefix=()):
    argv = [*prefix, driver(project, "stock"), project.cache, first, count]
    return subprocess.Popen(list(map(str, argv)), stdout=subprocess.PIPE, text=True)


def test_32_builds_search_each_key_once(new_project):
    projects = [new_project() for _ in range(32)]
    for project in projects:
        project.write("matmul.c", MATMUL)
        for n in range(3):
            project.write(f"lift{n}.c", SLOW.replace("lift", f"lift{n}"))
        project.configure(**SMALL_SEARCH)
    builds = [project.start("--json", "--cache-dir", projects[0].cache) for project in projects]
    outputs = [build.communicate() for build in builds]

    assert [build.returncode for build in builds] == [0] * 32
    lines = [line for _, err in outputs for line in err.splitlines() if ": searching (" in line]
    names = ["lift0", "lift1", "lift2", "matmul"]
    assert sorted(line.split()[0] for line in lines) == names
    results = {tuple(row["seconds"] for row in json.loads(out)["kernels"]) for out, _ in outputs}
    assert len(results) == 1 and None not in results.pop()
    assert cached_names(projects[0]) == set(names)
    assert counted(projects[0])["local_hits"] == 32 * 4 - 4
    projects[0].run("cache", "check")


def test_200_kills_lose_nothing_that_was_reported_as_stored(project, new_project, tmp_path):
    source = win(checkout(new_project(), 20, remote=tmp_path), *range(1, 21))
    source.run("cache", "push")
    source.shell(driver(source, "stock"), source.cache, -300, 300, "together")
    source.run("cache", "export", "--all", tmp_path / "bundle")
    checkout(project, 20, remote=tmp_path)
    commands = [["cache", "gc"], ["cache", "import", tmp_path / "bundle"], ["build"]]

    chance, stored, kills, turn = random.Random(1), set(), 0, 0
    while kills < 200:
        turn += 1
        writers = [start_writer(project, 10**6 * turn + 10**5 * n, 10**5) for n in range(2)]
        command = project.start(*commands[turn % len(commands)])
        for process in chance.sample([*writers, command], 3):
            time.sleep(chance.uniform(0, 0.03))
            process.kill()
        stored.update(name for writer in writers for name in writer.communicate()[0].split())
        assert "warning" not in command.communicate()[1]
        kills += sum(process.returncode == -signal.SIGKILL for process in (*writers, command))

    project.run("cache", "check")
    assert len(stored) > 100 and stored <= cached_names(project)
    assert not list(project.cache.glob("*damaged*"))
    print(f"{kills} kills; {len(stored)} entries were reported as stored")


def test_containers_whose_processes_share_an_id(project, container):
    writers = [start_writer(project, 100 * n, 100, CONTAINER) for n in range(4)]
    stored = {name for writer in writers for name in writer.communicate()[0].split()}
    assert len(stored) == 400 and cached_names(project) == stored
    project.run("cache", "check")


def test_a_full_disk_keeps_what_was_stored(project, container, tmp_path):
    script = '"$0" "$2" 0 1000; "$1" cache check --cache-dir "$2" --json >&2'
    disk = [*CONTAINER, "--size", 512 << 10, "--tmpfs", tmp_path]
    result = project.shell(
        *disk, "sh", "-c", script, driver(project, "stock"), project.program, tmp_path
    )
    failure, findings = result.err.split("\n", 1)
    assert "cannot write" in failure
    assert 10 < len(result.out.split()) == json.loads(findings)["sound_entries"] < 1000


def test_a_remote_that_never_answers_is_dropped_by_default(project):
    with WebRemote() as remote:
        remote.latency = 600
        err = checkout(project, 100, remote=remote.url).run().err
    assert err.count("warning") == 1 and "8.00 s" in err
