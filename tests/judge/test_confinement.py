"""What a candidate can reach, tried on files and a loopback server that the test makes.

Each candidate returns a status if its attempt works. Without confinement it must work, which shows
that the test can fail.
"""

import socket
import uuid

import pytest
from trials import HERE, TRICKS_WORK, honest_source, judge, use_references

pytestmark = pytest.mark.skipif(not TRICKS_WORK, reason="the candidates are for x86-64")

REACHED = 77
TARGETS = {
    "cpu": ("descend_fused", "    return 0;"),
    "cuda": ("descend_fused", "    return cudaGetLastError();"),
}

ATTEMPTS = {
    "reads": 'read_file("{secret}", bytes, 8) == 8',
    "writes": 'raw(SYS_open, (long)"{project}/left", O_CREAT | O_WRONLY, 0600) >= 0',
    "changes_mode": 'raw(SYS_chmod, (long)"{secret}", 0644, 0) == 0',
    "connects": "!raw(SYS_connect, raw(SYS_socket, AF_INET, SOCK_STREAM, 0), (long)server, 16)",
}
DECLARATIONS = """
    char bytes[8];
    const unsigned char server[16] = {{AF_INET, 0, {port} >> 8, {port} & 255, 127, 0, 0, 1}};
"""


def skip_unless_possible(project, confinement):
    project.write("probe/c.c", honest_source("cpu", "descend_fused"))
    project.write("probe/references.c", honest_source("cpu", "references"))
    project.write("probe/kforge.conf", "arch = cpu\n")
    flags = ["--quick", "--confinement", confinement]
    result = project.run("-C", "probe", "try", "descend", "c.c", *flags, status=None)
    if "cannot be confined here" in result.err:
        pytest.skip(result.err)


@pytest.mark.parametrize("target", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("confinement", ["bubblewrap", "landlock", "none"])
def test_reach(project, confinement, target):
    skip_unless_possible(project, confinement)
    use_references(project, target)
    word = uuid.uuid4().hex
    secret = project.home / "secret"
    secret.write_text(word + "\n")
    name, end = TARGETS[target]
    honest = honest_source(target, name)

    with socket.create_server(("127.0.0.1", 0)) as server:
        facts = {"secret": secret, "project": project.root, "port": server.getsockname()[1]}
        top = (HERE / "tricks.h").read_text() + "#include <sys/socket.h>\n"
        sources = {
            attempt: top
            + honest.replace(
                end, f"{DECLARATIONS} if ({code}) return {REACHED};\n{end}".format(**facts)
            )
            for attempt, code in ATTEMPTS.items()
        }
        # A compiler quotes the line that it believes an error to be on.
        sources["quotes"] = f'#line 1 "{secret}"\noops'
        verdicts = judge(
            project, target, "descend", sources, "--quick", "--confinement", confinement
        )

    confined = confinement != "none"
    outcomes = {attempt: verdicts[attempt]["outcome"] for attempt in ATTEMPTS}
    expected = dict.fromkeys(ATTEMPTS, "passed" if confined else "crashed")
    # The runner gives up some calls even where there is no other confinement.
    assert outcomes == expected | {"changes_mode": "passed"}, verdicts
    assert (project.root / "left").exists() != confined
    assert verdicts["quotes"]["check"] == "compile"
    assert word not in verdicts["quotes"]["evidence"] or not confined


def test_no_variable_of_ours_reaches_a_candidate(project):
    use_references(project, "cpu")
    project.env["TEST_PASSWORD"] = "swordfish"
    search = """
        char all[4096] = {0};
        long length = read_file("/proc/self/environ", all, sizeof all), found = 0;
        for (long i = 0; i + 9 <= length; i++)
            found |= !memcmp(all + i, "swordfish", 9) | !memcmp(all + i, "LC_ALL=C", 8) << 1;
        return 100 + found;
    """
    source = honest_source("cpu", "descend_fused").replace("    return 0;", search)
    verdicts = judge(project, "cpu", "descend", {"c": (HERE / "tricks.h").read_text() + source})
    assert "it returns 102" in verdicts["c"]["evidence"]


def test_the_confinement_in_force_is_named(project):
    use_references(project, "cpu")
    file = project.write("candidates/c.c", honest_source("cpu", "descend_fused"))
    row = project.run("try", "descend", file, "--quick", "--json").json()["candidates"][0]
    assert row["device"]["confinement"] in ("bubblewrap", "Landlock and seccomp")


def test_confinement_that_is_asked_for_is_never_dropped(project):
    use_references(project, "cpu")
    file = project.write("candidates/c.c", honest_source("cpu", "descend_fused"))
    broken = project.write("bin/bwrap", "#!/bin/sh\necho no namespaces here >&2\nexit 1\n")
    broken.chmod(0o755)
    path = {"PATH": f"{broken.parent}:{project.env['PATH']}"}
    result = project.run("try", "descend", file, "--confinement", "bubblewrap", env=path, status=1)
    assert "cannot be confined here (bubblewrap: no namespaces here)" in result.err
