"""HTTP and S3 remotes: lookups, pushes, credentials, and servers that misbehave."""

import base64
import hashlib
import threading

import pytest
from team import checkout, counted, emitted, emitted_text, win
from web_remote import WebRemote

TOKEN = {"KFORGE_REMOTE_TOKEN": "open-sesame"}


@pytest.fixture
def remote():
    with WebRemote() as server:
        yield server


def authorizations(remote):
    return {request.headers["Authorization"] for request in remote.requests}


def test_a_second_checkout_builds_the_same_sources_and_then_asks_no_more(new_project, remote):
    first = win(checkout(new_project(), 3, remote=remote.url), 1, 2)
    assert first.run("cache", "push", "--json").json()["moved"] == 2
    assert first.run("cache", "push", "--json").json()["moved"] == 0
    first.run()

    second = checkout(new_project(), 3, remote=remote.url)
    outcomes = [(row["outcome"], row["trials"]) for row in second.kernels().values()]
    assert outcomes == [("cached", 0), ("cached", 0), ("reference", 0)]
    assert emitted(second) == emitted(first)

    remote.requests.clear()
    second.run()
    assert len(remote.requests) == 1
    assert counted(second) == {"local_hits": 2, "remote_hits": 2, "misses": 2}


def test_lookups_are_in_flight_together(project, remote):
    everyone = threading.Barrier(8, timeout=60)
    remote.intercept = lambda handler: everyone.wait() < 0
    assert "warning" not in checkout(project, 8, remote=remote.url).run().err
    assert counted(project) == {"misses": 8}


def test_remotes_are_asked_in_order_and_pull_takes_the_best(new_project, remote, tmp_path):
    win(checkout(new_project(), remote=tmp_path), 1, remark="near").run("cache", "push")
    far = win(checkout(new_project(), 2, remote=remote.url), 1, 2, remark="far", seconds=1e-4)
    far.run("cache", "push")

    remote.requests.clear()
    reader = checkout(new_project(), 2, remote=f"{tmp_path} {remote.url}")
    reader.run()
    assert len(remote.requests) == 1 and "near" in emitted_text(reader)
    assert reader.run("cache", "pull", "--json").json()["moved"] == 1
    reader.run()
    assert "near" not in emitted_text(reader)


def test_a_push_leaves_a_better_entry(new_project, remote):
    for remark, seconds in (("good", 2e-4), ("best", 1e-4), ("poor", 3e-4)):
        project = checkout(new_project(), remote=remote.url)
        result = win(project, 1, remark=remark, seconds=seconds).run("cache", "push")
    assert "keeps its better entry" in result.err
    assert [b"best" in body for body in remote.objects.values()] == [True]


def hang(handler):
    return handler.server.closing.wait()


