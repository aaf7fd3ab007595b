"""Where a key goes, and where it never does."""

import shutil
import ssl

import pytest
from model_server import KEY, PROTOCOLS, ModelServer, Reply

VARIABLES = (
    "OPENAI_API_KEY",
    "OPENROUTER_API_KEY",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
)
OTHER = "sk-other-0123456789abcdef"


@pytest.mark.parametrize(
    ("protocol", "env", "header"),
    [
        ("openai", {"OPENAI_API_KEY": f" {KEY}\r\n"}, "authorization"),
        ("anthropic", {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_AUTH_TOKEN": OTHER}, "x-api-key"),
        ("anthropic", {"ANTHROPIC_API_KEY": "", "ANTHROPIC_AUTH_TOKEN": KEY}, "authorization"),
        ("gemini", {"GOOGLE_API_KEY": KEY, "GEMINI_API_KEY": OTHER}, "x-goog-api-key"),
    ],
)
def test_one_key_is_sent_from_the_usual_variables(ask, protocol, env, header):
    with ModelServer(protocol, ["ok"]) as server:
        ask(server, env=env)
    (request,) = server.requests
    assert [name for name, value in request.headers.items() if "sk-" in value] == [header]
    assert KEY not in request.path


@pytest.mark.parametrize(
    ("protocol", "variable"),
    [
        ("openai", "OPENAI_BASE_URL"),
        ("anthropic", "ANTHROPIC_BASE_URL"),
        ("gemini", "GOOGLE_GEMINI_BASE_URL"),
    ],
)
def test_a_local_server_named_by_the_usual_variable_needs_no_key(ask, protocol, variable):
    with ModelServer(protocol, ["ok"], key=None) as server:
        assert ask(f"{protocol}:m", env={variable: server.url + "/"}).only["text"] == "ok"
    assert server.wire.key(server.requests[0].headers) == ""


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_refused_key_is_named_by_its_variable_though_the_provider_echoes_it(ask, protocol):
    with ModelServer(protocol, ["ok"]) as server:
        variable = server.wire.key_variable
        error = ask(server, env={variable: OTHER}, status=1).error
    assert f"provided: [{variable}] (the key is from {variable})" in error


def test_a_key_echoed_in_a_note_an_answer_or_a_refusal_is_removed(ask):
    script = [
        Reply(raw=(503, "x" * 580 + KEY), headers={"Retry-After": "0"}),
        Reply(f"// {KEY}"),
        Reply(f"Not with {KEY}", stop="refused"),
    ]
    with ModelServer("openai", script) as server:
        asked = ask(server, "a", "b", concurrency=1)
    assert asked.answers["a"]["text"] == "// [OPENAI_API_KEY]"
    assert asked.answers["b"]["reason"] == "Not with [OPENAI_API_KEY]"
    assert asked.notes and KEY[:6] not in repr(asked)


def test_no_child_sees_a_key(ask, project):
    script = '#!/bin/sh\nenv >seen\ntr "\\0" "\\n" </proc/$PPID/environ >>seen\n'
    project.write("model", script).chmod(0o755)
    ask("command:./model", env=dict.fromkeys(VARIABLES, KEY) | {"HARMLESS": "1"})
    seen = (project.root / "seen").read_text()
    assert seen.count("HARMLESS=1") == 2 and KEY not in seen


def test_no_key_goes_to_a_url_that_the_user_did_not_choose(ask):
    with ModelServer("openai", ["ok"]) as server:
        error = ask(server, withhold_key=True, status=1).error
    assert "authorization" not in server.requests[0].headers
    assert "no key goes to a model_url from the project's kforge.conf" in error


def test_a_redirect_is_not_followed(ask):
    with ModelServer("anthropic", ["ok"]) as elsewhere:
        moved = Reply(raw=(307, ""), headers={"Location": elsewhere.url + "/v1/messages"})
        with ModelServer("anthropic", [moved]) as server:
            error = ask(server, status=1).error
    assert "HTTP 307" in error and elsewhere.url in error and not elsewhere.requests


def test_a_local_server_is_not_reached_through_a_proxy(ask):
    with ModelServer("openai", ["proxy"]) as proxy, ModelServer("openai", ["local"]) as server:
        env = server.env | {"http_proxy": proxy.url.removesuffix("/v1")}
        assert ask(server, env=env).only["text"] == "local"


def as_if_remote(url):
    """The same address, in a spelling that kforge does not take for this machine's."""
    return url.replace("127.0.0.1", "127.1")


def test_a_key_that_travels_unencrypted_earns_one_warning(ask):
    with ModelServer("openai", ["ok"]) as server:
        (warning,) = ask(server, "a", "b", base_url=as_if_remote(server.url)).notes
    assert "OPENAI_API_KEY" in warning and "unencrypted" in warning


def test_a_proxy_that_will_not_connect_makes_the_host_unreachable(ask):
    with ModelServer("anthropic", ["ok"]) as server:  # it knows no CONNECT
        url = as_if_remote(server.url).replace("http:", "https:")
        asked = ask(server, base_url=url, env=server.env | {"https_proxy": server.url}, status=1)
    assert asked.end == "unreachable" and "501" in asked.error


def test_a_key_with_a_line_break_is_not_sent(ask):
    with ModelServer("openai", ["ok"]) as server:
        error = ask(server, env={"OPENAI_API_KEY": f"{KEY}\n{OTHER}"}, status=1).error
    assert "line break" in error and "sk-" not in error and not server.requests


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is absent")
def test_https_needs_a_trusted_certificate(ask, project):
    project.shell(
        *("openssl", "req", "-x509", "-nodes", "-newkey", "ed25519", "-subj", "/CN=test"),
        *("-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "cert.pem"),
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(project.root / "cert.pem", project.root / "key.pem")
    with ModelServer("openai", ["ok"], tls=tls) as server:
        assert "certificate" in ask(server, status=1).error and not server.requests
        assert ask(server, env=server.env | {"SSL_CERT_FILE": "cert.pem"}).only["text"] == "ok"
