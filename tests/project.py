"""A throw-away project, and the real kforge run inside it."""

import json
import os
import signal
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parent.parent
TIMEOUT = 600
VERDICT_H = REPOSITORY / "kforge/trial/verdict.h"
JUDGE_VERSION = int(VERDICT_H.read_text().split("JUDGE_VERSION =")[1].split()[0])

# Nothing else is inherited: KFORGE_* variables are settings, and others hold keys and proxies.
INHERITED = ("PATH", "LD_LIBRARY_PATH", "CUDA_HOME", "CUDA_PATH", "CUDA_VISIBLE_DEVICES")
SANITIZER_STATUS = 99


@dataclass
class Result:
    status: int
    out: str
    err: str

    def json(self) -> Any:
        return json.loads(self.out)


class Project:
    """A folder with a home, cache, configuration and scratch folder of its own."""

    def __init__(self, program: Path, base: Path) -> None:
        self.program = program
        self.root = base / "project"
        self.out = self.root / "build" / "kforge"
        self.home = base / "home"
        self.cache = self.home / ".cache" / "kforge"
        self.user_conf = self.home / ".config" / "kforge" / "kforge.conf"
        self.scratch = base / "tmp"
        for folder in (self.root, self.user_conf.parent, self.scratch):
            folder.mkdir(parents=True)
        self.env = {name: os.environ[name] for name in INHERITED if name in os.environ} | {
            "HOME": str(self.home),
            "TMPDIR": str(self.scratch),
            "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
            "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:print_stacktrace=1",
        }
        self.settings: dict[str, object] = {}
        self.configure(arch="cpu")

    def write(self, name: str, text: str) -> Path:
        """Writes a file under the root, without the indentation that its lines share."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def edit(self, name: str, old: str, new: str) -> None:
        path = self.root / name
        text = path.read_text()
        assert old in text, f"{name} does not hold {old!r}"
        path.write_text(text.replace(old, new))

    def configure(self, **settings: object) -> None:
        """Adds settings to the project's kforge.conf, or changes them."""
        self.settings |= settings
        lines = [f"{key} = {value}\n" for key, value in self.settings.items()]
        self.write("kforge.conf", "".join(lines))

    def start(self, *args: object, env: dict[str, str] | None = None) -> subprocess.Popen[str]:
        """Starts kforge with both streams piped. The caller waits for it."""
        return subprocess.Popen(
            [str(self.program), *map(str, args)],
            cwd=self.root,
            env=self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            # A test run in the background would pass on that Ctrl-C is ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def run(
        self, *args: object, status: int | None = 0, env: dict[str, str] | None = None
    ) -> Result:
        """Runs kforge and insists on its exit status. None allows any but a crash."""
        with self.start(*args, env=env) as process:
            try:
                out, err = process.communicate(timeout=TIMEOUT)
            finally:
                process.kill()
        code = process.returncode
        story = f"kforge {' '.join(map(str, args))} exited with {code}:\n{out}{err}"
        assert code >= 0 and code != SANITIZER_STATUS, story
        assert status in (None, code), story
        return Result(code, out, err)

    def kernels(self, *args: object, status: int = 0) -> dict[str, Any]:
        """What build, tune or status says of each kernel, by name. For one architecture."""
        rows = self.run(*args, "--json", status=status).json()["kernels"]
        by_name = {row["name"]: row for row in rows}
        assert len(by_name) == len(rows), "several architectures: use run(...).json()"
        return by_name

    def shell(self, *argv: object, status: int = 0, env: dict[str, str] | None = None) -> Result:
        """Runs another program in the root, such as make or what it built. Insists on `status`."""
        done = subprocess.run(
            list(map(str, argv)),
            cwd=self.root,
            env=self.env | (env or {}),
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
        )
        story = f"{argv} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
        assert done.returncode == status, story
        return Result(status, done.stdout, done.stderr)
