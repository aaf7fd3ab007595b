"""The drop-in replacement: which calls take the winner, and that all others take the original."""

import json

import pytest
from emitted import plant
from project import REPOSITORY

pytestmark = pytest.mark.heavy

GATE = '''
    """Größe: it's "quoted", \\\\ and holds */ and {braces}."""
    import functools
    import os

    from torch import nn, no_grad, randn

    import outside
    from .sizes import WIDTH

    GAIN = float(os.environ.get("GAIN", 1))
    OPTIONS = {"shift": 0, "home": __file__}
    TOKEN = os.environ.get("TOKEN", "")


    class Style:
        tilt = 0

        @no_grad()
        def lean(self):
            return self.tilt + self.slant


    STYLE = Style()
    STYLE.slant = 0


    def cut_at(slope):
        cut = functools.partial(nn.functional.leaky_relu, negative_slope=slope)
        return functools.update_wrapper(cut, nn.functional.leaky_relu)


    # @kforge gate
    class Gate(nn.Module):
        offset = _lift = 0

        def __init__(self, slope):
            super().__init__()
            self.mix = self.again = nn.Linear(WIDTH, WIDTH, bias=False)
            self.curve = nn.LeakyReLU(slope)
            self.register_buffer("heads", randn(1))
            self.options, self.style = OPTIONS, STYLE
            self.cut = cut_at(1)

        def forward(self, x, scale):
            y = self.curve(self.mix(x) + self.again(x)) * scale + self.offset
            y = y / len(self.heads) + self._lift
            y = outside.bend(y + len(TOKEN)) * GAIN + self.options["shift"] + self.style.lean()
            y = self.cut(y)
            return y, y.sum()


    def get_init_inputs():
        return [0.25]


    def get_inputs():
        return [randn(4, WIDTH), 0.5]
'''

MARKED = """
    int kf_gate_cpu(const float *x, const float *weight, float *out, float *total)
    {
        float all = 0;
        for (int i = 0; i < 16; i++) {
            float sum = 0;
            for (int k = 0; k < 4; k++)
                sum += x[i / 4 * 4 + k] * weight[i % 4 * 4 + k];
            sum *= sum < 0 ? 0.25f : 1;
            all += sum;
            out[i] = sum + 100;
        }
        *total = all + 100;
        return 0;
    }
"""

SERVED = {
    "plain",
    "changed weights",
    "copied",
    "pickled",
    "compiled",
    "operator",
    "equal partial",
}


@pytest.fixture(scope="module")
def built(new_torch_project):
    project = new_torch_project()
    latin = "# coding: latin-1\r\nWORD = 'Größe, 100%25'\r\n".encode("latin-1")
    project.write("nets/__init__.py", "").write_bytes(latin)
    project.write("nets/sizes.py", "WIDTH = 4\n")
    project.write("nets/gate.py", GATE)
    project.configure(namespace="shop")
    project.write("src/outside.py", "def bend(x):\n    return +x\n")
    project.env["PYTHONPATH"] = f"{project.root}:{project.root / 'src'}:{project.out}"
    plant(project, "cpu", "gate", MARKED)
    project.run("--lib")
    return project


def test_only_the_call_that_was_tuned_takes_the_winner(built, pytorch):
    program = REPOSITORY / "tests/torch_programs/uses_of_dropin.py"
    result = built.shell(pytorch, program, env={"KFORGE_TRACE": "1"})
    answers = json.loads(result.out)
    assert answers.keys() > SERVED
    assert answers == {use: "winner" if use in SERVED else "original" for use in answers}
    assert "kforge: shop_gate: original: gradients are needed\n" in result.err
    assert "x is not aligned to 16 bytes" in result.err


def test_functions_with_other_keyword_defaults_are_other_settings(built, pytorch):
    made = "a, b, c = [lambda *, by=n: by for n in (1, 1, 2)]"
    use = f"from kforge_module import is_same; {made}; print(is_same(a, b), is_same(a, c))"
    assert built.shell(pytorch, "-c", use).out == "True False\n"


def test_a_stale_drop_in_warns_and_is_the_original(built, pytorch):
    built.edit("nets/sizes.py", "4", "2 + 2")
    use = "import kf_shop_gate as k; print(k.Gate.forward is k.Gate.__base__.forward)"
    result = built.shell(pytorch, "-c", use)
    assert "sizes.py has changed, so shop_gate is not tuned; run kforge" in result.err
    assert result.out == "True\n"
    built.edit("nets/sizes.py", "2 + 2", "4")


def test_a_drop_in_is_the_original_if_what_the_key_does_not_cover_has_changed(built, pytorch):
    use = "import kf_shop_gate as k; print(k.Gate.forward is k.Gate.__base__.forward)"
    result = built.shell(pytorch, "-c", use, env={"GAIN": "3"})
    assert "shop_gate is not tuned: gate.GAIN is 3.0, and was 1.0" in result.err
    assert result.out == "True\n"
    built.edit("src/outside.py", "+x", "x * 2")
    result = built.shell(pytorch, "-c", use)
    built.edit("src/outside.py", "x * 2", "+x")
    assert "shop_gate is not tuned: gate.outside is outside.py #" in result.err
    assert result.out == "True\n"


def test_a_long_string_among_the_values_is_not_spelled_out(built, pytorch):
    err = built.shell(pytorch, "-c", "import kf_shop_gate", env={"TOKEN": "s" * 17}).err
    assert "gate.TOKEN is #" in err
    assert "s" * 17 not in err


def test_the_judge_does_not_take_other_values_than_the_contract_has(built):
    result = built.run("verify", env={"GAIN": "3"}, status=1)
    assert "gate.GAIN is 3.0, and was 1.0" in result.err


def test_the_library_is_linked_once_and_goes_with_its_sources(built):
    library = built.out / "libkforge_torch.so"
    before = library.stat().st_mtime_ns
    built.run("--lib", "-v")
    assert library.stat().st_mtime_ns == before
    built.run("--namespace", "other")
    assert not library.exists()
    built.run("--lib")
    assert library.exists()
