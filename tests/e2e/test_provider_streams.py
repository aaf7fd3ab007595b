"""Answers from a service: their text, their end, their cost, and many at once."""

import json
import threading

import pytest
from asker import SYSTEM
from model_server import PROTOCOLS, ModelServer, Reply, Usage

each_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)
CODE = "Use \"×\" and 🚀:\n```c\nint f(void)\n{\n\treturn '\\n';\n}\n```\n"


@each_protocol
def test_an_answer_arrives_whole_with_its_usage_and_without_thinking(ask, protocol):
    reply = Reply(CODE, thinking="Let me think about it.", usage=Usage(900, 700, 51))
    with ModelServer(protocol, [reply]) as server:
        answer = ask(server, CODE).only
    (request,) = server.requests
    assert (request.model, request.system, request.user) == ("test-model", SYSTEM, CODE)
    assert request.max_tokens == 1000
    assert (answer["stop"], answer["text"], answer["reason"]) == ("done", CODE, "")
    assert (answer["input"], answer["cached"], answer["output"]) == (900, 700, 51)
    assert not answer["estimated"] and "cost" not in answer


@each_protocol
def test_truncation_and_refusal_are_answers(ask, protocol):
    with ModelServer(protocol, lambda request: Reply("No.", stop=request.user)) as server:
        answers = ask(server, "truncated", "refused").answers
    assert (answers["truncated"]["stop"], answers["truncated"]["text"]) == ("truncated", "No.")
    assert answers["refused"]["stop"] == "refused" and answers["refused"]["reason"]
    assert len(server.requests) == 2


def test_inline_thinking_is_removed_though_its_tags_straddle_events(ask):
    with ModelServer("openai", ["<think>\n```c\nwrong\n```\n</think>\n\n" + CODE]) as server:
        assert ask(server).only["text"] == CODE


def test_a_cost_that_the_server_states_is_passed_on(ask):
    with ModelServer("openai", [Reply("ok", usage=Usage(10, 0, 2, cost=0.0125))]) as server:
        assert ask(server).only["cost"] == 0.0125


def test_an_answer_without_usage_or_sentinel_is_kept_and_its_tokens_estimated(ask):
    stream = json.dumps({"choices": [{"delta": {"content": "x" * 300}, "finish_reason": "stop"}]})
    with ModelServer("openai", [Reply(raw=(200, f"data: {stream}"))]) as server:
        answer = ask(server).only
    assert (answer["stop"], answer["output"], answer["estimated"]) == ("done", 100, True)
    assert answer["input"] > 0 and len(server.requests) == 1


def test_a_gateway_may_answer_without_streaming(ask):
    def whole(request):
        return Reply(raw=(200, json.dumps(server.wire.completion(request, Reply(CODE)), indent=2)))

    with ModelServer("openai", whole) as server:
        assert ask(server).only["text"] == CODE


def test_a_prompt_that_is_not_utf8_is_mended(ask):
    with ModelServer("openai", ["ok"]) as server:
        ask(server, "caf\udce9 au lait")
    assert server.requests[0].user == "caf? au lait"


@each_protocol
def test_an_answer_is_handed_over_while_another_still_streams(ask, protocol):
    gate = threading.Event()
    handed_over, under_way = [], []

    def watch(line):
        if line["kind"] == "answer":
            handed_over.append(line["id"])
        if line["kind"] == "progress" and line["answered"] == 1 and line["tokens"] > 0:
            under_way.append(line["running"])
            gate.set()

    def script(request):
        return Reply(CODE, gate=gate if request.user == "slow" else None)

    with ModelServer(protocol, script) as server:
        assert ask(server, "slow", "quick", watch=watch).texts() == {"slow": CODE, "quick": CODE}
    assert handed_over == ["quick", "slow"] and under_way[0] == 1


def test_as_many_run_at_once_as_are_allowed(ask):
    together = threading.Barrier(3, timeout=30)
    lines = []

    def script(request):
        together.wait()
        return request.user.upper()

    questions = [f"question {number}" for number in range(9)]
    with ModelServer("openai", script) as server:
        asked = ask(server, *questions, concurrency=3, watch=lines.append)
    assert asked.texts() == {question: question.upper() for question in questions}
    assert max(line.get("running", 0) for line in lines) == 3


def test_anthropic_gets_cache_marks_and_one_request_first_to_fill_the_cache(ask):
    reported, running = threading.Event(), []

    def watch(line):
        if line["kind"] == "progress":
            running.append(line["running"])
            reported.set()

    def script(request):
        reported.wait(30)
        return "ok"

    with ModelServer("anthropic", script) as server:
        ask(server, "kernel: a", "kernel: b", "kernel: c", shared=len("kernel:"), watch=watch)
    assert running[0] == 1
    mark = {"type": "text", "cache_control": {"type": "ephemeral"}}
    body = server.requests[0].body
    assert body["system"] == [mark | {"text": SYSTEM}]
    assert body["messages"][0]["content"] == [
        mark | {"text": "kernel:"},
        {"type": "text", "text": " a"},
    ]


def test_at_the_deadline_open_questions_fail_and_report_what_they_spent(ask):
    with ModelServer("openai", [Reply("x" * 600, fault="silence")]) as server:
        answers = ask(server, "begun", "not begun", concurrency=1, seconds=1.5).answers
    assert [answer["stop"] for answer in answers.values()] == ["failed", "failed"]
    assert [answer["output"] for answer in answers.values()] == [100, 0]
    assert "time" in answers["begun"]["reason"]


def test_a_caller_that_cannot_record_an_answer_stops_the_asking(ask):
    with ModelServer("openai", ["ok"]) as server:
        asked = ask(server, "a", "b", "c", concurrency=1, answers_wanted=1, status=1)
    assert "no more answers" in asked.error and len(server.requests) == 2
