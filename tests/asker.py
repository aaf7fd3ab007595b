"""Runs tests/drivers/ask.c, which asks a provider some questions without a search around it."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from model_server import ModelServer
from project import Project

Line = dict[str, Any]
SYSTEM = "You write fast kernels."


@dataclass
class Asked:
    end: str = ""
    error: str = ""
    answers: dict[str, Line] = field(default_factory=dict)  # by question, in order of arrival
    notes: list[str] = field(default_factory=list)

    @property
    def only(self) -> Line:
        (answer,) = self.answers.values()
        return answer

    def texts(self) -> dict[str, str]:
        return {question: answer["text"] for question, answer in self.answers.items()}


class Asker:
    def __init__(self, driver: Path, project: Project) -> None:
        self.driver = driver
        self.project = project

    def __call__(
        self,
        model: str | ModelServer,
        *questions: str,
        status: int = 0,
        env: dict[str, str] | None = None,
        watch: Callable[[Line], object] = lambda line: None,
        **options: object,
    ) -> Asked:
        """A question is its own id. `watch` sees each line that the driver prints, at once."""
        job: Line = {"model": model, "system": SYSTEM, "max_tokens": 1000}
        if isinstance(model, ModelServer):
            job |= {"model": f"{model.wire.name}:test-model", "base_url": model.url}
            env = model.env if env is None else env
        job["questions"] = [{"id": text, "user": text} for text in questions or ["Why?"]]
        text = json.dumps(job | options, ensure_ascii=False)

        with tempfile.NamedTemporaryFile(dir=self.project.scratch) as file:
            file.write(text.encode(errors="surrogateescape"))
            file.flush()
            return self.run(file.name, status, env or {}, watch)

    def run(
        self, job: str, status: int, env: dict[str, str], watch: Callable[[Line], object]
    ) -> Asked:
        asked = Asked()
        with subprocess.Popen(
            [self.driver, job],
            cwd=self.project.root,
            env=self.project.env | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="surrogateescape",
        ) as process:
            assert process.stdout and process.stderr
            for line in map(json.loads, process.stdout):
                watch(line)
                if line["kind"] == "answer":
                    assert line["id"] not in asked.answers, "a question was answered twice"
                    asked.answers[line["id"]] = line
                elif line["kind"] == "note":
                    asked.notes.append(line["text"])
                elif line["kind"] == "end":
                    asked.end = line["end"]
            asked.error = process.stderr.read()
        assert process.returncode == status, asked
        return asked
