"""A kernel that no rule knows, and a model's answers about it.

The reference is quadratic, so each faster program wins by far more than any noise."""

import json
import re
from pathlib import Path
from typing import Any

from model_server import ModelServer, Request
from project import Project

REFERENCE = """
    // @kforge prefix
    //   in    x[n] range -100..100
    //   out   y[n]
    //   shape n=1024
    //   hint  Sums repeat {{name}}.
    void prefix_naive(const int *x, int *y, int n)
    {
        for (int i = 0; i < n; i++) {
            volatile int sum = 0;
            for (int j = 0; j <= i; j++)
                sum += x[j];
            y[i] = sum;
        }
    }
"""

LINEAR = """\
int kf_prefix_cpu(const int *x, int *y, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        y[i] = sum += x[i];
    return 0;
}
"""
WRONG = LINEAR.replace("sum = 0", "sum = 1")
BROKEN = LINEAR.replace("int sum = 0;", "")


def set_up(project: Project, **settings: object) -> Project:
    project.write("prefix.c", REFERENCE)
    usual = {
        "recipes": "off",
        "rewrites": "off",
        "rounds": 1,
        "ideas": 1,
        "variants": 1,
        "sweep": 0,
    }
    project.configure(**(usual | settings))
    return project


def flags(server: ModelServer, protocol: str = "openai") -> list[str]:
    return ["--model", f"{protocol}:m", "--model-url", server.url]


def subject(request: Request) -> str:
    """What is asked for: "ideas", "code" or "repair"."""
    return str(re.findall(r"^# Your turn: (?:a )?(\w+)", request.user, re.MULTILINE)[-1])


def idea(text: str, more: str = "") -> str:
    return f"IDEA: {text}\nFAMILY: control flow\nWHY: it repeats work\n{more}\n"


def code(source: str) -> str:
    return f"HOW: plainly\n```c\n{source}```\n"


def able(request: Request) -> str:
    if subject(request) == "ideas":
        return idea("Keep a running sum.") + idea("Carry the sum along.")
    return code(LINEAR)


def search_folder(project: Project) -> Path:
    (journal,) = project.cache.rglob("journal.jsonl")
    return journal.parent


def records(path: Path, kind: str) -> list[Any]:
    """Whole lines only, since kforge may be writing."""
    found = map(json.loads, path.read_text().split("\n")[:-1])
    return [record for record in found if record.get("record") == kind]
