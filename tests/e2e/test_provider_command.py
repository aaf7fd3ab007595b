"""command:PROGRAM, the prompt on standard input and the answer on standard output."""

import pytest
from asker import SYSTEM


@pytest.fixture
def model(project):
    def write(script):
        project.write("my model", f"#!/bin/sh\n{script}\n").chmod(0o755)
        return "command:./my model"

    return write


def test_the_output_is_the_answer(ask, model):
    question = "$(touch nothing) " + "x" * 300_000
    answer = ask(model("echo chatter >&2; cat"), question).only
    assert (answer["stop"], answer["text"]) == ("done", f"{SYSTEM}\n\n{question}")
    assert answer["estimated"] and answer["input"] > 100_000 and answer["output"] > 100_000


def test_any_bytes_become_plain_text(ask, model):
    script = r"printf '\357\273\277<think>hm</think>a\r\nb\rc\000d\377\033e'"
    assert ask(model(script)).only["text"] == "a\nb\ncd??e"


def test_an_answer_is_handed_over_while_another_program_runs(ask, model, project):
    script = "if grep -q slow; then until [ -e taken ]; do sleep 0.02; done; fi; echo ok"

    def watch(line):
        if line["kind"] == "answer":
            (project.root / "taken").touch()

    asked = ask(model(script), "slow", "quick", watch=watch, timeout=30)
    assert list(asked.texts().items()) == [("quick", "ok\n"), ("slow", "ok\n")]


def test_a_program_that_fails_stops_the_run_with_its_last_words(ask, model):
    script = "grep -q good && exec echo ok; seq 1000 >&2; echo out of credit >&2; exit 3"
    asked = ask(model(script), "good", "bad", "good too", concurrency=1, status=1)
    assert asked.texts() == {"good": "ok\n"}
    assert "exited with status 3" in asked.error and "1000 out of credit" in asked.error


def test_a_program_may_ask_to_be_run_again_later(ask, model):
    asked = ask(model("grep -q now || exit 75; echo ok"), "later", "now", concurrency=1, status=75)
    assert (asked.end, asked.texts()) == ("waiting", {"now": "ok\n"})


def test_an_absent_program_is_named(ask):
    assert "cannot run ./absent: No such file" in ask("command:./absent", status=1).error


@pytest.mark.parametrize("limit", [{"timeout": 0.1}, {"seconds": 0.1}])
def test_a_program_that_hangs_costs_its_question(ask, model, limit):
    answers = ask(model("sleep 600"), "a", "b", concurrency=1, **limit).answers.values()
    assert [(each["stop"], "time" in each["reason"]) for each in answers] == [("failed", True)] * 2


def test_endless_output_is_truncated(ask, model):
    answer = ask(model("yes | head -c 5000000")).only
    assert (answer["stop"], len(answer["text"])) == ("truncated", 4 << 20)
