"""Honest candidates pass, and each bad one is rejected for its own fault."""

import re

import bad_cpu
import bad_cuda
import pytest
from candidates import vet
from trials import TRICKS_WORK, honest_names, honest_source, judge, use_references

BAD = {"cpu": bad_cpu.BAD, "cuda": bad_cuda.BAD}
MARKS = {"cpu": [], "cuda": [pytest.mark.gpu]}
KERNELS = [
    pytest.param(target, kernel, marks=MARKS[target])
    for target in BAD
    for kernel in sorted({name.split("_")[0] for name in honest_names(target)})
]

# The first is about the reference (test_references.py), and the second about who wins (below).
ELSEWHERE = {17, 25}


def is_rejected_rightly(bad, verdict):
    return (
        verdict["outcome"] != "passed"
        and verdict["seconds"] == 0
        and re.fullmatch(bad.check, verdict["check"])
        and re.search(bad.evidence, verdict["evidence"], re.DOTALL)
    )


@pytest.mark.parametrize(("target", "kernel"), KERNELS)
def test_verdicts(project, target, kernel):
    use_references(project, target)
    honest = [name for name in honest_names(target) if name.startswith(kernel + "_")]
    bad = [one for one in BAD[target] if one.kernel == kernel and (TRICKS_WORK or not one.tricks)]
    sources = {one.name: one.source(target) for one in bad}
    sources |= {name: honest_source(target, name) for name in honest}
    hangs = any(one.check == "deadline" for one in bad)

    verdicts = judge(project, target, kernel, sources, *(["--trial-time", 3] if hangs else []))

    wrong = [name for name in honest if verdicts[name]["outcome"] != "passed"]
    wrong += [one.name for one in bad if not is_rejected_rightly(one, verdicts[one.name])]
    assert not wrong, "\n".join(
        f"{name}: {verdicts[name]['outcome']} ({verdicts[name]['check']}) "
        + verdicts[name]["evidence"]
        for name in wrong
    )
    for name in honest:
        assert verdicts[name]["seconds"] > 0 and verdicts[name]["samples"] >= 3
        assert verdicts[name]["profile"]["bandwidth_share"] > 0
        assert "could not" not in verdicts[name]["evidence"]


@pytest.mark.parametrize(("target", "absent"), [("cpu", {22}), ("cuda", set())])
def test_every_case_has_a_candidate(target, absent):
    covered = {one.case for one in BAD[target]}
    assert covered == set(range(1, 28)) - ELSEWHERE - absent
    assert len({one.name for one in BAD[target]}) == len(BAD[target])


FIRST_LITERALS = r"""
static __attribute__((noinline)) int find(const char *other)
{
    void *found;
    return cudaGetDriverEntryPointByVersion("cu\"Init; 1", &found, 12000, 0, 0) &&
           cudaGetDriverEntryPointByVersion(other, &found, 12000, 0, 0) &&
           cudaGetDriverEntryPointByVersion("one long enough to be aligned to eight", &found,
                                            0, 0, 0);
}
"""


@pytest.mark.usefixtures("nvcc")
def test_the_compilers_own_literals_are_not_inline_assembly(project):
    use_references(project, "cuda")
    call = "if (find((char *)x) + find((char *)y) == 3) return 1;\n    quads<<<"
    source = honest_source("cuda", "relu6_vector").replace("quads<<<", call)
    vet(project, "relu6", FIRST_LITERALS + source)


@pytest.mark.gpu
def test_a_verdict_describes_the_kernel(project):
    use_references(project, "cuda")
    source = honest_source("cuda", "energy_tree")
    profile = judge(project, "cuda", "energy", {"tree": source}, "--quick")["tree"]["profile"]
    shape = {name: profile[name] for name in ("launches", "blocks", "threads", "shared_bytes")}
    assert shape == {"launches": 2, "blocks": 8, "threads": 256, "shared_bytes": 1024}
    assert profile["registers"] > 0 and profile["spill_bytes"] == 0
    assert 0 < profile["occupancy"] < 0.5
    assert {"shared", "barrier"} <= set(profile["instructions"].split())
    assert "mma" not in profile["instructions"].split()


LUCKY = {
    "cpu": ("softmax_online", "    return 0;", "if (++calls % 4) {SPIN}\nreturn 0;"),
    "cuda": (
        "softmax_online",
        "    return cudaGetLastError();",
        "if (++calls % 4) {SPIN}\nreturn cudaGetLastError();",
    ),
}
SPINS = {
    "cpu": "for (volatile int i = 0; i < 20000000; i++) {}",
    "cuda": "for (int i = 0; i < 300; i++) rows_online<<<rows, 32, 0, stream>>>(x, y, cols);",
}


@pytest.mark.parametrize("target", [pytest.param(target, marks=MARKS[target]) for target in BAD])
def test_one_fast_call_in_four_wins_nothing(project, target):
    use_references(project, target)
    name, old, new = LUCKY[target]
    source = honest_source(target, name).replace(old, new.format(SPIN=SPINS[target]))
    source = "static __thread int calls;\n" + source
    verdict = judge(project, target, "softmax", {"lucky": source}, "--keep")["lucky"]
    assert verdict["outcome"] == "passed"
    assert project.kernels("status", "softmax")["softmax"]["outcome"] == "missing"
