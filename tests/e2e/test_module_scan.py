"""PyTorch modules, as far as they need no PyTorch: keys, annotations and `init --torch`."""

import sys

import pytest

NET = """
    import torch
    from parts import squash


    # @kforge net
    #   hint Rows are short.
    class Net(torch.nn.Module):
        def forward(self, x):
            if x.dim() > 1:
                x = x * 2
            return squash(x, "# a")


    def get_inputs():
        return [torch.randn(4, 8)]
"""
PROBLEM = "import torch\n\n@decorated\nclass Model(torch.nn.Module):\n    pass\n"


@pytest.fixture
def net(project):
    project.write("net.py", NET)
    project.write("parts/__init__.py", "from .curves import squash\n")
    project.write("parts/curves.py", "def squash(x, _):\n    return x.tanh()\n")
    project.write("parts/unused.py", "LIMIT = 1\n")
    project.env["PYTHON"] = "no-such-python"
    return project


def key(project):
    return project.kernels("status")["net"]["key"]


def test_the_key_ignores_comments_layout_hints_and_what_is_not_imported(net):
    before = key(net)
    net.edit("net.py", "x = x * 2\n", "x = x*2  # it's doubled\n\n# really\n")
    net.edit("net.py", "randn(4, 8)", "randn(4,\n 8)")
    net.edit("net.py", "Rows are short.", "Use vectors.")
    net.edit("parts/curves.py", "    return", "\treturn")
    net.edit("parts/unused.py", "1", "2")
    path = net.root / "net.py"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert key(net) == before


def test_the_key_covers_code_blocks_strings_imports_and_the_annotation(net):
    keys = {key(net)}
    edits = [
        ("net.py", "(4, 8)", "(4, 9)"),
        ("net.py", "return squash", "    return squash"),
        ("net.py", "# a", "# b"),
        ("parts/curves.py", "tanh", "sin"),
        ("net.py", "#   hint", "#   precision tf32\n#   hint"),
        ("net.py", "#   hint", "#   in x[4][9] range 0..1\n#   hint"),
    ]
    for edit in edits:
        net.edit(*edit)
        keys.add(key(net))
    assert len(keys) == 1 + len(edits)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("hint Rows are short.", "shape n=4", "net.py:6:5: error: a module takes no 'shape' line"),
        ("hint Rows are short.", "in x[4][8]", "net.py:6:8: error: on a module, an 'in' line only"),
        ("class Net(torch.nn.Module)", "def net()", "net.py:5:3: error: in Python, an annotation"),
    ],
)
def test_a_wrong_annotation_is_pointed_at(net, old, new, complaint):
    net.edit("net.py", old, new)
    assert net.run("status", status=2).err.startswith(complaint)


def test_strings_and_virtual_environments_hold_no_annotations(net):
    net.write("notes.py", 'TEXT = """\n# @kforge quoted\nclass A: pass\n"""\n')
    net.write("venv/pyvenv.cfg", "")
    net.write("venv/lib/other.py", "# @kforge other\nclass A: pass\n")
    assert list(net.kernels("status")) == ["net"]


def test_a_miss_without_python_says_what_to_install(net):
    err = net.run(status=1).err
    assert "net.py:5:3: error: this module needs PyTorch, and there is no program" in err
    assert "nothing is cached for net" in net.run("--miss", "fail", status=3).err


def test_a_miss_without_pytorch_says_what_to_install(net):
    net.write("hidden/torch.py", "raise ImportError('it is hidden')")
    env = {"PYTHON": sys.executable, "PYTHONPATH": str(net.root / "hidden")}
    err = net.run(status=1, env=env).err
    assert "net.py:5:3: error: this module needs PyTorch" in err
    assert "(it is hidden); install PyTorch, or set PYTHON" in err
    checks = net.run("doctor", "--json", env=env).json()["checks"]
    assert [at["health"] for at in checks if at["topic"] == "PyTorch"] == ["limited"]


def test_init_annotates_a_problem_once_and_changes_no_other_byte(project):
    path = project.root / "23_Soft max.py"
    path.write_bytes(PROBLEM.replace("\n", "\r\n").encode())
    assert "would annotate" in project.run("init", "-n", "--torch", path.name).err
    assert b"@kforge" not in path.read_bytes()
    project.run("init", "--torch", path.name)
    assert "already annotated" in project.run("init", "--torch", path.name).err
    want = PROBLEM.replace("@dec", "# @kforge problem_23_soft_max\n@dec")
    assert path.read_bytes() == want.replace("\n", "\r\n").encode()
    assert list(project.kernels("status")) == ["problem_23_soft_max"]


def test_init_copies_a_file_from_outside_and_overwrites_nothing(project):
    outside = project.home / "gelu.py"
    outside.write_text(PROBLEM)
    project.run("init", "--torch", outside)
    assert outside.read_text() == PROBLEM
    assert list(project.kernels("status")) == ["gelu"]
    project.edit("gelu.py", "pass", "mine = 1")
    assert "is another file" in project.run("init", "--torch", outside, status=2).err
    assert "mine" in (project.root / "gelu.py").read_text()


def test_init_changes_nothing_if_one_file_is_no_problem(project):
    good = project.write("good.py", PROBLEM)
    project.write("bad.py", "class Other: pass\n")
    err = project.run("init", "--torch", "good.py", "bad.py", status=2).err
    assert "bad.py has no class Model" in err
    assert good.read_text() == PROBLEM
    assert "--torch FILE" in project.run("init", "good.py", status=2).err
