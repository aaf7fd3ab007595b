"""Progress on a terminal."""

import contextlib
import os
import pty
import re
import subprocess
import termios

import pytest
from samples import SLOW, SMALL_SEARCH

COLUMNS = 60


def run_on_terminal(project, **env):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, COLUMNS))
    env = project.env | {"TERM": "xterm"} | env
    shown = b""
    with subprocess.Popen(
        [project.program], cwd=project.root, env=env, stdout=theirs, stderr=theirs
    ) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):  # EIO, once the other end is closed
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert process.returncode == 0
    return shown.decode()


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_a_live_line_fits_and_is_erased(project, no_colour):
    project.write("lift.c", SLOW)
    project.configure(**SMALL_SEARCH)
    shown = run_on_terminal(project, NO_COLOR=no_colour)

    plain = re.sub(r"\033\[[\d;]*m", "", shown)
    assert (plain == shown) == bool(no_colour)
    live = re.findall(r"\033\[K(lift on [^\r\n]* \| [^\r\n]*)\r(.)", plain, re.DOTALL)
    assert any(re.search(r"\d:\d\d left", line) for line, _ in live)
    assert all(len(line) < COLUMNS and after == "\033" for line, after in live)
    assert plain.splitlines()[-1].startswith("lift ")
