"""Slips that show only on particular inputs are found, and honest kernels pass those inputs."""

import re

import pytest
from trials import judge

EACH = "for (int i = 0; i < n; i++)"
SIGNED_VALUES = """
static void signed_values(float *x, float *sum, int n, unsigned seed)
{
    for (int i = 0; i < n; i++)
        x[i] = (int)(seed = seed * 1664525 + 1013904223) * 0x1p-30f;
}
"""


def verdicts_on(project, lines, parameters, reference, top="", **bodies):
    annotation = "".join(f"//   {line}\n" for line in lines)
    project.write("k.c", f"{top}// @kforge k\n{annotation}void k({parameters}) {{ {reference} }}\n")
    sources = {
        name: f"int kf_k_cpu({parameters}) {{ {body} return 0; }}" for name, body in bodies.items()
    }
    return judge(project, "cpu", "k", sources)


def assert_wrong(verdict, evidence):
    assert verdict["outcome"] == "wrong" and re.search(evidence, verdict["evidence"]), verdict


def test_free_scalars_are_tried_at_zero_and_with_other_sizes(project):
    update = EACH + " for (int s = 0; %s; s++) y[i] = %s * y[i] + 1;"
    verdicts = verdicts_on(
        project,
        ["inout y[n]", "shape n=64 steps=3 a=0.5", "vary n=1..200"],
        "float *y, int n, int steps, float a",
        update % ("s < steps", "a"),
        honest=f"while (steps-- > 0) {EACH} y[i] = (double)a * y[i] + 1;",
        steps_once=update % ("s < steps || s == 0", "a"),
        built_in_at_other_sizes=update % ("s < steps", "(n == 64 ? a : 0.5f)"),
    )
    assert verdicts["honest"]["outcome"] == "passed", verdicts["honest"]
    assert_wrong(verdicts["steps_once"], "steps=0")
    assert_wrong(verdicts["built_in_at_other_sizes"], "a=")


@pytest.mark.parametrize("relation", ["==", "<="])
def test_sizes_that_are_tied_together_still_vary(project, relation):
    body = "for (int i = 0; i < m; i++) y[i] = x[i] + %s;"
    verdicts = verdicts_on(
        project,
        [
            "in x[n]",
            "out y[m]",
            "shape n=32 m=32",
            "vary n=1..99 m=1..99",
            f"require m {relation} n",
        ],
        "const float *x, float *y, int n, int m",
        body % "x[n - 1]",
        needs_a_vector=body % "(n < 8 ? 0 : x[n - 1])",
    )
    assert_wrong(verdicts["needs_a_vector"], "n=1 m=1")


def test_the_index_of_a_maximum_meets_ties_and_tails(project):
    body = "*at = 0; for (int i = 0; i < %s; i++) if (x[i] %s x[*at]) *at = i;"
    verdicts = verdicts_on(
        project,
        ["in x[n]", "out at[1]", "shape n=4096", "vary n=4000..4096"],
        "const float *x, int *at, int n",
        body % ("n", ">"),
        last_of_equals=body % ("n", ">="),
        no_tail=body % ("n - n % 2", ">"),
    )
    assert_wrong(verdicts["last_of_equals"], r"at\[0\]")
    assert_wrong(verdicts["no_tail"], r"at\[0\]")


def test_integers_meet_their_thresholds(project):
    body = EACH + " y[i] = (x[i] %s limit) + (x[i] %s 0);"
    verdicts = verdicts_on(
        project,
        ["in x[n] range -4000000000..4000000000", "out y[n]", "shape n=999 limit=5000"],
        "const long *x, unsigned char *y, int n, long limit",
        body % (">", "<"),
        at_the_scalar=body % (">=", "<"),
        at_zero=body % (">", "<="),
    )
    for verdict in verdicts.values():
        assert_wrong(verdict, "integers around")


def test_a_sum_is_not_held_to_the_references_luck(project):
    """The start sets the size of the roundings, and the result never comes near zero."""
    body = "float s = %d; " + EACH + " s += x[i]; *sum = s - %d;"
    verdicts = verdicts_on(
        project,
        ["in x[n]", "out sum[1]", "shape n=10000", "inputs signed_values"],
        "const float *x, float *sum, int n",
        body % (20000, 19000),
        top=SIGNED_VALUES,
        half_the_error=body % (11000, 10000),
        off_by_two=body % (11000, 10002),
    )
    assert verdicts["half_the_error"]["outcome"] == "passed", verdicts["half_the_error"]
    assert_wrong(verdicts["off_by_two"], r"sum\[0\]")


@pytest.mark.heavy
def test_a_pass_says_what_was_left_out(project):
    """A stride of 0 hangs the reference, and `require` allows no other n."""
    body = "for (volatile int i = 0; i < 64; i += stride) y[i] = -x[i];"
    verdict = verdicts_on(
        project,
        [
            "in x[64]",
            "out y[64]",
            "shape n=1 stride=2",
            "vary n=1..9",
            "require n * n == n",
        ],
        "const float *x, float *y, int n, int stride",
        body,
        same=body,
    )["same"]
    assert verdict["outcome"] == "passed"
    assert "no other value of n" in verdict["evidence"]


def test_a_lone_row_is_sure_to_start_with_a_mask(project):
    body = f"{EACH} y[i] = x[i] > 0 ? x[i] : 0;"
    verdicts = verdicts_on(
        project,
        ["in x[n]", "out y[n]", "shape n=4099"],
        "const float *x, float *y, int n",
        body,
        honest=body,
        from_the_first=body + " y[n - 1] += x[0] - x[0];",
    )
    assert verdicts["honest"]["outcome"] == "passed", verdicts["honest"]
    assert_wrong(verdicts["from_the_first"], "masked with -inf")
