"""Whole searches over HTTP, while the provider or the model misbehaves."""

import socket

import pytest
from model_server import KEY, PROTOCOLS, ModelServer, Reply
from prefix_sum import LINEAR, code, flags, idea, records, search_folder, set_up, subject


def assert_key_is_nowhere(project, *results):
    for result in results:
        assert KEY not in result.out + result.err
    for file in project.root.parent.rglob("*"):
        assert not file.is_file() or KEY.encode() not in file.read_bytes(), file


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_search_outlasts_every_fault_or_stops_and_resumes(project, protocol):
    set_up(project, repairs=2)
    good = code(f"// {KEY}\n{LINEAR}")
    script = [
        Reply(fault="quota"),
        *(Reply(fault=fault) for fault in ("rate_limit", "overloaded", "gateway")),
        Reply(stop="refused"),
        Reply(f"<think>IDEA: Give up.</think>{idea('Keep a running sum.')}"),
        Reply(good[:60], stop="truncated"),
        Reply(good, fault="stream_error"),
        Reply(stop="refused"),
        Reply(good, fault="cut"),
        Reply(good, thinking="```c\nint kf_prefix_cpu;\n```"),
    ]
    with ModelServer(protocol, script) as server:
        args = (*flags(server, protocol), "-v", "--json")
        wrong_key = dict.fromkeys(server.env, KEY)
        server.key = "another"
        refused = project.run(*args, env=wrong_key, status=1)
        assert "HTTP 40" in refused.err and "Incorrect API key provided" in refused.err
        server.key = KEY
        server.requests.clear()
        assert "HTTP 4" in project.run(*args, env=server.env, status=1).err
        assert project.kernels("status", *flags(server, protocol))["prefix"]["outcome"] == "missing"
        done = project.run(*args, env=server.env)

    assert done.json()["kernels"][0]["outcome"] == "tuned"
    assert len(server.requests) == len(script)
    assert "cut off at the token limit" in server.requests[7].user
    assert "Give up" not in (search_folder(project) / "journal.jsonl").read_text()
    assert_key_is_nowhere(project, refused, done)


def test_a_weak_model_leaves_the_reference_unbeaten(project):
    set_up(project, rounds=2, variants=3, repairs=1)
    junk = [
        "",
        "I like kernels. \x1b[2J\x00",
        "```c\n// tune A=\nkf_prefix_cpu\n```",
        "kf_prefix_cpu {",
    ]

    def script(request):
        if subject(request) == "ideas":
            return "Make it fast " * 2000
        return junk[len(server.requests) % len(junk)]

    with ModelServer("openai", script) as server:
        result = project.run(*flags(server), "--model-jobs=1", "-v", "--json", env=server.env)
    assert result.json()["kernels"][0]["outcome"] == "unbeaten"
    assert "\x1b" not in result.err
    assert len(server.requests) == 2 * (1 + 3 + 3)


def test_a_model_that_never_answers_fails_the_run_and_is_asked_again(project):
    set_up(project, arch="sm_80", relay="ask")
    with ModelServer("openai", [Reply(fault="too_long")]) as server:
        for count in (1, 2):
            result = project.run(*flags(server), env=server.env, status=1)
            assert "openai:m gave no answer" in result.err and len(server.requests) == count


def test_a_model_out_of_reach_means_waiting(project):
    set_up(project, arch="sm_80", relay="ask")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        result = project.run("--model", "openai:m", "--model-url", url, "--json", status=75)
    assert result.json()["kernels"][0]["outcome"] == "waiting" and "out of reach" in result.err
    assert not records(search_folder(project) / "exchanges.jsonl", "answer")


def test_a_command_serves_a_search_and_gets_no_key(project):
    set_up(project)
    project.write("ideas.txt", idea("Keep a running sum."))
    project.write("code.txt", code(LINEAR))
    project.write(
        "my model.sh",
        """
        #!/bin/sh
        env >>environment.txt
        if grep -q '^# Your turn: ideas'; then cat ideas.txt; else cat code.txt; fi
        """,
    ).chmod(0o755)
    result = project.run(
        "--model", "'command:./my model.sh'", "--json", env={"OPENAI_API_KEY": KEY}
    )
    (row,) = result.json()["kernels"]
    assert row["outcome"] == "tuned" and row["models"][0]["model"] == "command:my_model.sh"
    assert "HOME=" in (project.root / "environment.txt").read_text()
    assert_key_is_nowhere(project, result)
