"""Where settings come from, and how far each place is trusted."""

import pytest
from samples import SLOW


@pytest.fixture(autouse=True)
def lift(project):
    project.write("src/lift.c", SLOW)


def archs(project, *args, **env):
    rows = project.run("status", "--json", *args, env=env).json()["kernels"]
    return [row["arch"] for row in rows]


def test_each_place_beats_the_next(project):
    project.write("kforge.conf", "")
    project.user_conf.write_text("arch = sm_70\n")
    assert archs(project) == ["sm_70"]
    project.configure(arch="sm_75")
    assert archs(project) == ["sm_75"]
    assert archs(project, KFORGE_ARCH="") == ["sm_75"]
    assert archs(project, KFORGE_ARCH="sm_80") == ["sm_80"]
    assert archs(project, "--arch=sm_86", KFORGE_ARCH="sm_80") == ["sm_86"]


def test_a_repeated_flag_adds_to_its_list(project):
    assert archs(project, "--arch", "sm_80", "--arch", "sm_90,sm_80") == ["sm_80", "sm_90"]


def test_the_xdg_folders_are_honoured(project):
    project.write("kforge.conf", "")
    project.write("../xdg/kforge/kforge.conf", "arch = sm_70")
    xdg = str(project.root.parent / "xdg")
    assert archs(project, XDG_CONFIG_HOME=xdg) == ["sm_70"]
    assert f"cache: {xdg}/kforge\n" in project.run("status", "-v", env={"XDG_CACHE_HOME": xdg}).err


def test_paths_start_at_the_root_in_a_file_and_here_in_a_flag(project):
    project.configure(miss="reference", out='"gen 1"')
    project.run("-C", "src")
    assert (project.root / "gen 1/kforge_kernels.h").exists()
    project.run("-C", "src", "--out", "gen2")
    assert (project.root / "src/gen2/kforge_kernels.h").exists()


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbfarch = sm_80 sm_90\r\nmiss = fail\r\n",
        b"# mine\rarch = sm_80 sm_90\r",
        "arch = sm_80 sm_90\r\n".encode("utf-16"),
        "arch\u00a0= \u201csm_80 sm_90\u201d".encode(),
        b"\tARCH:\t'SM_80', \"sm_90\"  # both\nMax-Time = 2 Min\nPush = ON\nmiss = 'Fail'",
        b"# caf\xe9\narch = sm_80, \\\n   sm_90\n",
    ],
)
def test_a_file_as_people_save_it(project, content):
    (project.root / "kforge.conf").write_bytes(content)
    assert archs(project) == ["sm_80", "sm_90"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (" max_tmie = 3", "2:2: error: 'max_tmie' is no setting; did you mean 'max_time'?"),
        ("miss = fial", "2:8: error: miss is 'fial'; did you mean 'fail'?"),
        ("rounds = 0", "2:10: error: rounds is '0'; use a whole number from 1"),
        ("max_time = soon", "2:12: error: max_time is 'soon'; use a time such as 90s"),
        ("arch = hopper", "2:8: error: arch: 'hopper' is no architecture"),
        ("beam = 3", "2:1: error: beam was already set on line 1"),
        ("out = $HOME/gen", "2:7: error: out is '$HOME/gen'; variables are not expanded"),
        ("runner = srun", "2:10: error: a project's file may not name a program"),
        ("confinement = none", "2:15: error: confinement is 'none'; a project's file may not"),
        ("flags = -fplugin=x.so", "2:9: error: a project's file may not give '-fplugin=x.so'"),
    ],
)
def test_a_bad_line_is_pointed_at(project, line, message):
    project.write("kforge.conf", f"beam = 2\n{line}\n")
    first, quote, caret = project.run("status", status=2).err.splitlines()
    assert first.startswith(f"kforge.conf:{message}")
    assert quote == line
    assert len(caret) == int(message.split(":")[1])


def test_a_project_may_strengthen_the_confinement_only(project):
    project.configure(confinement="required")
    project.run("status")
    project.run("status", "--confinement", "none")
    project.user_conf.write_text("confinement = bubblewrap\n")
    assert "may not weaken" in project.run("status", status=2).err


def test_a_misspelt_variable_gets_a_warning(project):
    result = project.run(
        "status", env={"KFORGE_ROUND": "3", "KFORGE_LIB": "x", "KFORGE_TRACE": "1"}
    )
    assert result.err == "kforge: warning: KFORGE_ROUND is no setting; did you mean 'rounds'?\n"


def test_a_file_that_is_no_text_or_too_large_is_refused(project):
    (project.root / "kforge.conf").write_bytes(b"arch = cpu\0\n")
    assert "this is not text" in project.run("status", status=2).err
    (project.root / "kforge.conf").write_bytes(b"#" * (2**20 + 1))
    assert "over the limit" in project.run("status", status=2).err
