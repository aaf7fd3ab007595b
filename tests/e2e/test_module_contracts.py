"""What PyTorch reads off a module, and the modules that are refused."""

import json
import re
import textwrap

import pytest
from project import REPOSITORY

pytestmark = pytest.mark.heavy

RICH = """
    import torch
    from torch import nn


    # @kforge rich
    #   in float_[2][3] range 0..0.5
    #   tolerance 1e-4
    class Rich(nn.Module):
        def __init__(self, width):
            super().__init__()
            self.table = nn.Embedding(1000, width)
            self.steps = nn.Sequential(nn.BatchNorm1d(width), nn.Dropout())
            self.unused = nn.Linear(2, 2)

        def forward(self, tokens, scale, float, mask):
            rows = self.steps(self.table(tokens)) * scale
            return rows, (float * mask).sum().double()


    def get_init_inputs():
        return [6]


    def get_inputs():
        return [torch.randint(5, 1000, (7,)), 0.5, torch.rand(2, 3), torch.rand(3) > 0.5]
"""

PLAIN = """\
import torch


# @kforge
class Model(torch.nn.Module):
    steps = 0

    def __init__(self):
        super().__init__()
        self.register_buffer("total", torch.zeros(8))
        self.register_buffer("order", torch.arange(4))
        self.calls, self.loose = 0, torch.ones(8)

    def forward(self, x):
        {}


def get_inputs():
    return [torch.randn(4, 8)]
"""

REFUSALS = {
    "return x if x.sum() > 0 else -x": "depend on a tensor's values",
    "return x.relu_()": "forward changes 'x' in place",
    "self.total += x[0]; return -x": "forward changes 'total' in place",
    "self.total = self.total + x[0]; return -x": "forward replaces self.total",
    "self.calls += 1; return x * self.calls": "self.calls is not what was tuned",
    "Model.steps += 1; return -x": "Model.steps is not what was tuned",
    "self.last = x; return -x": "self has other attributes",
    "self._last = x; return -x": "forward assigns to self._last",
    "self.loose = x[0]; return -x": "forward assigns to self.loose",
    "self.total.data = -x[0]; return -x": "forward assigns to total.data",
    "return x * self.loose": "use register_buffer",
    "return x * self.loose.tolist()[0]": "use register_buffer",
    "return x[self.order]": "add the line 'in order[4] range LO..HI'",
    "return x + torch.rand_like(x)": "draws random numbers",
    "return -x, x[1]": "'x' and 'out_1' share memory",
    "return -x, self.total": "'total' and 'out_1' share memory",
    "y = -x; return y, y[-1]": "'out_0' and 'out_1' share memory",
    "return (-x).chunk(2, 1)": "accepted",
    "return {'y': -x}": "must return a tensor",
    "return torch.fft.fft(x)": "'out' is complex64",
    "return x[:0] * 2": "'out' has no elements",
    "return torch.nn.functional.scaled_dot_product_attention(*[x[None, None]] * 3)": "accepted",
}

# One process for all, since PyTorch takes seconds to start.
DESCRIBE_ALL = """
    import json, sys, types
    import kforge_describe

    for text in json.loads(sys.argv[1]):
        source = sys.modules["source"] = types.ModuleType("source")
        source.__file__ = "source.py"
        snapshot = {"class": "Model", "ranges": [], "files": [{"path": "source.py"}]}
        exec(text, vars(source))
        try:
            kforge_describe.describe(source, snapshot)
            print("accepted")
        except kforge_describe.Refusal as refusal:
            print(refusal)
"""


def test_the_contract_is_inputs_then_what_is_read_of_the_state_then_results(new_torch_project):
    project = new_torch_project()
    project.write("rich.py", RICH)
    project.run("--miss", "reference")
    header = (project.out / "kforge_kernels.h").read_text()
    assert re.findall(r"^ \*   ((?:in|out) .*)", header, re.MULTILINE) == [
        "in tokens[7] range 5..999",
        "in float_[2][3] range 0..0.5",
        "in mask[3] range 0..1",
        "in table_weight[1000][6]",
        "in steps_0_weight[6]",
        "in steps_0_bias[6]",
        "in steps_0_running_mean[6]",
        "in steps_0_running_var[6] range 0..100",
        "out out_0[7][6]",
        "out out_1[1]",
    ]
    declared = " ".join(header.split())
    assert "kf_rich_cpu(const long long *tokens, const float *float_, const bool *mask," in declared
    assert "float *out_0, double *out_1);" in declared
    assert "reading" not in project.run("--miss", "reference", env={"PYTHON": "absent"}).err


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [
        ("raise ValueError('no rows')", "the module raises ValueError: no rows"),
        ("return x[x > 0]", "sizes or control flow depend on a tensor's values here"),
    ],
)
def test_an_error_points_into_forward(new_torch_project, statement, complaint):
    project = new_torch_project()
    project.write("src/plain.py", PLAIN.format(statement))
    err = project.run(status=2).err
    assert f"src/plain.py:15:9: error: {complaint}" in err
    assert statement in err
    assert not project.out.exists()


def test_what_a_winner_could_not_do_is_refused(project, pytorch):
    sources = json.dumps([PLAIN.format(statement) for statement in REFUSALS])
    env = {"PYTHONPATH": str(REPOSITORY / "kforge/pytorch/python")}
    said = project.shell(pytorch, "-B", "-c", textwrap.dedent(DESCRIBE_ALL), sources, env=env).out
    for line, complaint in zip(said.splitlines(), REFUSALS.values(), strict=True):
        assert complaint in line
