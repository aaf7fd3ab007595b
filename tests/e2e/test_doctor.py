"""kforge doctor: each thing that is missing, with its remedy."""

import pytest
from team import checkout, win
from web_remote import WebRemote


def checks(project, *args, status=0, env=None):
    found = project.run("doctor", "--json", *args, status=status, env=env).json()["checks"]
    assert all((check["health"] == "ok") == (check["remedy"] is None) for check in found)
    return {check["topic"]: check for check in found}


def test_a_sound_machine_passes_and_is_left_alone(project):
    found = checks(project)
    assert {found[topic]["health"] for topic in ("C compiler", "cache", "model")} == {"ok"}
    assert {"GPUs", "CUDA compiler", "confinement", "remote"} < set(found)
    assert not project.cache.exists() and not project.out.exists()


def test_a_compiler_is_a_problem_only_where_it_is_needed(project):
    assert checks(project, status=1, env={"CC": "nowhere"})["C compiler"]["health"] == "problem"
    without = {"NVCC": "nowhere"}
    assert checks(project, env=without)["CUDA compiler"]["health"] == "limited"
    found = checks(project, "--arch", "sm_75", status=1, env=without)
    assert found["CUDA compiler"]["health"] == "problem"


def test_absent_hardware_and_no_confinement_are_limits(project):
    found = checks(project, "--arch", "aarch64,x86-64", "--confinement", "none")
    assert {found[f"arch {name}"]["health"] for name in ("aarch64", "x86-64")} == {"ok", "limited"}
    assert "all your rights" in found["confinement"]["detail"]


def test_a_damaged_cache_is_named_and_not_touched(project):
    win(checkout(project), 1)
    assert checks(project)["cache"]["detail"].startswith("1 entry in")
    database = project.cache / "cache-1.mdb"
    database.write_bytes(b"rubbish" * 5000)
    assert "cache check" in checks(project)["cache"]["remedy"]
    assert database.read_bytes() == b"rubbish" * 5000


@pytest.mark.parametrize(
    ("answer", "health"), [(404, "ok"), (403, "limited"), (500, "problem"), (200, "problem")]
)
def test_a_remote_is_asked(project, answer, health):
    with WebRemote() as remote:
        remote.answer_all(answer)
        found = checks(project, "--remote", remote.url, status=int(health == "problem"))
    assert found["remote"]["health"] == health
    assert {request.method for request in remote.requests} == {"GET"}
    assert "trusted_keys" in found["signatures"]["remedy"]


def test_a_model_is_checked_without_a_question(project):
    assert "nowhere" in checks(project, "--model", "command:nowhere", status=1)["model"]["detail"]
    with WebRemote() as server:
        model = ("--model", "openai:any", "--model-url", server.url)
        shown = project.run("doctor", *model, env={"OPENAI_API_KEY": "secret-of-the-test"})
    assert "openai:any is set up" in shown.out and "secret" not in shown.out + shown.err
    assert not server.requests


def test_the_text_puts_a_remedy_under_its_finding(project):
    result = project.run("doctor", "--remote", "nowhere", status=1)
    lines = result.out.splitlines()
    (at,) = (i for i, line in enumerate(lines) if line.startswith("problem  remote"))
    assert "-> correct 'remote'" in lines[at + 1]
    assert "found 1 problem" in result.err
