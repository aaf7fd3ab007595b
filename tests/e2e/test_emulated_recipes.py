"""GPU recipes agree with references in double, on the emulator and at odd sizes."""

import random
import re

import operations as op
import pytest

HALF, BRAIN = "__half", "__nv_bfloat16"
LIMITS = {"float": 1e-5, HALF: 2e-3, BRAIN: 1e-2}
NEEDS_HARDWARE = ("rows_in_cluster.cu", "rows_in_team.cu", "rows_in_ring.cu")

SHORT = "shape n=37 words=40; vary n=0..70 words=1..300"
LONG = "shape n=2 words=9000; vary n=1..3 words=1..9999"
FEW_YEARS = "shape years=2 days=30000; vary years=1..3 days=1..40000"
MANY_YEARS = "shape years=301 days=24; vary years=0..400 days=1..50"
FEW_SITES = "shape years=1 days=9000 sites=3; vary years=1..2 days=1..9999 sites=1..9"
MANY_SITES = "shape years=2 days=70 sites=328; vary years=0..3 days=1..99 sites=1..600"
FLAT_SITES = "shape years=2 days=3 sites=2400; vary days=1..3 sites=1..3000"
MATRIX = "shape outs=40 ins=304; vary outs=1..99 ins=0..700"
IMAGES = "shape n=2 pixels=132 bands=68; vary n=0..3 pixels=1..150 bands=1..150"
LEDGER = "shape n=2 days=30000; vary n=1..3 days=0..40000"

CASES = {
    "rms_short": (op.root_mean_square, HALF, "shape tokens=37 dim=40; vary dim=1..300"),
    "rms_long": (op.root_mean_square, "float", "shape tokens=2 dim=9000; vary dim=1..9999"),
    "rms_one_plus": (op.root_mean_square, BRAIN, "shape tokens=5 dim=7", True),
    "layer_norm_half": (op.standard_scores, HALF, "shape n=5 dim=520; vary dim=2..999"),
    "softmax_brain": (op.likelihoods, BRAIN, SHORT, False),
    "log_softmax_short": (op.likelihoods, "float", SHORT),
    "log_softmax_long": (op.likelihoods, BRAIN, LONG),
    "losses": (op.surprise, "float", SHORT),
    "mean_loss": (op.surprise, HALF, LONG, "long", 1),
    "total_loss": (op.surprise, BRAIN, "shape n=1100 words=5; vary n=0..1200", "int", 2),
    **{f"curve{i}": (op.neurons, "float", i) for i in op.CURVES},
    "curve_half": (op.neurons, HALF, 3),
    "gated": (op.neurons, BRAIN, 4, True),
    **{f"turn{i}": (op.planar, t, IMAGES) for i, t in enumerate(("int", "double", HALF))},
    "row_sum": (op.statistic, "float", 0, FEW_YEARS),
    "row_mean": (op.statistic, HALF, 1, MANY_YEARS, "float"),
    "row_max": (op.statistic, BRAIN, 2, FEW_YEARS),
    "row_norm": (op.statistic, "float", 6, MANY_YEARS),
    "column_min": (op.statistic, "float", 3, FEW_SITES),
    "column_squares": (op.statistic, BRAIN, 4, MANY_SITES),
    "column_power": (op.statistic, "float", 5, FLAT_SITES),
    "project": (op.projection, BRAIN, MATRIX),
    "project_long": (op.projection, "float", "shape outs=3 ins=20000; vary ins=1..30000"),
    "project_back": (op.projection, "float", MATRIX, True),
    "closing": (op.balances, "float", LEDGER),
    "opening": (op.balances, "int", LEDGER, True),
    "owed": (op.balances, "float", LEDGER, False, True),
    "owed_later": (op.balances, "int", LEDGER, True, True),
    "closing_short": (op.balances, BRAIN, "shape n=21 days=72; vary days=1..600"),
    "max_pool": (op.shrink, "float", 0, 3, 2, 1),
    "mean_pool": (op.shrink, HALF, 1, 2, 2, 0),
    "padded_pool": (op.shrink, "float", 1, 3, 1, 1),
    "inside_pool": (op.shrink, BRAIN, 2, 3, 2, 1, 5),
    "conv_line": (op.echoes, "float", (90,), (3,), (16, 70, 1), (3, 0, 4)),
    "conv_long": (op.echoes, "float", (50,), (37,), (3, 5, 1), (1, 7, 1)),
    "conv_plain": (op.echoes, "float", (9, 12), (3, 4), (13, 9, 1), (2, 1, 1)),
    "conv_groups": (op.echoes, "float", (7, 9), (3, 3), (4, 6, 3), (1, 1, 1)),
    "conv_volume": (op.echoes, "float", (5, 6, 7), (2, 3, 4), (20, 8, 1), (1, 1, 1)),
    "conv_line_back": (op.echoes, "float", (31,), (3,), (32, 11, 1), (2, 1, 2), True),
    "conv_image_back": (op.echoes, "float", (4, 6), (2, 5), (5, 7, 1), (3, 0, 1), True),
    "conv_volume_back": (op.echoes, "float", (3, 4, 5), (3, 3, 3), (8, 3, 2), (2, 1, 1), True),
}

