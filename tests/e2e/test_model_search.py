"""One search by two models, with repairs, knobs, edits and a combination, seen from every side."""

import json
from types import SimpleNamespace

import pytest
from model_server import ModelServer, Reply, Usage
from prefix_sum import BROKEN, LINEAR, WRONG, code, idea, search_folder, set_up, subject

# The volatile sums make each time follow the length of a block, whatever the compiler.
PADDING = "// A long parent may be answered with edits.\n" * 70
BLOCKED = f"""\
// tune BLOCK=128,32
{PADDING}int kf_prefix_cpu(const int *x, int *y, int n)
{{
    for (int i = 0; i < n; i++) {{
        int start = i / BLOCK * BLOCK;
        volatile int sum = start ? y[start - 1] : 0;
        for (int j = start; j <= i; j++)
            sum += x[j];
        y[i] = sum;
    }}
    return 0;
}}
"""
QUARTERED = BLOCKED.replace("// tune BLOCK=128,32", "#define BLOCK 256").replace(PADDING, "")
EDIT = """HOW: by an edit
<<<<<<< SEARCH
int start = i / BLOCK * BLOCK;
=======
        int start = i;
>>>>>>> REPLACE
<<<<<<< SEARCH
volatile int sum = start ? y[start - 1] : 0;
=======
int sum = start ? y[start - 1] : 0;
>>>>>>> REPLACE
"""


def answer(request):
    turn = request.user.split("# Your turn")[-1]
    if subject(request) == "repair":
        return code(BLOCKED if "undeclared" in turn else QUARTERED)
    if subject(request) == "code":
        return EDIT if "Shrink" in turn else code(BROKEN if "Sum in blocks" in turn else WRONG)
    if "# A second program" in request.user:
        return idea("Shrink <b>blocks</b> to one element.", "SHOWS: gather\nCOMBINES: yes")
    if "The program to beat is the reference" in request.user:
        return idea("Sum in blocks.") + idea("Sum in quarters.")
    return ""


@pytest.fixture(scope="module")
def search(new_project):
    prices = "openai:a=2/10/1 openai:b=0/1"
    project = set_up(new_project(), rounds=2, ideas=2, sweep=1, prices=prices)

    def script(request):
        return Reply(answer(request), usage=Usage(1000, 400, 100))

    with ModelServer("openai", script) as server:
        flags = ("--model", "openai:a,openai:b", "--model-url", server.url)
        result = project.run(*flags, "--json", env=server.env)
    return SimpleNamespace(project=project, result=result, requests=server.requests)


def asked(search, what):
    return [request for request in search.requests if subject(request) == what]


def test_the_winner_is_the_edited_parent(search):
    assert search.result.json()["kernels"][0]["outcome"] == "tuned"
    (winner,) = search.project.run("show", "prefix", "--json").json()["winners"]
    assert "int start = i;" in winner["source"] and PADDING in winner["source"]
    first, second = winner["trail"]
    assert (first["round"], first["idea"], first["setting"]) == (1, "Sum in blocks.", "BLOCK=32")
    assert (second["how"], second["shows"], second["shown"]) == ("by an edit", "gather", False)
    assert second["reasoner"].startswith("openai:")


def test_questions_start_alike_and_hold_what_is_known(search):
    assert len({request.system for request in search.requests}) == 1
    assert "{{" not in search.requests[0].system
    first = search.requests[0].user
    for part in ("sum += x[j];", "range -100..100", "int kf_prefix_cpu(", "Sums repeat {{name}}."):
        assert part in first
    later = asked(search, "code")[-1].user
    assert later.startswith(first[: first.index("Nothing yet.")])
    assert "- Round 1: Sum in quarters.\n  Result: " in later
    assert "// tune BLOCK=32,128" in later and "- BLOCK=128: " in later
    assert "# A second program" in later and "<<<<<<< SEARCH" in later


def test_failures_go_back_to_their_authors_with_the_evidence(search):
    authors = {"Sum in blocks" in r.user: r.model for r in asked(search, "code")[:2]}
    assert set(authors.values()) == {"a", "b"}
    repairs = {"Outcome: did not" in request.user: request for request in asked(search, "repair")}
    assert BROKEN in repairs[True].user and repairs[True].model == authors[True]
    assert WRONG in repairs[False].user and "Outcome: wrong" in repairs[False].user


def test_tokens_and_cost_are_counted_by_model(search):
    accounts = {row["model"]: row for row in search.result.json()["kernels"][0]["models"]}
    for model, each in (("a", (600 * 2 + 400 * 1 + 100 * 10) / 1e6), ("b", 100 / 1e6)):
        count = sum(request.model == model for request in search.requests)
        account = accounts[f"openai:{model}"]
        assert (account["input_tokens"], account["output_tokens"]) == (1000 * count, 100 * count)
        assert account["cost"] == pytest.approx(each * count)
        assert f"openai:{model}: {count} answers" in search.result.err


def test_show_gives_each_round(search):
    text = search.project.run("show", "prefix").out
    assert "round 2, model: best so far" in text and "without all of 'gather'" in text
    (latest,) = search.project.run("show", "prefix", "--json").json()["searches"]
    first, second = latest["rounds"]
    assert latest["finished"] and second["speedup"] > first["speedup"] > 1


def test_the_dataset_holds_every_attempt(search):
    rows = [json.loads(line) for line in search.project.run("dataset").out.splitlines()]
    assert len(rows) == search.result.json()["kernels"][0]["trials"]
    by_id = {row["attempt"]: row for row in rows}
    broken = next(row for row in rows if row["code"] == BROKEN)
    assert (broken["reward"], broken["seconds"], broken["parent"]) == (0, None, None)
    assert any(row["mends"] == broken["attempt"] and row["code"] == BLOCKED for row in rows)

    child = next(row for row in rows if row["round"] == 2)
    assert (
        by_id[child["parent"]]["code"] == BLOCKED and by_id[child["partner"]]["code"] == QUARTERED
    )
    speedup = child["reference_seconds"] / child["seconds"]
    assert child["reward"] == pytest.approx(0.3 + speedup, rel=1e-3)
    sent = asked(search, "code")[-1]
    assert [each["content"] for each in child["messages"]] == [sent.system, sent.user, EDIT]
    assert "Shrink" in child["idea"]["messages"][-1]["content"]


def test_the_journal_holds_no_path(search):
    for file in search_folder(search.project).iterdir():
        assert str(search.project.root.parent) not in file.read_text()


def test_a_later_question_tells_of_a_failed_variant(project):
    set_up(project, rounds=2, variants=2, repairs=0)
    programs = iter([LINEAR, WRONG])

    def script(request):
        if subject(request) == "code":
            return code(next(programs))
        return idea("Keep a running sum.") if "Nothing yet." in request.user else ""

    with ModelServer("openai", script) as server:
        project.run("--model", "openai:m", "--model-url", server.url, env=server.env)
    assert "from the reference\n  Another program for it: wrong" in server.requests[-1].user
