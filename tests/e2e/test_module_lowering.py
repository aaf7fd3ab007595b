"""PyTorch modules as plain C, and what the rewrites make of that."""

import json
import math

import pytest
from candidates import candidate, vet
from project import REPOSITORY

pytestmark = pytest.mark.heavy

DRAWN = 30
C_TYPES = {
    "float32": "float",
    "float64": "double",
    "int64": "long long",
    "int8": "signed char",
    "uint8": "unsigned char",
    "bool": "bool",
}

MODULE = """
    import torch


    # @kforge m
    class Model(torch.nn.Module):
        def forward(self, {names}):
            return {result}


    def get_inputs():
        return [{inputs}]
"""

# A Python loop, so that plain loops win by far more than any noise. The names are C's.
SPREADS = MODULE.format(
    names="free, t1",
    result="torch.stack([((free * i).tanh() + t1).std(1) for i in range(1, 6)])",
    inputs="torch.randn(6, 5), torch.randn(5)",
)

CHECKER = r"""
    #include <math.h>
    #include <stdio.h>

    static FILE *saved;

    template <typename T> T *load(size_t count)
    {
        T *values = new T[count];
        return fread(values, sizeof(T), count, saved) == count ? values : nullptr;
    }

    template <typename T> bool agree(const T *got, const T *want, size_t count)
    {
        for (size_t i = 0; i < count; i++) {
            const double a = got[i], b = want[i];
            if (!(a == b || fabs(a - b) <= 2e-5 * (1 + fabs(b)) || (a != a && b != b)))
                return !printf("at %zu: %g for %g\n", i, a, b);
        }
        return true;
    }
"""


@pytest.fixture(scope="module")
def checked(new_torch_project, pytorch):
    """The folder has the files that lowering_check.py leaves for each case."""
    project = new_torch_project()
    program = REPOSITORY / "tests/torch_programs/lowering_check.py"
    result = project.shell(pytorch, "-B", program, REPOSITORY / "kforge/pytorch/python", DRAWN)
    return project.root, json.loads(result.out)


def replay(project, folder, name):
    """Gives the project one of those cases, without the seconds that PyTorch takes to start."""
    project.write("m.py", MODULE.format(names="x", result="x", inputs=""))
    python = project.write("python", f"#!/bin/sh\ncp '{folder}/{name}.json' result.json\n")
    python.chmod(0o755)
    project.env["PYTHON"] = str(python)
    return json.loads((folder / f"{name}.json").read_text())


def comparison(buffers, path):
    """A `main` that fails unless the CUDA gives what PyTorch did."""
    lines, tests = [f'saved = fopen("{path}", "rb");'], []
    for i, buffer in enumerate(buffers):
        kind, count = C_TYPES[buffer["dtype"]], math.prod(buffer["shape"])
        lines.append(f"{kind} *saved{i} = load<{kind}>({count});")
        if buffer["role"] == "in":
            lines.append(f"{kind} *b{i} = saved{i};")
        else:
            lines.append(f"{kind} *b{i} = new {kind}[{count}]();")
            tests.append(f"agree(b{i}, saved{i}, {count})")
    call = f"kf_m({', '.join(f'b{i}' for i in range(len(buffers)))}, nullptr)"
    return f"{CHECKER} int main() {{ {' '.join(lines)} return {call} || !({' && '.join(tests)}); }}"


def test_lowered_modules_give_pytorchs_results_on_hard_inputs(checked):
    _, faults = checked
    assert len(faults) > 50 + DRAWN
    assert {name: fault for name, fault in faults.items() if fault} == {}


@pytest.mark.parametrize(
    ("name", "nests"),
    [("broadcast", 1), ("group_norm", 1), ("instance_norm", 1), ("depthwise", 1), ("layers", 5)],
)
def test_only_what_would_be_worked_out_twice_is_stored(checked, name, nests):
    text = (checked[0] / f"{name}.c").read_text()
    assert (text.count("#pragma omp parallel for"), text.count("malloc")) == (nests, nests - 1)


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("wide_rows", ["kforge_load<4", "kforge_min>(place", "kforge_sum>(total"]),
        ("long_sums", ["kforge_sum>(total", "kf_allocate("]),
        ("extremes", ["forward_loop_5<<<"]),
        ("depthwise", ["kforge_store<"]),
        ("max_pool_3d", ["kforge_border_point"]),
        ("cross_entropy", ["forward_loop_1<<<"]),
    ],
)
def test_kernels_give_pytorchs_results(project, checked, emulator, name, parts):
    buffers = replay(project, checked[0], name)["contract"]["buffers"]
    source = candidate(project, "sm_90", "m", "lanes")
    assert [part for part in parts if part not in source] == []
    emulator.run(source + comparison(buffers, checked[0] / f"{name}.bin"))


@pytest.mark.usefixtures("nvcc")
@pytest.mark.parametrize("name", ["wide_rows", "promotion", "layers"])
def test_kernels_pass_the_checks_that_need_no_gpu(project, checked, name):
    replay(project, checked[0], name)
    vet(project, "m", candidate(project, "sm_90", "m", "lanes"))


def test_an_index_past_32_bits_is_worked_out_in_64(new_torch_project):
    project = new_torch_project()
    inputs = "torch.randint(0, 9, (5, 2**30), dtype=torch.uint8)"
    project.write("m.py", MODULE.format(names="x", result="x[:, -1] + 1", inputs=inputs))
    main = """
        #include <sys/mman.h>
        int main(void)
        {
            unsigned char out[5], *x = mmap(0, 5LL << 30, PROT_READ | PROT_WRITE,
                                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
            x[(5LL << 30) - 1] = 7;
            return kf_m_cpu(x, out) || out[3] != 1 || out[4] != 8;
        }"""
    project.write("main.c", candidate(project, "x86-64", "m", "native") + main)
    project.shell("cc", "-ftrapv", "main.c", "-o", "main")
    project.shell("./main")


def test_a_search_wins_through_the_loops_even_if_the_contract_was_remembered(new_torch_project):
    project = new_torch_project()
    project.write("m.py", SPREADS)
    project.configure(recipes="off", rounds=1, ideas=1, sweep=0, finalists=1)
    project.run("try", "m", project.write("empty.c", ""), status=1)
    result = project.run("--json")
    assert "reading 1 module" not in result.err
    assert result.json()["kernels"][0]["outcome"] == "tuned"
    assert "the module's loops, rewritten with" in project.run("show", "m").out
    project.env["PYTHON"] = "absent"
    assert project.kernels()["m"]["outcome"] == "cached"


def test_an_operator_without_loops_is_named_and_is_no_error(new_torch_project):
    project = new_torch_project()
    project.write("m.py", MODULE.format(names="x", result="x.sort()[0]", inputs="torch.randn(9)"))
    project.configure(recipes="off")
    result = project.run("-v")
    assert "m gets no rewrites: kforge has no loops for the operator sort\n" in result.err
    assert "unbeaten" in result.out
