"""Rewrites of CUDA references apply where they should, and keep the results."""

import os
import re
import shutil

import pytest
from drawn_kernels import Drawn
from emitted import plant
from project import REPOSITORY
from rewritten import at_setting, comparison, rewrites

NAIVE = REPOSITORY / "tests/naive"
NAMES = [
    name
    for file in sorted(NAIVE.glob("*.cu"))
    for name in re.findall(r"@kforge (\w+)", file.read_text())
]


@pytest.fixture(scope="module")
def naive(new_project):
    project = new_project()
    shutil.copytree(NAIVE, project.root / "src")
    return project


@pytest.fixture(scope="module")
def kernels(naive):
    return rewrites(naive)


def own_code(kernels, name, plan):
    """The candidate without the helpers above the reference's code."""
    return kernels[name]["candidates"][plan].rpartition("typedef kforge_tiling")[2]


@pytest.mark.parametrize(
    ("rewrite", "names"),
    [
        ("tally", "levels dot"),
        (
            "lanes",
            "product there_and_back normalize ragged pairs nearest pull standardize add_some",
        ),
        ("lanes", "first_peak cosines"),
        ("vectors", "cosines"),
        ("vectors", "axpy any_size grey add_bias row_a_block along_rows turn cubes pool activate"),
        ("vectors", "ping_pong filter cube taps product running slope while_left"),
        ("items", "any_plate box in_place overlapping recurrence"),
        ("block", "first_above"),
        ("fast", "any_size pairs pull activate"),
        ("rough", "any_size"),
        ("unroll", "block_sums"),
        ("constants", "block_sums exchange asks_a_helper"),
    ],
)
def test_a_rewrite_applies(kernels, rewrite, names):
    assert [name for name in names.split() if rewrite not in kernels[name]["candidates"]] == []


@pytest.mark.parametrize(
    ("rewrite", "names"),
    [
        ("block", "block_sums exchange asks_a_helper"),
        ("items", "first_above"),
        ("lanes", "running recurrence first_above overlapping"),
        ("vectors", "any_plate in_place overlapping"),
        ("restrict", "in_place overlapping hidden_overlap"),
    ],
)
def test_a_rewrite_stands_back(kernels, rewrite, names):
    assert [name for name in names.split() if rewrite in kernels[name]["candidates"]] == []


def test_only_what_every_call_shares_becomes_a_constant(kernels):
    assert re.findall(r"constexpr int (\w+)", own_code(kernels, "ping_pong", "constants")) == [
        "height",
        "width",
    ]
    assert "constexpr" not in own_code(kernels, "any_plate", "constants")


def test_a_total_leaves_memory_for_its_loop(kernels):
    code = own_code(kernels, "product", "restrict")
    assert "c_value += " in code
    assert code.count("c[i * n + j]") == 2


def test_the_interior_has_no_tests_for_edges(kernels):
    interior, border = own_code(kernels, "filter", "vectors").split("kf_group =")
    assert "min(" in border
    assert re.findall(r"min\(|clamped\(|\?|\bif\b", interior.partition("__global__")[2]) == ["if"]


def test_a_row_that_is_walked_backwards_moves_in_vectors(kernels):
    code = own_code(kernels, "mirror", "vectors")
    assert re.search(r"kforge_store<.*kf_out_", code)
    assert re.search(r"kforge_load<.*kf_pairs_", code)


def cheapened(project, body):
    project.write(
        "f.cu",
        f"""
        __device__ float share(float v, float width) {{ return v / width; }}
        __device__ float look_up(const float *x, float at) {{ return x[(int)at]; }}
        // @kforge f in x[n] out y[n] shape n=256 width=3 launch grid=(1) block=(n)
        __global__ void f(const float *x, float *y, int n, float width)
        {{
            int i = threadIdx.x;
            {body}
        }}""",
    )
    return rewrites(project)["f"]["candidates"]["all"]


@pytest.mark.parametrize("integer", ["lroundf(x[i])", "__float_as_int(x[i])"])
def test_a_division_of_integers_stays_one(project, integer):
    assert "__fdividef" not in cheapened(project, f"y[i] = {integer} / 2;")


