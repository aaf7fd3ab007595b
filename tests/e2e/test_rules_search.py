"""Whole searches with the rules, on references that share no name with a recipe."""

import re

import pytest
from operations import convolution, dense_layer, layer_norm, linear


def test_a_product_climbs_the_ladder(project):
    project.write("linear.c", linear("linear", 19))  # too small for threads and their noise
    log = project.run("-v", "--sweep", 0, "--rounds", 3).err
    for how in ("one row of the result", "tiles over a strip", "packed panels"):
        assert re.search(rf"\dx\): {how}", log)
    assert "no built-in rule" not in log

    shown = project.run("show", "linear").out
    assert "matmul(x, w, offset, z, tokens, 77, inputs, 1, 0) TRANSPOSE_B=1" in shown


def test_behaviour_tells_the_weight_from_the_bias(project):
    project.write("norm.c", layer_norm("norm", 8, 1000, tables=("beta", "gamma")))
    assert project.kernels("--rounds", 1)["norm"]["outcome"] == "tuned"
    (winner,) = project.out.glob("norm.*64*.c")
    assert "layer_norm(h, gamma, beta, h, THREADS, WIDTH, 0.0003f)" in winner.read_text()


def test_a_near_miss_keeps_its_reference(project):
    project.write("norm.c", layer_norm("norm", 8, 1000, divisor="WIDTH - 1"))
    result = project.run("--rounds", 1, "--json")
    [row] = result.json()["kernels"]
    assert (row["outcome"], row["trials"]) == ("unbeaten", 2)
    assert "no built-in rule gave this kernel's results" in result.err


@pytest.mark.gpu
@pytest.mark.parametrize(("root", "outcome"), [("sqrtf(2)", "tuned"), ("2", "unbeaten")])
def test_behaviour_tells_an_activation_from_a_near_miss(project, root, outcome):
    project.configure(arch="native", rewrites="off", finalists=1)
    text = dense_layer("dense", "__half", 300, 328, 520)
    project.write("dense.cu", text.replace("sqrtf(2)", root))
    assert project.kernels("--sweep", 0, "--rounds", 2)["dense"]["outcome"] == outcome


@pytest.mark.gpu
@pytest.mark.parametrize("pool", [2, 3])
def test_behaviour_tells_one_pool_from_another(project, pool):
    """Several strides, paddings and pools would give the result these extents."""
    project.configure(arch="native", rewrites="off", finalists=1)
    project.write("conv.c", convolution("conv", 3, pool))
    assert project.kernels("--sweep", 0)["conv"]["outcome"] == "tuned"
    assert f"5, 4, 2, 1, {pool}, 2, " in project.run("show", "conv").out
