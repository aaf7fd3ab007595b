"""scripted_runner.py LOG QUIRK...: speaks a runner's protocol, and judges nothing.

A source passes in as many microseconds as it has characters. Each request is noted in LOG."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

from project import JUDGE_VERSION

LOG, QUIRKS = Path(sys.argv[1]), sys.argv[2:]


def send(kind: str, **members: object) -> None:
    print("kforge-runner", json.dumps({"type": kind} | members), flush=True)


def verdict(source: str) -> dict[str, object]:
    return {"outcome": "passed", "seconds": len(source) * 1e-6}


def is_first_death() -> bool:
    """Among all the runners of a test."""
    try:
        LOG.with_suffix(".death").touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def wait_for_requests(kind: str, count: int) -> None:
    while LOG.read_text().count(f'"{kind}"') < count:
        time.sleep(0.01)


def screen(request: Any) -> None:
    if "together" in QUIRKS:
        wait_for_requests("screen", 2)
    for index, source in enumerate(request["sources"]):
        if "POISON" in source or ("DIE" in source and is_first_death()):
            sys.exit("out of luck")
        send("verdict", id=request["id"], index=index, verdict=verdict(source))


def serve(request: Any) -> None:
    sources = request.get("sources", [])
    with LOG.open("a") as log:
        print(json.dumps([os.getpid(), request["type"], len(sources)]), file=log)
    name = "same"
    if request["type"] == "open" and "together" in QUIRKS:
        wait_for_requests("open", 2)
    if request["type"] == "open" and "unlike" in QUIRKS:
        name = f"device {os.getpid()}"
    if request["type"] == "screen":
        screen(request)
    send(
        "done",
        id=request["id"],
        device={"name": name, "toolkit": "scripted"},
        reference=verdict("x" * 1000),
        verdicts=[verdict(source) for source in sources],
    )


def main() -> None:
    print("Welcome to the cluster", flush=True)
    if "queued" in QUIRKS:
        time.sleep(600)
    send("hello", protocol=0 if "old" in QUIRKS else 2, judge=JUDGE_VERSION, archs="sm_52", width=8)
    for line in sys.stdin:
        serve(json.loads(line.removeprefix("kforge-runner")))


if __name__ == "__main__":
    main()
