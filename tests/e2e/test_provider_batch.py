"""batch:FOLDER, where requests wait in a file and results come back in others."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from asker import SYSTEM
from model_server import KEY, Reply, Usage, answer_batch

MODEL = "batch:tray"
WAITING = 75


@pytest.fixture
def folder(project):
    return project.root / "tray"


def open_requests(folder):
    return [json.loads(line) for line in (folder / "requests.jsonl").read_text().splitlines()]


def open_questions(folder):
    return [request["body"]["messages"][-1]["content"] for request in open_requests(folder)]


def shout(request):
    return request.user.upper()


def test_questions_wait_in_a_file_until_their_results_arrive(ask, folder):
    asked = ask(MODEL, "a/b " * 20, "two", batch_model="m", effort="low", status=WAITING)
    assert asked.end == "waiting" and "2 answers: submit tray/requests.jsonl" in asked.error
    first, second = open_requests(folder)
    assert re.fullmatch(r"[A-Za-z0-9-]{1,64}", first["custom_id"])
    assert (second["method"], second["url"]) == ("POST", "/v1/chat/completions")
    assert second["body"] == {
        "model": "m",
        "messages": [{"role": "system", "content": SYSTEM}, {"role": "user", "content": "two"}],
        "max_completion_tokens": 1000,
        "reasoning_effort": "low",
    }

    answer_batch(folder, lambda request: Reply(shout(request), usage=Usage(40, 8, 5)))
    asked = ask(MODEL, "a/b " * 20, "two", batch_model="m", effort="low")
    assert asked.texts() == {"a/b " * 20: "A/B " * 20, "two": "TWO"}
    assert [asked.answers["two"][count] for count in ("input", "cached", "output")] == [40, 8, 5]
    assert not (folder / "requests.jsonl").exists()


def test_asking_again_adds_nothing_even_under_another_token_limit(ask, folder):
    ask(MODEL, "one", status=WAITING)
    before = (folder / "requests.jsonl").stat()
    ask(MODEL, "one", max_tokens=500, status=WAITING)
    assert (folder / "requests.jsonl").stat().st_ino == before.st_ino


def test_a_renamed_file_is_under_way_and_a_lost_one_is_written_again(ask, folder):
    ask(MODEL, "one", status=WAITING)
    (folder / "requests.jsonl").rename(folder / "sent.jsonl")
    ask(MODEL, "one", "two", status=WAITING)
    assert open_questions(folder) == ["two"]

    (folder / "sent.jsonl").unlink()
    ask(MODEL, "one", "two", status=WAITING)
    assert open_questions(folder) == ["two", "one"]


def test_the_answers_that_are_there_are_taken_while_others_wait(ask, folder):
    ask(MODEL, "one", status=WAITING)
    answer_batch(folder, shout)
    assert ask(MODEL, "two", "one", status=WAITING).texts() == {"one": "ONE"}
    assert open_questions(folder) == ["two"]


def test_searches_with_the_same_ids_share_a_folder_at_the_same_time(ask, folder):
    def search(kernel, status=0):
        return ask(MODEL, "ideas", "code", system=kernel, status=status).texts()

    kernels = [f"kernel {number}" for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(search, kernels, [WAITING] * 8))
    assert len(answer_batch(folder, lambda request: request.system + request.user)) == 16
    for kernel in kernels:
        assert search(kernel) == {"ideas": kernel + "ideas", "code": kernel + "code"}


def test_an_expired_request_is_offered_again_a_few_times(ask, folder):
    ids = set()
    for _ in range(3):
        ask(MODEL, status=WAITING)
        (request,) = open_requests(folder)
        ids.add(request["custom_id"])
        answer_batch(folder, [Reply(fault="expired")])
    answer = ask(MODEL).only
    assert (len(ids), answer["stop"], answer["reason"]) == (3, "failed", "The batch expired")


def test_truncated_refused_and_overlong_results(ask, folder):
    questions = ("truncated", "refused", "failed")
    ask(MODEL, *questions, status=WAITING)
    answer_batch(folder, [Reply(stop="truncated"), Reply(stop="refused"), Reply(fault="too_long")])
    answers = ask(MODEL, *questions).answers
    assert tuple(answers[question]["stop"] for question in questions) == questions


def test_a_fatal_result_stops_the_run_until_a_better_one_comes(ask, folder):
    ask(MODEL, status=WAITING)
    answer_batch(folder, [Reply(fault="unknown_model")])
    error = ask(MODEL, status=1).error
    assert "tray/results-1.jsonl:1: error: HTTP 404: The model does not exist" in error
    answer_batch(folder, [f"ok {KEY}"])
    assert ask(MODEL, env={"OPENAI_API_KEY": KEY}).only["text"] == "ok [OPENAI_API_KEY]"


@pytest.mark.parametrize(
    ("result", "stop"),
    [
        ({"response": {"body": {"choices": [{"message": {"content": "ok"}}]}}}, "done"),
        ({"response": {"choices": [{"message": {"content": "ok"}}]}, "error": None}, "done"),
        ({"response": {"status_code": 400, "body": None}, "error": "context length"}, "failed"),
        ({"response": None, "error": {"error": {"message": "context length"}}}, "failed"),
    ],
)
def test_the_layouts_of_other_writers(ask, folder, result, stop):
    ask(MODEL, status=WAITING)
    line = json.dumps({"custom_id": open_requests(folder)[0]["custom_id"]} | result)
    (folder / "OUT.JSONL").write_bytes(f"\ufeff\r\n \t\r\n  {line} ".encode())
    assert ask(MODEL).only["stop"] == stop


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("out.jsonl", '\r\n\r\n{"custom_id": "x", "resp', "out.jsonl:3: error: this line is not"),
        ("out.jsonl", '{"response": {}}', 'out.jsonl:1: error: this line has no "custom_id"'),
        ("out.jsonl", '{"custom_id": "x", "text": ""}', "out.jsonl:1: error: this result has"),
        ("out.jsonl", "{\0}\0", "out.jsonl: error: this file is not UTF-8"),
        ("requests.jsonl", '{"custom_id": "x", "response": {}}', "a file of another name"),
    ],
)
def test_a_damaged_file_is_named_and_nothing_is_lost(ask, folder, name, text, words):
    ask(MODEL, "one", status=WAITING)
    (folder / name).write_text(text)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert words in ask(MODEL, "one", "two", status=1).error
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