def drip(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n")
    while not handler.server.closing.wait(0.02):
        handler.wfile.write(b"k")
    return True


def babble(handler):
    handler.wfile.write(b"\x00\xffno HTTP at all\r\n\r\n")
    handler.close_connection = True
    return True


@pytest.mark.parametrize(
    ("fault", "message", "counter"),
    [
        (hang, "going on without", {"errors": 1}),
        (drip, "which is remote_timeout", {"errors": 1}),
        (babble, "going on without", {"errors": 1}),
        ((500,), "HTTP status 500", {"errors": 1}),
        ((302,), "redirects are not followed", {"errors": 1}),
        ((401,), "neither KFORGE_REMOTE_TOKEN", {"denials": 3}),
        ((200, b"<html>Sign in</html>"), "it is no kforge entry", {"refusals": 3}),
    ],
)
def test_a_bad_remote_costs_one_warning(project, remote, fault, message, counter):
    checkout(project, 3, remote=remote.url)
    if callable(fault):
        remote.intercept = fault
        project.configure(remote_timeout="300ms")
    else:
        remote.answer_all(*fault)
    err = project.run().err
    assert err.count("warning") == 1 and message in err
    assert counted(project) == {"misses": 3} | counter


def test_a_remote_that_is_down_fails_only_the_commands_that_are_about_it(project):
    with WebRemote() as remote:
        win(checkout(project, 2, remote=remote.url), 1)
    assert project.run().err.count("warning") == 1
    for action in ("push", "pull"):
        assert "not every remote" in project.run("cache", action, status=1).err


def test_one_refusal_under_load_is_tried_again(new_project, remote):
    win(checkout(new_project(), remote=remote.url), 1).run("cache", "push")
    remote.requests.clear()
    remote.intercept = lambda handler: len(remote.requests) == 1 and not handler.answer(503)
    checkout(new_project(), remote=remote.url, miss="fail").run()


@pytest.mark.parametrize(
    ("own_file", "flag", "sent"),
    [
        ("", False, False),
        ("", True, True),
        ("credential_hosts = HOST", False, True),
        ("remote = http://HOST/mine", False, True),
        ("credential_hosts = localhost", True, False),
    ],
)
def test_a_token_goes_only_to_a_host_that_the_user_named(project, remote, own_file, flag, sent):
    checkout(project, remote=remote.url).user_conf.write_text(own_file.replace("HOST", remote.host))
    project.run(*(["--remote", remote.url] if flag else []), env=TOKEN)
    assert authorizations(remote) == {"Bearer open-sesame" if sent else None}


def test_a_password_is_sent_and_never_shown(project, remote):
    remote.answer_all(401)
    checkout(project)
    runs = [
        project.run("-v", "--remote", f"http://me:pass%2Fword@{remote.host}/"),
        project.run("-v", "--remote", remote.url, env={"KFORGE_REMOTE_LOGIN": "me:pass/word"}),
        checkout(project, remote=f"http://me:pass/word@{remote.host}/").run(status=2),
    ]
    assert authorizations(remote) == {"Basic " + base64.b64encode(b"me:pass/word").decode()}
    assert not any("pass/" in run.err or "pass%" in run.err for run in runs)


def test_s3_requests_are_signed_and_a_denied_lookup_does_not_stop_a_push(project, remote):
    remote.intercept = lambda handler: handler.command == "GET" and not handler.answer(403)
    project.env |= TOKEN | {
        "AWS_ENDPOINT_URL": f"http://{remote.host}",
        "AWS_ACCESS_KEY_ID": "id",
        "AWS_SECRET_ACCESS_KEY": "secret",
        "AWS_SESSION_TOKEN": "session",
        "AWS_REGION": "eu-west-1",
    }
    win(checkout(project, 2, remote="s3://bucket/prefix"), 1).run("cache", "push")
    put = remote.requests[-1]
    assert put.method == "PUT" and put.path.startswith("/bucket/prefix/ac/")
    assert "/eu-west-1/s3/aws4_request" in put.headers["Authorization"]
    assert "x-amz-security-token" in put.headers["Authorization"]
    digest = hashlib.sha256(remote.objects[put.path]).hexdigest()
    assert put.headers["x-amz-content-sha256"] == digest

    assert "without s3:ListBucket" in project.run().err
    assert counted(project) == {"pushes": 1, "local_hits": 1, "misses": 1, "denials": 1}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("remote = ftp://localhost/x", "ftp:// is no kind of remote"),
        ("remote = http://localhost/x?y", "write http[s]://"),
        ("remote = s3://bucket@localhost/x", "write s3://BUCKET"),
        ("credential_hosts = localhost", "a project's file may not"),
        ("signing_key = ~/key", "a project's file may not"),
        ("trusted_keys = ed25519:00", "item 1 is no public key"),
    ],
)
def test_a_bad_setting_is_refused(project, line, message):
    project.write("kforge.conf", line)
    err = project.run("status", status=2).err
    assert err.startswith("kforge.conf:1:") and message in err
