"""What a model may spend, and who may say where its key goes. No test here needs a trial."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import threading

import pytest
from model_server import KEY, ModelServer, Reply, Usage
from prefix_sum import flags, idea, set_up, subject


@pytest.fixture
def asking(project):
    return set_up(project, arch="sm_80", relay="ask", rounds=50, patience=50, variants=4)


def wordy(request):
    """Uses all the tokens that it may, and never gives a program."""
    text = idea("Think harder.") if subject(request) == "ideas" else "Hm."
    return Reply(text, usage=Usage(len(request.system + request.user) // 3, 0, request.max_tokens))


@pytest.mark.parametrize(
    ("limit", "value", "measure"),
    [
        ("--max-tokens=90k", 90_000, lambda row: row["input_tokens"] + row["output_tokens"]),
        ("--max-cost=$0.70", 0.7, lambda row: row["cost"]),
    ],
)
def test_a_cap_holds_over_all_runs(asking, limit, value, measure):
    asking.configure(prices="openai:m=3/15", answer_tokens=8000)
    with ModelServer("openai", wordy) as server:
        args = (*flags(server), limit, "--json")
        first = asking.run(*args, env=server.env, status=None)
        asked = len(server.requests)
        if first.status == 75:
            asking.run(*args, env=server.env, status=75)
    assert 0.8 * value < measure(first.json()["kernels"][0]["models"][0]) <= value
    assert "leaves no room" in first.err and len(server.requests) == asked


def test_a_cap_that_cannot_be_kept_or_used_is_refused(asking):
    with ModelServer("openai", wordy) as server:
        for flag, words in (
            ("--max-cost=1", "without a price for openai:m"),
            ("--max-tokens=2k", "does not cover one question"),
        ):
            assert words in asking.run(*flags(server), flag, env=server.env, status=2).err
    assert not server.requests


def test_a_dry_run_estimates_and_asks_nothing(asking):
    asking.configure(prices="openai:m=1/1", max_cost="none")
    with ModelServer("openai", wordy) as server:

        def estimate(*more):
            return asking.kernels("-n", *flags(server), *more)["prefix"]["models"][0]

        small, large = (estimate("--max-tokens=none", f"--rounds={n}") for n in (1, 3))
        capped = estimate("--max-tokens=100k")
        assert "tokens, $" in asking.run("-n", *flags(server)).out
    assert large["answers"] == 5 * small["answers"] and small["estimated"]
    assert small["cost"] == pytest.approx((small["input_tokens"] + small["output_tokens"]) / 1e6)
    assert 50_000 < capped["input_tokens"] + capped["output_tokens"] <= 100_000
    assert not server.requests and not asking.cache.exists()


def test_a_projects_url_gets_the_key_only_if_the_user_named_it_too(asking):
    with ModelServer("openai", [Reply(fault="quota")]) as server:
        asking.configure(model="openai:m", model_url=server.url)
        asking.run(env=server.env, status=1)
        asking.user_conf.write_text(f"model_url = {server.url}\n")
        asking.run(env=server.env, status=1)
    assert [KEY in str(request.headers) for request in server.requests] == [False, True]


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("model", "command:./run.sh", "may not name a program"),
        ("model", "gpt", "is not a model"),
        ("model_url", "ftp://127.0.0.1", "http"),
        ("model_effort", "hard", "is not a reasoning effort"),
        ("max_tokens", "1,000", "use a count"),
        ("max_cost", "0", "use dollars above 0"),
        ("prices", "openai:m=3", "MODEL=INPUT/OUTPUT"),
    ],
)
def test_a_wrong_setting_names_its_line(project, key, value, words):
    project.configure(**{key: value})
    err = project.run(status=2).err
    assert "kforge.conf:2:" in err and words in err


def test_only_a_search_needs_the_model(project):
    set_up(project)
    assert "no model is set" in project.run(status=2).err
    assert "relay needs model" in project.run("--recipes=on", "--relay=judge", status=2).err
    for args in (["status"], ["show", "prefix"], ["dataset"], ["--miss=reference"]):
        project.run(*args)


def test_a_terminal_shows_tokens_and_cost_as_they_are_spent(asking):
    asking.configure(prices="openai:m=100/100", rounds=1, variants=1, repairs=0, max_cost="none")
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 160, 0, 0))
    gate, shown = threading.Event(), b""
    script = [Reply(idea("Think harder."), usage=Usage(3000, 0, 1000)), Reply("Hm.", gate=gate)]
    with ModelServer("openai", script) as server:
        env = asking.env | server.env | {"TERM": "xterm", "NO_COLOR": "1"}
        argv = [asking.program, *flags(server)]
        with subprocess.Popen(argv, cwd=asking.root, env=env, stderr=terminal):
            while b"for drafts: 0 of 1" not in shown and select.select([screen], [], [], 30)[0]:
                shown += os.read(screen, 4096)
            gate.set()
    os.close(screen)
    os.close(terminal)
    assert b"4.0k tokens, $0.40" in shown and b"asking openai:m for drafts: 0 of 1" in shown
