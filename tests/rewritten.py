"""The rewrites of a project's CUDA references, and their results beside the references'."""

import random
import re
from typing import Any

import pytest
from project import Project

TUNE = re.compile(r"^// tune (\w+)=(.*)$", re.MULTILINE)
INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)

COMPARE = """
    template <typename T> int differs(emulation::Array<T> &got, emulation::Array<T> &wanted,
                                      const char *what)
    {
        const double limit = std::is_integral_v<T> ? 0 : sizeof(T) == 2 ? 4e-3 : 2e-5;
        for (size_t i = 0; i < got.count; i++) {
            const double a = double(got[i]), b = double(wanted[i]);
            if (memcmp(got + i, wanted + i, sizeof(T)) && !(fabs(a - b) <= limit * (1 + fabs(b))))
                return printf("%s[%zu] is %g, not %g\\n", what, i, a, b);
        }
        return 0;
    }
"""


def rewrites(project: Project, units: int = 2) -> dict[str, Any]:
    """What tests/drivers/rewrites.c prints."""
    driver = project.program.parent.parent / "drivers" / "rewrites"
    if not driver.exists():
        pytest.skip(f"{driver} is not built")
    return dict(project.shell(driver, env={"UNITS": str(units)}).json())


def at_setting(source: str, draw: random.Random | None = None) -> str:
    """With the best guess for each knob, or with one of its values at random."""

    def define(knob: re.Match[str]) -> str:
        values = knob[2].split(",")
        return f"#define {knob[1]} {draw.choice(values) if draw else values[0]}"

    return TUNE.sub(define, source)


def in_namespace(number: int, source: str) -> str:
    macros = re.findall(r"^#\s*define (\w+)", source, re.MULTILINE)
    lines = [*INCLUDE.findall(source), f"namespace candidate_{number} {{", source, "}"]
    return "\n".join(lines + [f"#undef {macro}" for macro in macros]) + "\n"


def call(function: str, params: list[Any], ending: str) -> str:
    """On copies of the buffers, whose names get the ending."""
    lines, arguments = [], []
    for param in params:
        name, element = param["name"], param["type"]
        if param["role"] == "scalar":
            arguments.append(f"({element}){param['value']}")
            continue
        lines.append(f"emulation::Array<{element}> {name}{ending}({name}_first);")
        arguments.append(f"({param['spelling']}){name}{ending}.data")
    return "\n".join([*lines, f"if ({function}({', '.join(arguments)}, nullptr)) return 2;\n"])


def trial(name: str, kernel: Any, params: list[Any], labels: list[str]) -> str:
    text = ""
    for param in params:
        drawn = f", {param['low']}, {param['high']}" if "in" in param["role"] else ""
        if param["role"] != "scalar":
            text += f"emulation::Array<{param['type']}> {param['name']}_first"
            text += f"(size_t({param['count']}){drawn});\n"
    text += call(kernel["entry"], params, "_wanted")
    for number, label in enumerate(labels):
        text += "{\n" + call(f"candidate_{number}::kf_{name}", params, "_got")
        for param in params:
            if param["role"] not in ("scalar", "scratch"):
                own = param["name"]
                text += f'if (differs({own}_got, {own}_wanted, "{label}: {own}")) return 1;\n'
        text += "}\n"
    return f"{{\n{text}}}\n"


def comparison(name: str, kernel: Any, settings: int) -> str:
    """A program that fails unless every candidate gives the reference's results at every shape.

    The candidates are made for the first shape, so further ones are for kernels with `vary`.
    """
    draw, sources = random.Random(name), {}
    for plan, source in kernel["candidates"].items():
        for turn in range(settings):
            sources[at_setting(source, draw if turn else None)] = plan
    labels = [
        " ".join([plan, *re.findall(r"#define (KF_\w+ \d+)", source)])
        for source, plan in sources.items()
    ]
    candidates = "".join(in_namespace(number, source) for number, source in enumerate(sources))
    trials = "".join(trial(name, kernel, params, labels) for params in kernel["shapes"])
    return f"{candidates}{kernel['reference']}{COMPARE}int main() {{\n{trials}}}\n"
