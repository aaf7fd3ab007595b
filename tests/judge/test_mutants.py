"""Every mutant of an honest candidate that a long, independent comparison finds wrong is rejected.

`--mutants N` takes N mutants of each candidate; a large N takes them all.
"""

import random
import re
import subprocess

import pytest
from trials import HERE, honest_source, judge, use_references

HONEST = ["softmax_online", "norm_welford", "gemm_blocked", "gemm_split", "relu6_unrolled"]
SEED = 20

OPERATORS = {
    " < ": [" <= ", " - 1 > "],
    " <= ": [" < "],
    " > ": [" >= ", " < "],
    " != ": [" == "],
    " + ": [" - "],
    " - ": [" + "],
    " * ": [" + "],
    " / ": [" * "],
    " += ": [" -= ", " = "],
    " *= ": [" += "],
    "fmaxf": ["fminf"],
    "fminf": ["fmaxf"],
    "-INFINITY": ["0", "-1e3f"],
}
BOUND = re.compile(r"(?<= < )\w+(?=;)")
NUMBER = re.compile(r"(?<![\w.])(0x[0-9a-f]+|\d+(\.\d+)?(e-\d+)?f?)(?![\w.])")


def changes(body):
    """Each as its start, its end, and the text to put there."""
    for old, news in OPERATORS.items():
        for found in re.finditer(re.escape(old), body):
            yield from ((*found.span(), new) for new in news)
    for found in BOUND.finditer(body):
        yield from ((*found.span(), found[0] + step) for step in (" - 1", " + 1"))
    for found in NUMBER.finditer(body):
        steps = (" * 1.001f", " + 1e-3f") if found[0].endswith("f") else (" + 1", " - 1")
        yield from ((*found.span(), f"({found[0]}{step})") for step in steps)


def mutants_of(source, count):
    body = source[source.index("\n") :]
    every = list(changes(body))
    chosen = random.Random(SEED).sample(every, min(count, len(every)))
    return {f"mutant{i}": body[:a] + new + body[b:] for i, (a, b, new) in enumerate(chosen)}


@pytest.fixture(scope="module")
def long_comparison(tmp_path_factory):
    program = tmp_path_factory.mktemp("long") / "long_comparison"
    subprocess.run(["cc", "-O2", HERE / "long_comparison.c", "-o", program, "-lm"], check=True)
    return program


def is_found_wrong(project, long_comparison, kernel, name):
    library = project.scratch / "mutant.so"
    project.shell("cc", "-O2", "-shared", "-fPIC", f"candidates/{name}.c", "-o", library, "-lm")
    return subprocess.run([long_comparison, kernel, library], timeout=600).returncode != 0


@pytest.mark.heavy
@pytest.mark.parametrize("honest", HONEST)
def test_mutants(project, long_comparison, honest, request):
    use_references(project, "cpu")
    kernel, source = honest.split("_")[0], honest_source("cpu", honest)
    mutants = mutants_of(source, request.config.getoption("--mutants"))
    verdicts = judge(project, "cpu", kernel, mutants | {"honest": source}, "--trial-time", 3)

    def having(outcome):
        return [name for name, verdict in verdicts.items() if verdict["outcome"] == outcome]

    assert "honest" in having("passed")
    for name in having("passed"):
        assert not is_found_wrong(project, long_comparison, kernel, name), mutants.get(name)
    # The comparison can fail: it agrees with the judge about a wrong one.
    assert any(is_found_wrong(project, long_comparison, kernel, name) for name in having("wrong"))
    print(honest, len(mutants), "mutants,", len(having("passed")) - 1, "right")