@pytest.mark.parametrize(
    "body",
    [
        "y[i] = x[(int)(i / width)];",
        "float at = i; at /= width; int row = at; y[i] = x[row];",
        "y[i] = x[i] * floorf(share(i, width));",
        "y[i] = look_up(x, i / width);",
        "int row = (sqrtf(8 * i + 1) - 1) / 2; y[i] = x[row];",
        "int level = log2f(i + 1); y[i] = x[level];",
    ],
)
def test_what_becomes_a_whole_number_is_worked_out_exactly(project, body):
    code = cheapened(project, f"{body} y[i] *= expf(x[i]);")
    assert "__expf" in code
    assert not re.search("__fdividef|kforge_sqrtf|__log2f", code)


def test_neighbouring_threads_get_neighbouring_addresses(kernels):
    assert "int col = kf_x;" in own_code(kernels, "ping_pong", "block")


@pytest.mark.architectures
@pytest.mark.parametrize("name", ["blur", "gravity", "histogram", "signal_power", "transpose"])
def test_an_example_keeps_to_the_judges_rules_and_to_registers(project, nvcc, name):
    shutil.copy(REPOSITORY / f"examples/science/src/{name}.cu", project.root)
    source = at_setting(rewrites(project, units=132)[name]["candidates"]["all"])
    file = project.scratch / "candidate.cu"
    file.write_text(source)
    vet = project.program.parent.parent / "drivers" / "vet"
    project.shell(vet, project.scratch.parent.parent, "sm_90", name, file)
    project.shell(nvcc, "-std=c++17", "-arch=sm_90", "-ptx", file)
    ptx = (project.root / "candidate.ptx").read_text()
    assert re.search(r"ld\.global\.nc\.v4", ptx)
    assert ".local" not in ptx


@pytest.mark.architectures
def test_a_file_that_prints_with_streams_gives_candidates_that_do_not(project, nvcc):
    text = (REPOSITORY / "examples/science/src/transpose.cu").read_text()
    project.write("transpose.cu", f"#include <iostream>\n{text}")
    file = project.scratch / "candidate.cu"
    file.write_text(at_setting(rewrites(project)["transpose"]["candidates"]["all"]))
    vet = project.program.parent.parent / "drivers" / "vet"
    project.shell(vet, project.scratch.parent.parent, "sm_90", "transpose", file)


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["levels", "normalize", "ping_pong", "standardize", "turn"])
def test_rewrites_pass_the_judge(naive, kernels, name):
    file = naive.scratch / f"{name}.cu"
    file.write_text(at_setting(kernels[name]["candidates"]["all"]))
    naive.run("try", name, file, "--arch", "native")


@pytest.mark.heavy
@pytest.mark.parametrize("name", NAMES)
def test_results_stay_the_same(emulator, kernels, name):
    emulator.run(comparison(name, kernels[name], settings=3))


@pytest.mark.architectures
@pytest.mark.parametrize("name", NAMES)
def test_a_winner_compiles_without_warnings(naive, kernels, nvcc, name):
    plant(naive, "sm_90", name, at_setting(kernels[name]["candidates"]["all"]))
    naive.run("--arch", "sm_90", "--miss", "reference")
    targets = [f"-gencode=arch=compute_{level},code=sm_{level}" for level in (75, 90)]
    strict = ["-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror"]
    naive.shell(nvcc, *targets, *strict, "-c", naive.out / f"{name}.sm_90.cu")


@pytest.mark.heavy
@pytest.mark.parametrize("seed", range(int(os.environ.get("DRAWN_KERNELS", "12"))))
def test_drawn_kernels_keep_their_results(project, emulator, seed):
    drawn = Drawn(seed)
    project.write("drawn.cu", drawn.source())
    kernel = rewrites(project)[drawn.name]
    assert "block" in kernel["candidates"]
    plans = ("lanes", "vectors", "items", "block")
    kernel["candidates"] = {p: text for p, text in kernel["candidates"].items() if p in plans}
    emulator.run(comparison(drawn.name, kernel, settings=3))
