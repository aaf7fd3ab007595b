"""One checkout tunes, signs and pushes to a real server, and another builds from that."""

import daemons
import pytest
from samples import MATMUL, SMALL_SEARCH
from team import counted, emitted, new_key

pytestmark = pytest.mark.heavy

WRONG_CREDENTIALS = {"KFORGE_REMOTE_LOGIN": "writer:wrong", "AWS_SECRET_ACCESS_KEY": "wrong"}


@pytest.mark.parametrize("server", [daemons.nginx, daemons.seaweedfs], ids=lambda f: f.__name__)
def test_a_second_checkout_builds_the_same_sources_with_no_trial(new_project, tmp_path, server):
    tuner, reader = new_project(), new_project()
    key = new_key(tuner)
    with server(tmp_path) as service:
        for project in (tuner, reader):
            project.write("matmul.c", MATMUL)
            project.configure(remote=service.address, trusted_keys=key, **SMALL_SEARCH)
            project.env |= service.env
        reader.run("--miss", "fail", status=3)

        result = tuner.run("--push")
        assert "tuned" in result.out and "warning" not in result.err, result.err
        assert counted(tuner) == {"misses": 1, "pushes": 1}
        row = reader.kernels("--miss", "fail")["matmul"]
        assert (row["outcome"], row["trials"]) == ("cached", 0)
        assert emitted(reader) == emitted(tuner)
        assert counted(reader) == {"misses": 1, "remote_hits": 1}

        elsewhere = ["cache", "push", "--remote", f"{service.address}/other"]
        assert "HTTP status 40" in tuner.run(*elsewhere, status=1, env=WRONG_CREDENTIALS).err
        assert counted(tuner)["denials"] == 1


def test_a_certificate_that_is_not_trusted_is_refused(project, tmp_path):
    project.write("matmul.c", MATMUL)
    with daemons.nginx(tmp_path) as service:
        assert "certificate" in project.run("status", "--remote", service.address).err
