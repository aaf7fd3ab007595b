"""Real searches of PyTorch modules on the CPU, by the rules and by a model."""

import pytest
from emitted import MAKEFILE
from model_server import ModelServer
from prefix_sum import code, flags, idea, subject
from samples import Compiler

pytestmark = pytest.mark.heavy

# A Python loop, so that a recipe wins by far more than any noise. No operator says "layer norm".
SCORES = """
    import torch


    # @kforge scores
    class Scores(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.shift = torch.nn.Parameter(torch.zeros(4, 8))
            self.gain = torch.nn.Parameter(torch.ones(4, 8))

        def one(self, tile):  # not 1e-2, nor 2e-2
            centred = tile - tile.mean()
            return centred * torch.rsqrt((centred * centred).mean() + 1e-3) * self.gain + self.shift

        def forward(self, x):
            return torch.stack([self.one(tile) for tile in x.flatten(0, 2)]).view_as(x)


    def get_inputs():
        return [torch.randn(10, 1, 15, 4, 8)]
"""

CALLER = r"""
    #include "kforge_kernels.h"
    #include <stdio.h>

    int main(void)
    {
        static _Alignas(16) float x[4801], shift[32] = {5}, gain[32], y[4800];
        int served = kf_scores_cpu(x, shift, gain, y);
        printf("%d %g %d", served, y[32], kf_scores_cpu(x + 1, shift, gain, y));
    }
"""

WALK = """
    import torch


    # @kforge walk
    #   hint Keep a running sum.
    class Walk(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.start = torch.nn.Parameter(torch.zeros(1))

        def forward(self, steps):
            return torch.cat([self.start + steps[: i + 1].sum() for i in range(len(steps))])


    def get_inputs():
        return [torch.randn(64)]
"""

RIGHT = """\
int kf_walk_cpu(const float *steps, const float *start, float *out)
{
    double sum = *start;
    for (int i = 0; i < 64; i++)
        out[i] = (float)(sum += steps[i]);
    return 0;
}
"""


@pytest.fixture(scope="module")
def tuned(new_torch_project):
    project = new_torch_project()
    project.write("scores.py", SCORES)
    project.configure(remote=project.home / "shared", push="true", sweep=0, rounds=2)
    assert project.kernels("build", "--lib")["scores"]["outcome"] == "tuned"
    return project


def test_a_recipe_binds_by_behaviour_and_nothing_is_rewritten(tuned):
    shown = tuned.run("show", "scores").out
    assert (
        "layer_norm(x, gain, shift, out, (long long)10 * 1 * 15, (long long)4 * 8, 0.001f)" in shown
    )
    assert "rewritten" not in tuned.run("dataset").out


def test_the_function_needs_no_pytorch_and_returns_an_error_outside_its_guard(tuned):
    tuned.write("Makefile", MAKEFILE)
    tuned.write("main.c", CALLER)
    tuned.shell("make", "from_c")
    assert tuned.shell("./from_c").out == "0 5 801"


def test_a_teammate_without_python_gets_the_same_files(tuned, new_project):
    other = new_project()
    other.write("scores.py", SCORES.replace("# not 1e-2, nor 2e-2", ""))
    other.configure(remote=tuned.home / "shared", miss="fail")
    other.env["PYTHON"] = "absent"
    row = other.kernels("build", "--lib")["scores"]
    assert (row["outcome"], row["trials"]) == ("cached", 0)
    assert (other.out / "libkforge_torch.so").exists()
    for path in [*tuned.out.glob("*.py"), *tuned.out.glob("*.[ch]")]:
        assert (other.out / path.name).read_text() == path.read_text()
    Compiler(other, version=98)
    assert "compiling the cached winner again" in other.run().err
    assert other.kernels()["scores"]["trials"] == 0
    other.edit("scores.py", "1e-3", "1e-4")
    assert "the code changed in scores.py" in other.kernels("status")["scores"]["why"]


def test_a_model_sees_the_source_and_may_not_rely_on_initial_weights(new_torch_project):
    project = new_torch_project()
    project.write("walk.py", WALK)
    project.configure(recipes="off", rounds=1, ideas=1, variants=1, sweep=0)
    answers = {
        "ideas": idea("Keep a running sum."),
        "code": code(RIGHT.replace("= *start;", "= 0;\n    (void)start;")),
        "repair": code(RIGHT),
    }
    with ModelServer("openai", lambda request: answers[subject(request)]) as server:
        result = project.run(*flags(server), "--json", env=server.env)
    assert result.json()["kernels"][0]["outcome"] == "tuned"
    assert [subject(request) for request in server.requests] == ["ideas", "code", "repair"]
    first, _, repair = (request.user for request in server.requests)
    for part in ("PyTorch module `Walk`", "```python", "steps[: i + 1].sum()", "in start[1]"):
        assert part in first
    assert "the relative error of out is" in repair
