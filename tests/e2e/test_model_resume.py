"""A model's search that is killed, waits for a batch, or moves to another machine."""

import shutil
import threading
import time

import pytest
from conftest import has_gpu
from model_server import ModelServer, Reply, answer_batch
from prefix_sum import LINEAR, able, code, flags, records, search_folder, set_up, subject
from project import REPOSITORY

CUDA = """\
__global__ void scan(const int *x, int *y, int n)
{
    for (int i = 0, sum = 0; i < n; i++)
        y[i] = sum += x[i];
}

int kf_prefix(const int *x, int *y, int n, cudaStream_t stream)
{
    scan<<<1, 1, 0, stream>>>(x, y, n);
    return cudaGetLastError();
}
"""


def test_no_answer_is_paid_for_twice_after_a_kill(project):
    set_up(project, ideas=2)
    gate, held = threading.Event(), threading.Event()

    def script(request):
        if subject(request) == "code" and "Carry the sum" in request.user:
            held.set()
            return Reply(code(LINEAR), gate=gate)
        return able(request)

    with ModelServer("openai", script) as server:
        with project.start(*flags(server), env=server.env) as process:
            assert held.wait(120)
            exchanges = search_folder(project) / "exchanges.jsonl"
            while len(records(exchanges, "answer")) < 2 and process.poll() is None:
                time.sleep(0.01)
            process.kill()
        gate.set()
        before = [request.user for request in server.requests]
        (row,) = project.run(*flags(server), "--json", env=server.env).json()["kernels"]

    (again,) = server.requests[len(before) :]
    assert "Carry the sum" in again.user and again.user in before
    assert row["outcome"] == "tuned" and row["models"][0]["answers"] == 1


def move_cache(source, target):
    shutil.rmtree(target.cache, ignore_errors=True)
    shutil.copytree(source.cache, target.cache)


def test_a_batch_search_goes_on_after_the_rules_and_on_another_machine(new_project):
    here, there = (set_up(new_project(), model="batch:tray", recipes="on") for _ in range(2))
    assert here.kernels("--relay=judge", status=75)["prefix"]["outcome"] == "waiting"
    assert not (here.root / "tray").exists()

    move_cache(here, there)
    asked = []
    while there.run(status=None).status == 75:
        asked += map(subject, answer_batch(there.root / "tray", able))
    assert asked == ["ideas", "code"]
    assert there.kernels()["prefix"]["outcome"] == "cached"

    # The finished journal alone gives the same winner, with no answer and no trial.
    home = search_folder(here).parent
    shutil.rmtree(home)
    (home / "current").mkdir(parents=True)
    shutil.copy(search_folder(there) / "journal.jsonl", home / "current")
    row = here.kernels("--relay=judge")["prefix"]
    assert (row["outcome"], row["trials"]) == ("tuned", 0)
    first, second = (each.run("show", "prefix", "--json").json() for each in (here, there))
    assert first["winners"] == second["winners"]


@pytest.mark.skipif(has_gpu(), reason="this needs a machine without the hardware")
def test_without_the_gpu_a_search_asks_compiles_and_repairs(project, nvcc):
    set_up(project, arch="sm_90")

    def script(request):
        if subject(request) == "ideas":
            return able(request)
        return code(CUDA if subject(request) == "repair" else CUDA.replace("sum = 0", "sun = 0"))

    with ModelServer("openai", script) as server:
        assert project.kernels(*flags(server))["prefix"]["outcome"] == "reference"
        for _ in range(2):
            result = project.run(*flags(server), "--relay=ask", env=server.env, status=75)
    assert "sm_90" in result.err
    assert [subject(request) for request in server.requests] == ["ideas", "code", "repair"]
    assert "# Hopper" in server.requests[0].system
    assert "not been measured" in server.requests[0].user
    assert '"sum" is undefined' in server.requests[2].user
    assert len(records(search_folder(project) / "journal.jsonl", "compiled")) == 1


@pytest.mark.skipif(has_gpu(), reason="this needs a machine without the hardware")
def test_without_the_gpu_tune_tells_the_model_what_the_cache_knows(project, nvcc):
    quickstart = REPOSITORY / "examples/quickstart/src"
    shutil.copytree(quickstart, project.root / "src")
    project.configure(arch="sm_90", remote=REPOSITORY / "cache", recipes="off", rewrites="off")
    project.run("tune", "softmax", "--model", "batch:tray", "--beam", 1, status=75)

    (request,) = (project.root / "tray/requests.jsonl").read_text().splitlines()
    (winner,) = project.run("show", "softmax", "--json").json()["winners"]
    speedup = winner["reference_seconds"] / winner["verdict"]["seconds"]
    assert f"{winner['device']['name']} (sm_90)" in request
    assert f"{speedup:.2f} times the reference's speed" in request
