"""kforge init: the first kforge.conf."""

import re

import pytest


@pytest.fixture
def conf(project):
    path = project.root / "kforge.conf"
    path.unlink()
    return path


def test_the_file_names_explicit_architectures(project, conf):
    project.run("init", "--arch", "cpu,sm_90a")
    assert re.search(r"^arch = (x86-64\S*|aarch64) sm_90$", conf.read_text(), re.MULTILINE)


def test_every_commented_setting_is_valid(project, conf):
    project.run("init")
    text, count = re.subn(r"^# (\w+ = )", r"\1", conf.read_text(), flags=re.MULTILINE)
    assert count > 5
    conf.write_text(text)
    (project.root / "src").mkdir()
    assert project.kernels("status") == {}


def test_a_file_that_is_there_stays(project, conf):
    conf.write_text("arch = sm_80\n")
    (project.root / "src").mkdir()
    assert "stays as it is" in project.run("init").err
    assert "stays as it is" in project.run("init", "-C", "src").err
    assert conf.read_text() == "arch = sm_80\n"
    assert not (project.root / "src/kforge.conf").exists()


def test_a_dry_run_writes_nothing(project, conf):
    assert "would write" in project.run("init", "-n").err
    assert not conf.exists()