HARNESS = r"""
    #define DECLARE(T, name, size, low, high, masks) \
        emulation::Array<T> name##_want(size, low, high); \
        if (masks && !std::is_integral_v<T>) \
            for (size_t i = 5; i < name##_want.count; i += i < 200 ? 1 : 97) \
                name##_want[i] = T(-INFINITY); \
        emulation::Array<T> name##_got(name##_want)

    template <typename T>
    bool agree(emulation::Array<T> &got, emulation::Array<T> &want, double limit)
    {
        double error = 0, norm = 0;
        for (size_t i = 0; i < want.count; i++) {
            const double a = got.data[i], b = want.data[i];
            if (isfinite(b))
                error += (a - b) * (a - b), norm += b * b;
            else if (a != b && !(isnan(a) && isnan(b)))
                return false;
        }
        return error <= limit * limit * norm;
    }
"""


def lines_of(reference, keys):
    return re.findall(rf"^//   ({keys}) (.*)", reference, re.M)


def sizes_to_try(reference):
    """The tuned ones, the bounds, and some between, of which half fill whole vectors."""
    ((_, shape),) = lines_of(reference, "shape")
    tuned = dict(re.findall(r"(\w+)=(\d+)", shape))
    bounds = {n: (int(a), int(b)) for n, a, b in re.findall(r"(\w+)=(\d+)\.\.(\d+)", reference)}
    draw = random.Random(1).randint
    picks = [min, max, draw, draw, *[lambda a, b: max(a, draw(a, b) // 8 * 8 or b)] * 2]
    return [tuned] + [tuned | {n: pick(*ends) for n, ends in bounds.items()} for pick in picks]


def values_to_try(real):
    """Ordinary, large, tiny, shifted and very negative, and then with masks of -inf."""
    far = 16 if real == HALF else 1000
    ranges = [(-2, 3), (-far, 2 * far), (-1e-3, 2e-3), (far, far + 1), (-far - 2, -far)]
    return [(*ends, 0) for ends in ranges] + [(-2, 3, 1)]


def comparison(name, real, reference):
    """A program that calls the reference and the draft, each on its own copy of the buffers."""
    params = re.findall(r"(\w+) (\*?)(\w+)[,)]", re.search(r"__global__.*", reference)[0])
    types = {param: kind for kind, _, param in params}
    scalars = [param for _, star, param in params if not star]
    setup, checks = [], []
    for role, line in lines_of(reference, "in|out|inout"):
        for buffer, extents, low, high in re.findall(
            r"(\w+)\[(.*?)\](?: range (\S+)\.\.([^,]+))?(?:,|$)", line
        ):
            count = "(" + extents.replace("][", ") * (") + ")"
            values = "NAN, NAN" if role == "out" and real != "int" else "low, high"
            values = f"{low}, {high}, false" if low else f"{values}, masks"
            setup.append(f"DECLARE({types[buffer]}, {buffer}, {count}, {values});")
            limit = LIMITS.get(types[buffer].replace("real", real), 0)
            checks.append(f"agree({buffer}_got, {buffer}_want, {limit * (role != 'in')})")

    def arguments(copy):
        return ", ".join(param + copy * bool(star) for _, star, param in params)

    sizes = sizes_to_try(reference)
    runs = [(size, values_to_try(real)[0]) for size in sizes]
    runs += [(sizes[0], values) for values in values_to_try(real)[1:]]
    calls = "".join(
        f"check({', '.join(str(size[s]) for s in scalars)}, {', '.join(map(str, values))});"
        for size, values in runs
    )
    grid = re.search(r"grid=(.*) block", reference)[1]
    declared = ", ".join(f"{types[s]} {s}" for s in scalars)
    return f"""{reference}{HARNESS}
        static void check({declared}, double low, double high, bool masks)
        {{
            {"".join(setup)}
            {name}<<<{grid}, 64>>>({arguments("_want")});
            if (kf_{name}({arguments("_got")}, nullptr) || !({" && ".join(checks)}))
                printf("wrong at{" %g" * len(scalars)}, from %g to %g, masks %d\\n",
                       {"".join(f"1.0 * {s}, " for s in scalars)} low, high, masks);
        }}
        int main() {{ {calls} printf("done"); }}
    """


@pytest.mark.heavy
@pytest.mark.parametrize("case", CASES)
def test_recipes_agree_with_their_references(drafts, emulator, case):
    write, real, *options = CASES[case]
    reference = write("subject", real, *options)
    sources = set()
    for setting in (0, -1):
        files, _ = drafts({"subject": reference}, "sm_90", setting)
        sources |= {file.read_text() for file in files if not file.name.endswith(NEEDS_HARDWARE)}
    assert sources
    for source in sorted(sources):
        program = f"{source}\n{comparison('subject', real, reference)}"
        assert emulator.run(program) == "done", re.findall(r"#define \w+ \d+", source)
