"""examples/bench/problems.py, rehearsed on the CPU."""

import math
import sys

import pytest
from model_server import answer_batch
from prefix_sum import code, idea, subject
from project import REPOSITORY

pytestmark = pytest.mark.heavy

BENCH = REPOSITORY / "examples/bench"

# A Python loop, so that a recipe wins by far more than any noise.
SLOW = """
    import torch

    class Model(torch.nn.Module):
        def forward(self, x):
            return torch.stack([row.softmax(0) for row in x])

    def get_inputs():
        return [torch.rand(500, 16)]
"""

SOFTMAX = """\
#include <math.h>

int kf_problem_2_slow_cpu(const float *x, float *out)
{
    for (int row = 0; row < 500 * 16; row += 16) {
        double most = -INFINITY, sum = 0;
        for (int i = row; i < row + 16; i++)
            most = fmax(most, x[i]);
        for (int i = row; i < row + 16; i++)
            sum += exp(x[i] - most);
        for (int i = row; i < row + 16; i++)
            out[i] = exp(x[i] - most) / sum;
    }
    return 0;
}
"""


def test_the_first_and_every_third_are_taken_in_the_order_of_their_numbers(project):
    for number in range(1, 12):
        project.write(f"problems/{number}_p.py", "")
    listed = project.shell(sys.executable, BENCH / "problems.py", "--list", "kforge", "problems")
    assert listed.out.split() == ["1_p.py", "4_p.py", "7_p.py", "10_p.py"]


def test_problems_can_be_named_by_number(project):
    for number in range(1, 12):
        project.write(f"problems/{number}_p.py", "")
    script = [sys.executable, BENCH / "problems.py", "--list", "--only"]
    assert project.shell(*script, "11,2", "kforge", "problems").out.split() == ["2_p.py", "11_p.py"]
    assert "no problem 12" in project.shell(*script, "2,12", "kforge", "problems", status=2).err


def test_nothing_is_timed_until_a_batch_is_answered(project, pytorch):
    project.write("problems/2_slow.py", SLOW)
    tray = project.root / "tray"
    command = [pytorch, BENCH / "problems.py", "--backend", "eager", project.program, "problems"]
    command += ["--arch=cpu", f"--model=batch:{tray}", "--recipes=off", "--rewrites=off"]
    command += ["--rounds=1", "--ideas=1", "--variants=1"]

    def script(request):
        return idea("Take each row in turn.") if subject(request) == "ideas" else code(SOFTMAX)

    for expected in ("ideas", "code"):
        assert project.shell(*command, status=75).out == "waiting: 2_slow\n"
        assert list(map(subject, answer_batch(tray, script))) == [expected]
    assert "| 2_slow | winner |" in project.shell(*command).out


def test_a_failure_gets_its_row_and_a_winner_is_timed(project, pytorch):
    project.write("problems/1_empty.py", "")
    project.write("problems/2_slow.py", SLOW)
    options = ("--every", 1, "--jobs", 2, "--backend", "eager", project.program, "problems")
    search = ("--arch", "cpu", "--rounds", 1, "--sweep", 0)
    lines = project.shell(pytorch, BENCH / "problems.py", *options, *search).out.splitlines()
    failed, won = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:4])
    assert "has no class Model" in failed[1]
    assert won[:2] == ["2_slow", "winner"] and all(won)
    assert "Problems: 2. Faster than eager: 1 (50%)." in lines[-1]
    assert lines[-1].endswith("Wrong winners: 0. Failed: 1.")


def test_a_call_that_falls_back_is_not_timed_as_a_winner(project, pytorch):
    program = """if True:
        from problem_timing import takes_winner, torch
        class Routed(torch.nn.ReLU):
            def forward(self, x):
                return x.clamp(min=0) if len(x) == 2 else super().forward(x)
        print(*(takes_winner(Routed(), [torch.ones(n)]) for n in (2, 3)))"""
    assert (
        project.shell(pytorch, "-c", program, env={"PYTHONPATH": str(BENCH)}).out == "True False\n"
    )


@pytest.mark.parametrize(("error", "wrong"), [(9e-6, False), (3e-5, True), (math.nan, True)])
def test_a_wrong_winner_is_no_win(monkeypatch, error, wrong):
    monkeypatch.syspath_prepend(BENCH)
    from problem_table import Row

    row = Row("p", "tuned")
    row.take({"machine": "", "limit": 1e-5, "sides": {"ours": (1, error), "eager": (2, 1e-7)}})
    assert ("WRONG" in row.text(), row.beats("eager")) == (wrong, not wrong)
