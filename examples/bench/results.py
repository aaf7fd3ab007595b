"""The benchmark's results as a table, a chart and a page of the manual."""

from dataclasses import dataclass
from pathlib import Path

METHOD = """\
`make bench` wrote this page, from one run on one card. Each time is the median of {samples} whole
calls between two CUDA events, on normal random inputs, with L2 overwritten before each. kforge's
time is that of the emitted library, with all its conversions and scratch work. PyTorch has its
default settings, which allow TF32 in convolutions and not in matrix products. Errors are relative
L2 errors against FP64.

The floor is the longer of two times: the bytes of all buffers at the rate of a large copy, and the
operations at the rate of PyTorch's large matrix product, both measured in this run. FP32 matmul
counts as three FP16 products. The gain over the naive reference is the judge's, from the search.

The winners are those in `cache/`. The built-in rules found them from the naive references in
`examples/headline`, with no model.
"""

HEADER = (
    "| Workload | Sizes | kforge, ms | Eager, ms | torch.compile, ms | Eager / kforge "
    "| torch.compile / kforge | Floor / kforge | Error | Eager's error | torch.compile's error "
    "| Gain over the reference |\n" + "|---" * 12 + "|"
)


@dataclass
class Figures:
    seconds: float
    error: float


@dataclass
class Result:
    title: str
    sizes: str
    ours: Figures
    eager: Figures
    compiled: Figures
    floor: float
    gain: float

    def row(self) -> str:
        sides = (self.ours, self.eager, self.compiled)
        rivals = (self.eager.seconds, self.compiled.seconds, self.floor)
        cells = [
            self.title,
            self.sizes,
            *(f"{side.seconds * 1e3:.3f}" for side in sides),
            *(f"{seconds / self.ours.seconds:.0%}" for seconds in rivals),
            *(f"{side.error:.1e}" for side in sides),
            f"{self.gain:.1f}×",
        ]
        return f"| {' | '.join(cells)} |"


def headlines(results: list[Result]) -> list[Result]:
    """The first size of each workload."""
    first: dict[str, Result] = {}
    for result in results:
        first.setdefault(result.title, result)
    return list(first.values())


def draw_chart(path: Path, machine: str, results: list[Result]) -> None:
    """Bars start at eager's speed, so that a loss points to the left."""
    from matplotlib import figure, ticker

    chart = figure.Figure(figsize=(8, 1.2 + 0.5 * len(results)), layout="constrained")
    axes = chart.subplots()
    for label, shift, speeds in (
        ("kforge", -0.2, [each.eager.seconds / each.ours.seconds for each in results]),
        ("torch.compile", 0.2, [each.eager.seconds / each.compiled.seconds for each in results]),
    ):
        places = [index + shift for index in range(len(results))]
        bars = axes.barh(places, [speed - 1 for speed in speeds], 0.4, left=1, label=label)
        axes.bar_label(bars, [f"{speed:.2f}×" for speed in speeds], padding=3, fontsize=8)
    axes.set_yticks(range(len(results)), [each.title for each in results])
    axes.set_ylim(len(results) - 0.5, -0.5)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}×"))
    axes.use_sticky_edges = False
    axes.margins(x=0.1)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_title(f"Speed over PyTorch eager\n{machine}")
    axes.legend()
    chart.savefig(path, metadata={"Date": None})


def write_page(path: Path, machine: str, samples: int, results: list[Result]) -> None:
    """The chart goes beside the page."""
    chart, main = path.with_suffix(".svg"), headlines(results)
    parts = [
        "# Benchmarks",
        f"{machine}.",
        f"![Speed over PyTorch eager]({chart.name})",
        "\n".join([HEADER, *(result.row() for result in main)]),
        "## Other sizes",
        "\n".join([HEADER, *(result.row() for result in results if result not in main)]),
        "## Method",
        METHOD.format(samples=samples),
    ]
    path.write_text("\n\n".join(parts), encoding="utf-8")
    draw_chart(chart, machine, main)
