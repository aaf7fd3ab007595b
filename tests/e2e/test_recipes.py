"""Every recipe compiles where it claims to, and passes the judge at awkward sizes."""

import platform
import re
import shutil

import operations as op
import pytest
from emitted import plant
from operations import attention, convolution, dense_layer, layer_norm, linear, softmax, update
from project import REPOSITORY

STRICT = ("-Wall", "-Wextra", "-Werror")
RECIPES = REPOSITORY / "rules/recipes"

CPU_KERNELS = {
    "linear": linear("linear", 45, "vary tokens=0..50 inputs=0..400"),
    "update": update("update"),
    "soft": softmax("soft", 9, 67, "vary classes=1..99"),
    "norm": layer_norm("norm", 1, 65539),
}
GPU_SHAPES = [(999, 37), (301, 4099), (33, 50000), (3, 1000004)]
GPU_KERNELS = {
    f"{operation.__name__}_{cols}": operation(f"{operation.__name__}_{cols}", rows, cols)
    for operation in (softmax, layer_norm)
    for rows, cols in GPU_SHAPES
}
GPU_KERNELS |= {
    "dense_fp16": dense_layer("dense_fp16", "__half", 300, 328, 520),
    "dense_bf16": dense_layer("dense_bf16", "__nv_bfloat16", 150, 301, 77),
    "update_fp32": update("update_fp32", "float", 131),
    "update_fp64": update("update_fp64"),
    "mix": attention("mix", 80, "slots", "hint 3, tokens, slots, sharpness) HEADS_INSIDE=1"),
    "mix_past": attention("mix_past", 64, more="hint CAUSAL=1 HEADS_INSIDE=1 OWN_SCALE=1"),
    "conv": convolution("conv", 3, more="vary count=1..9"),
    "pooled": convolution("pooled", 19, pool=3),
}
STREAMING = {
    "rms_fp16": (op.root_mean_square, "__half", "shape tokens=301 dim=1000"),
    "rms_fp32": (op.root_mean_square, "float", "shape tokens=33 dim=50000"),
    "odds_bf16": (op.likelihoods, "__nv_bfloat16", "shape n=33 words=50257"),
    "losses": (op.surprise, "float", "shape n=301 words=4099"),
    "mean_loss": (op.surprise, "__half", "shape n=33 words=20000", "long", 1),
    "gelu_fp32": (op.neurons, "float", 2),
    "gated_bf16": (op.neurons, "__nv_bfloat16", 4, True),
    "turn_fp32": (op.planar, "float", "shape n=3 pixels=1001 bands=77"),
    "turn_fp16": (op.planar, "__half", "shape n=3 pixels=1000 bands=76"),
    "row_max": (op.statistic, "float", 2, "shape years=3 days=100001"),
    "column_mean": (op.statistic, "__half", 1, "shape years=2 days=999 sites=328", "float"),
    "project": (op.projection, "__nv_bfloat16", "shape outs=999 ins=1000"),
    "project_back": (op.projection, "float", "shape outs=301 ins=4099", True),
    "closing": (op.balances, "float", "shape n=3 days=100004"),
    "opening": (op.balances, "int", "shape n=301 days=4099", True),
    "max_pool": (op.shrink, "float", 0, 3, 2, 1),
    "inside_pool": (op.shrink, "__half", 2, 3, 2, 1, 5),
    "conv_fp32": (op.echoes, "float", (29, 52), (3, 4), (45, 70, 1), (2, 1, 1)),
    "conv_back": (op.echoes, "float", (7, 9, 21), (3, 3, 3), (20, 11, 2), (2, 1, 1), True),
}
GPU_KERNELS |= {name: write(name, *options) for name, (write, *options) in STREAMING.items()}


@pytest.fixture(scope="module")
def vet(program, tmp_path_factory):
    """The driver, and a cache in which the judge's harness is compiled only once."""
    return program.parent.parent / "drivers" / "vet", tmp_path_factory.mktemp("cache")


def kernel_of(draft):
    return draft.name.partition(".")[0]


def recipe_of(draft):
    return draft.name.partition(".")[2]


def names(pattern):
    return {path.name for path in RECIPES.glob(pattern)}


def judge(project, files, *options):
    assert files
    for kernel in sorted({kernel_of(file) for file in files}):
        own = [file for file in files if kernel_of(file) == kernel]
        candidates = project.run("try", kernel, *own, "--json", *options).json()["candidates"]
        assert [candidate["passed"] for candidate in candidates] == [True] * len(own)


