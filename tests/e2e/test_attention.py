"""Attention is recognised by what it computes."""

import pytest
from operations import attention

pytestmark = pytest.mark.gpu


def search(project, reference):
    project.configure(arch="native", rewrites="off", finalists=1)
    project.write("mix.cu", reference)
    return project.kernels("--rounds", 2, "--sweep", 0)["mix"]


def test_a_reference_in_another_style_is_replaced(project):
    assert search(project, attention("mix", 64))["outcome"] == "tuned"
    (winner,) = project.out.glob("mix.sm_*.cu")
    call = "attention(asked, labels, facts, mixed, n, 3, tokens, slots, sharpness, stream)"
    assert call in winner.read_text()


def test_a_mask_that_is_off_by_one_keeps_its_reference(project):
    row = search(project, attention("mix", 64, seen="token + 2"))
    assert row["outcome"] == "unbeaten"
    assert row["trials"] > 0
