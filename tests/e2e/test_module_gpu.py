"""The convolution, ReLU and max pool of examples/torch: compiled anywhere, and run on a GPU."""

import json

import pytest
from emitted import plant
from project import REPOSITORY

STEM = (REPOSITORY / "examples/torch/layers/stem.py").read_text()

WITHOUT_GPU = """
import torch, kf_stem
model, images = kf_stem.Stem(3, 96).eval(), torch.randn(100, 3, 224, 224)
with torch.no_grad():
    want = model.pool(model.conv(images).relu())
    print(kf_stem._FACTS["devices"], torch.equal(model(images), want))
"""


@pytest.mark.heavy
def test_a_cuda_winner_is_linked_and_the_cpu_falls_back(new_torch_project, pytorch, nvcc):
    project = new_torch_project()
    project.write(
        "stem.py", STEM.replace("tf32", "tf32\n#   hint 4, 2, 3, 2, 27, 27)) HAS_BIAS=1 RELU")
    )
    project.configure(arch="sm_90")
    project.shell(project.program.parent.parent / "drivers/drafts", "sm_90", project.scratch)
    plant(project, "sm_90", "stem", (project.scratch / "stem.conv_packed.cu").read_text())
    assert project.kernels("build", "--lib")["stem"]["outcome"] == "cached"
    env = {"PYTHONPATH": str(project.out), "KFORGE_TRACE": "1"}
    result = project.shell(pytorch, "-c", WITHOUT_GPU, env=env)
    assert result.out == "['cuda'] True\n"
    assert "original: this device has no winner" in result.err


@pytest.fixture(scope="module")
def report(new_torch_project, pytorch, nvcc):
    project = new_torch_project()
    if project.shell(pytorch, "-c", "import torch; print(torch.version.cuda)").out == "None\n":
        pytest.skip("this PyTorch was built without CUDA")
    project.write("stem.py", STEM)
    project.configure(arch="native")
    assert project.kernels("build", "--lib")["stem"]["outcome"] == "tuned"
    env = {"PYTHONPATH": f"{project.root}:{project.out}:{REPOSITORY}/examples/bench"}
    program = REPOSITORY / "tests/torch_programs/stem_on_gpu.py"
    return json.loads(project.shell(pytorch, program, env=env).out.splitlines()[-1])


@pytest.mark.gpu
def test_the_drop_in_matches_the_original_however_it_is_called(report):
    assert all(error < 2e-3 for error in report["errors"].values()), report["errors"]


@pytest.mark.gpu
def test_only_the_tuned_size_and_layout_take_the_winner(report):
    assert report["served"] == [True, False, False]
