"""What kforge runs, in a folder that holds snapshot.json and the files that it lists.

kforge_helper.py describe
    writes result.json: the contract, the trace and the lowered C, or the error
kforge_helper.py serve MODE RUNNER GPU CACHE_BYTES
    is a trial's runner, with the module as its program; MODE is same, tf32 or wide
"""

import json
import os
import sys
import traceback
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent
FILES = FOLDER / "files"


def report(error: BaseException) -> dict[str, Any]:
    """With the innermost place that is in the project's files."""
    places = [(at.filename, at.lineno) for at in traceback.extract_tb(error.__traceback__)]
    text = str(error)
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
        text = error.msg
    if type(error).__name__ != "Refusal":
        text = f"the module raises {type(error).__name__}: {text}"
    found: dict[str, Any] = {"error": text.replace(f"{FILES}/", "")}
    for file, line in places:
        if Path(file).is_relative_to(FILES):
            found |= {"file": str(Path(file).relative_to(FILES)), "line": line}
    return found


def load(snapshot: dict[str, Any]) -> Any:
    import kforge_module

    sys.path[:0] = [str(FILES / folder) for folder in snapshot["search"]]
    return kforge_module.load(snapshot["module"], FILES / snapshot["files"][0]["path"])


def describe(snapshot: dict[str, Any]) -> dict[str, Any]:
    try:
        import kforge_describe
    except ImportError as error:
        return {"absent": str(error)}
    try:
        return kforge_describe.describe(load(snapshot), snapshot)
    except (Exception, SystemExit) as error:
        return report(error)


def give_up(error: BaseException) -> None:
    found = report(error)
    place = f"{found['file']}:{found['line']}: " if "file" in found else ""
    print(place + found["error"], file=sys.stderr, flush=True)
    os._exit(1)


def serve(snapshot: dict[str, Any], mode: str, runner: str, gpu: str, cache_bytes: str) -> None:
    try:
        import kforge_oracle
    except ImportError as error:
        sys.exit(f"{sys.executable} cannot import PyTorch ({error}); set PYTHON to one that can")
    contract = json.loads((FOLDER / "contract.json").read_bytes())
    try:
        oracle = kforge_oracle.Oracle(load(snapshot), snapshot, contract, int(gpu), mode)
        oracle.serve(runner, int(cache_bytes), give_up)
    except Exception as error:
        give_up(error)


def main() -> None:
    snapshot = json.loads((FOLDER / "snapshot.json").read_text("utf-8", "replace"))
    if sys.argv[1] == "serve":
        serve(snapshot, *sys.argv[2:])
    else:
        (FOLDER / "result.json").write_text(json.dumps(describe(snapshot)))
    os._exit(0)  # taking PyTorch down is slow, and a thread of the module's could hold us up


if __name__ == "__main__":
    main()
