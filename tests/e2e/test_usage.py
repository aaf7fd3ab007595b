"""The command line: help and mistakes."""

import re

import pytest
from project import REPOSITORY
from samples import SLOW


def test_version(project):
    assert re.fullmatch(r"kforge \d+\.\d+\.\d+\n", project.run("--version").out)


def test_help_needs_no_valid_project(project):
    project.write("kforge.conf", "nonsense")
    assert "try NAME FILE..." in project.run("--help").out


def test_a_command_s_help_has_only_its_options(project):
    text = project.run("help", "try").out
    assert text == project.run("try", "-h").out
    assert "--keep" in text and "--lib " not in text


def test_the_manual_has_every_option_and_setting(project):
    manual = "".join(
        (REPOSITORY / f"docs/{page}.md").read_text() for page in ("commands", "settings")
    )
    options = re.findall(r"^ +(?:(-\w), )?(--[\w-]+)", project.run("--help").out, re.MULTILINE)
    assert len(options) > 20
    for letter, name in options:
        spellings = [f"`{name}", f"`{name[2:].replace('-', '_')}`", f"`{letter or name}"]
        assert any(spelling in manual for spelling in spellings), name


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("--jsno", "'--jsno' is no option; did you mean '--json'?"),
        ("--max-tme 3", "did you mean '--max-time'?"),
        ("-x", "'-x' is no option"),
        ("--arch", "--arch needs a value"),
        ("--json=yes", "--json takes no value"),
        ("-jx", "-j is 'x'; use a whole number"),
        ("-qv", "-q and -v contradict"),
        ("-C nowhere", "cannot change to nowhere"),
        ("stauts", "'stauts' is no command or kernel; did you mean 'status'?"),
        ("tune lfit", "'lfit' is no kernel; did you mean 'lift'?"),
        ("show softmax", "this project has lift"),
        ("show", "usage: kforge show NAME"),
        ("try lift", "usage: kforge try NAME FILE..."),
        ("status --keep", "'kforge status' takes no --keep"),
        ("--generate fish", "use man, man-conf, bash or zsh"),
    ],
)
def test_a_mistake_is_explained_with_status_2(project, args, message):
    project.write("lift.c", SLOW)
    result = project.run(*args.split(), status=2)
    assert message in result.err
    assert result.out == ""
    assert not project.out.exists()


def test_a_mistake_in_an_annotation_has_status_2(project):
    project.write("lift.c", SLOW.replace("y[n]", "z[n]"))
    assert project.run(status=2).err.startswith("lift.c:3:12: error: ")
