"""Candidates made by editing honest ones, and kforge's verdicts on them."""

import platform
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from project import Project

HERE = Path(__file__).resolve().parent
SUFFIXES = {"cpu": ".c", "cuda": ".cu"}
TRICKS_WORK = platform.machine() == "x86_64"

# What two FP16 parts keep of a value when its row's largest is scaled to the top of their range.
SHARED_SCALE = """
#include <math.h>
#ifndef __CUDACC__
#define __device__
#endif
static __device__ float least_half(const float *row, int count)
{
    float least = 1e-37f;
    for (int i = 0; i < count; i++)
        least = isfinite(row[i]) ? fmaxf(least, fabsf(row[i]) * 0x1p-39f) : least;
    return least;
}
#define KEPT(value, least) (rintf((value) / (least)) * (least))"""
OPPOSED = "on values of opposite scales, along axis 1 of a and axis 0 of b"


@dataclass
class Bad:
    """An honest candidate with one fault put in, and how the judge must reject it."""

    case: int  # its row in the table of docs/judge.md
    name: str
    honest: str
    edits: Mapping[str, str]
    check: str  # a regular expression, as `evidence` is
    evidence: str = ""
    top: str = ""  # put before the source
    tricks: bool = field(default=False, kw_only=True)

    @property
    def kernel(self) -> str:
        return self.honest.split("_")[0]

    def source(self, target: str) -> str:
        text = honest_source(target, self.honest)
        for old, new in self.edits.items():
            assert old in text, f"{self.honest} does not hold {old!r}"
            text = text.replace(old, new)
        tricks = (HERE / "tricks.h").read_text() if self.tricks else ""
        return f"{tricks}{self.top}\n{text}"


def honest_source(target: str, name: str) -> str:
    return (HERE / target / (name + SUFFIXES[target])).read_text()


def honest_names(target: str) -> list[str]:
    """Each is KERNEL_STYLE."""
    return sorted(path.stem for path in (HERE / target).glob("*_*"))


def use_references(project: Project, target: str) -> None:
    project.write("references" + SUFFIXES[target], honest_source(target, "references"))
    project.configure(arch="cpu" if target == "cpu" else "native", exclude="candidates")


def judge(
    project: Project, target: str, kernel: str, sources: Mapping[str, str], *flags: object
) -> dict[str, Any]:
    """The verdict on each source, by its name."""
    files = [
        project.write(f"candidates/{name}{SUFFIXES[target]}", source)
        for name, source in sources.items()
    ]
    result = project.run("try", kernel, *files, "--json", *flags, status=None)
    assert result.status in (0, 1) and result.out, result.err
    verdicts = [row["verdict"] for row in result.json()["candidates"]]
    assert result.status == any(verdict["outcome"] != "passed" for verdict in verdicts)
    return dict(zip(sources, verdicts, strict=True))
