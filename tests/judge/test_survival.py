"""A candidate that brings its process down costs one trial, and the search goes on."""

import fcntl
import json
import os

import pytest
from model_server import ModelServer
from prefix_sum import LINEAR, code, flags, idea, set_up, subject

FAULTS = {
    "crash": "abort();",
    "deadline": "for (;;) {}",
    "bounds": "y[100000] = 0;",
    "memory": "for (int i = 0; i < 8; i++) *(volatile char *)malloc(130 << 20) = 1;",
    "runaway": "for (;;) *(volatile char *)malloc(64 << 20) = 1;",
}


def answer(request):
    if subject(request) == "ideas":
        return "".join(idea(f"Try the way called {name}.") for name in [*FAULTS, "plain"])
    turn = request.user.split("# Your turn")[-1]
    fault = "".join(text for name, text in FAULTS.items() if f"called {name}." in turn)
    return code("#include <stdlib.h>\n" + LINEAR.replace("int sum", f"{fault} int sum"))


def test_each_fault_costs_one_trial(project):
    set_up(project, ideas=len(FAULTS) + 1, repairs=0, trial_time=2)
    with ModelServer("openai", answer) as server:
        result = project.run(*flags(server), "--json", env=server.env)

    (kernel,) = result.json()["kernels"]
    assert (kernel["outcome"], kernel["trials"]) == ("tuned", len(FAULTS) + 1)
    attempts = map(json.loads, project.run("dataset").out.splitlines())
    checks = [attempt["verdict"]["check"] for attempt in attempts]
    assert checks == ["crash", "deadline", "bounds", "memory", "crash", ""]


def test_trials_wait_for_the_device(project):
    set_up(project)
    project.write("linear.c", LINEAR)
    lock = os.open("/tmp/kforge-device-cpu.lock", os.O_RDONLY | os.O_CREAT, 0o444)
    fcntl.flock(lock, fcntl.LOCK_EX)
    with project.start("try", "-v", "prefix", "linear.c") as process:
        waited = any("waiting for another kforge" in line for line in process.stderr)
        running = process.poll() is None
        os.close(lock)
        out, _ = process.communicate()
    assert waited and running and "passed" in out


DOUBLE = """
    __global__ void twice(const float *x, float *y, long n)
    {
        for (long i = blockIdx.x * 1024 + threadIdx.x; i < n; i += 4096 * 1024)
            y[i] = 2 * x[i];
    }
    %s(const float *x, float *y, long n, cudaStream_t stream)
    {
        twice<<<4096, 1024, 0, stream>>>(x, y, n);
        return cudaSuccess;
    }
"""


@pytest.mark.gpu
def test_two_runs_that_each_need_most_of_the_memory_take_turns(project):
    query = ("--id=0", "--query-gpu=memory.total", "--format=csv,noheader,nounits")
    count = (int(project.shell("nvidia-smi", *query).out) << 20) // 10 // 8
    annotation = f"// @kforge k\n// in x[n]\n// out y[n]\n// shape n={count}\n"
    project.write("k.cu", DOUBLE % (annotation + "cudaError_t reference"))
    project.write("mine.cu", DOUBLE % 'extern "C" int kf_k')
    project.configure(arch="native", sources="k.cu")
    runs = [project.start("try", "--quick", "k", "mine.cu") for _ in range(2)]
    outputs = [run.communicate() for run in runs]
    assert [run.returncode for run in runs] == [0, 0], outputs