def test_cpu_recipes_pass_the_judge(project, drafts):
    files, _ = drafts(CPU_KERNELS, "x86-64")
    assert {recipe_of(file) for file in files} == names("*.c")
    judge(project, files)


@pytest.mark.parametrize("arch", ["x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4", "aarch64"])
def test_cpu_recipes_compile_without_warnings(project, drafts, arch):
    machine = "aarch64" if arch == "aarch64" else "x86_64"
    compiler = shutil.which(f"{machine}-linux-gnu-gcc") or pytest.skip(f"no gcc for {machine}")
    files, flags = drafts(CPU_KERNELS, arch)
    assert {recipe_of(file) for file in files} == names("*.c")
    project.shell(compiler, *flags, *STRICT, "-fsyntax-only", *files)


def as_winner(project, arch, draft):
    """The file that is emitted if the draft wins."""
    plant(project, arch, kernel_of(draft), draft.read_text())
    project.run("--arch", arch, "--miss", "reference")
    return project.out / f"{kernel_of(draft)}.{arch}{draft.suffix}"


@pytest.mark.heavy
@pytest.mark.skipif(platform.machine() != "x86_64", reason="the flags are for x86-64")
def test_cpu_winners_compile_under_other_flags(project, drafts):
    files, _ = drafts(CPU_KERNELS, "x86-64-v3")
    for draft in {recipe_of(file): file for file in files}.values():
        source = as_winner(project, "x86-64-v3", draft)
        for command in ("gcc -std=c11 -O2 -fopenmp", "clang -march=x86-64-v4 -O1", "gcc -std=c99"):
            project.shell(*command.split(), *STRICT, "-c", source)


def claims(recipe):
    """The oldest architecture that the recipe claims, and those of the usual ones that it does."""
    oldest, later = re.search(r"arch +sm_(\d+)(\+?)", (RECIPES / recipe).read_text()).groups()
    others = [level for level in (80, 90, 120) if later and level > int(oldest)]
    return [f"sm_{level}" for level in (oldest, *others)]


def test_every_gpu_recipe_fits_a_kernel(drafts):
    files, _ = drafts(GPU_KERNELS, "sm_90")
    assert {recipe_of(file) for file in files} == names("*.cu")


@pytest.mark.architectures
@pytest.mark.parametrize("recipe", sorted(names("*.cu")))
def test_gpu_recipe_compiles_where_it_claims_to(project, drafts, nvcc, recipe):
    """nvcc is slow, so kernels and architectures are paired off until each has had a turn."""
    by_arch = {}
    for arch in claims(recipe):
        files, flags = drafts(GPU_KERNELS, arch)
        by_arch[arch] = [file for file in files if recipe_of(file) == recipe], flags
    assert by_arch[claims(recipe)[0]][0]

    # A recipe that needs much shared memory fits no kernel on the small cards.
    choices = [(own, flags) for own, flags in by_arch.values() if own]
    for turn in range(max(len(choices), len(choices[0][0]))):
        own, flags = choices[turn % len(choices)]
        project.shell(nvcc, *flags, "-Werror=all-warnings", "-c", own[turn % len(own)])


@pytest.mark.architectures
@pytest.mark.parametrize("recipe", sorted(names("*.cu")))
def test_gpu_recipe_uses_nothing_that_the_judge_forbids(project, drafts, nvcc, vet, recipe):
    files, _ = drafts(GPU_KERNELS, "sm_90")
    draft = next(file for file in files if recipe_of(file) == recipe)
    project.shell(*vet, "sm_90", kernel_of(draft), draft)


@pytest.mark.architectures
@pytest.mark.parametrize("recipe", sorted(names("*.cu")))
def test_gpu_winner_compiles_for_other_architectures(project, drafts, nvcc, recipe):
    files, _ = drafts(GPU_KERNELS, "sm_90")
    source = as_winner(project, "sm_90", next(f for f in files if recipe_of(f) == recipe))
    targets = [f"-gencode=arch=compute_{level},code=sm_{level}" for level in (75, 90)]
    strict = ["-Werror=all-warnings", "-Xcompiler=" + ",".join(STRICT)]
    project.shell(nvcc, *targets, *strict, "-c", source)


@pytest.mark.gpu
@pytest.mark.parametrize("kernel", GPU_KERNELS)
def test_gpu_recipes_pass_the_judge(project, drafts, kernel):
    project.configure(arch="native")
    project.write("soft.c", softmax("soft", 1, 2))
    arch = project.kernels("status")["soft"]["arch"]
    files, _ = drafts({kernel: GPU_KERNELS[kernel]}, arch)
    judge(project, [file for file in files if kernel_of(file) == kernel])
