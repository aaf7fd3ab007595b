"""The manual pages and the completions, in the programs that read them."""

import os
import pty
import re
import select
import shlex
import shutil
import subprocess

import pytest
from project import TIMEOUT


def generate(project, kind, name, reader):
    if not shutil.which(reader):
        pytest.skip(f"{reader} is absent")
    return project.write(name, project.run("--generate", kind).out)


def test_the_pages_are_well_formed_and_have_all_that_help_has(project):
    text = ""
    for kind in ("man", "man-conf"):
        page = generate(project, kind, kind, "groff")
        done = project.shell("groff", "-man", "-ww", "-Tascii", "-P-cbou", page)
        assert done.err == ""
        text += done.out
    terms = re.findall(r"^  +(?:-\w, )?([\w-]+)", project.run("--help").out, re.MULTILINE)
    assert len(terms) > 50
    for term in terms:
        setting = term.removeprefix("--").replace("-", "_")
        assert re.search(rf"^ +(-\w, )?({term}\b|{setting} =)", text, re.MULTILINE), term


CASES = [
    ("kforge doc", "doctor"),
    ("kforge -q cache keyg", "keygen"),
    ("kforge try --kee", "--keep"),
    ("kforge status --max-total", "--max-total-time"),
    ("kforge --lin", "--link"),
]


def bash_offers(project, line):
    script = generate(project, "bash", "completion", "bash")
    words = shlex.join(line.split(" "))
    ask = f"COMP_WORDS=({words}); COMP_CWORD={line.count(' ')}; _kforge; echo ${{COMPREPLY[*]}}"
    return project.shell("bash", "-c", f'. "$0"; {ask}', script).out.split()


@pytest.mark.parametrize(("line", "word"), CASES)
def test_bash_completes(project, line, word):
    assert bash_offers(project, line) == [word]


@pytest.mark.parametrize("line", ["kforge status --kee", "kforge -C doc", "kforge try x doc"])
def test_bash_offers_no_word_that_does_not_fit(project, line):
    assert bash_offers(project, line) == []


def test_zsh_completes(project):
    """In a real shell on a terminal, where `kforge` prints the words that it was given."""
    generate(project, "zsh", "functions/_kforge", "zsh")
    project.write(
        ".zshrc",
        """
        fpath=($PWD/functions $fpath)
        autoload -U compinit && compinit -u
        kforge() { print -r "got:$@[-1]:" }
        PS1='ready> '
        """,
    )
    ours, theirs = pty.openpty()
    env = project.env | {"ZDOTDIR": str(project.root), "TERM": "xterm"}

    def read_until(pattern):
        shown = ""
        while not (found := re.search(pattern, shown, re.S)):
            assert select.select([ours], [], [], TIMEOUT)[0], shown
            shown += os.read(ours, 4096).decode(errors="replace")
        return found

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(
        ["zsh", "-di"], cwd=project.root, env=env, start_new_session=True, **streams
    ) as shell:
        try:
            read_until("ready> ")
            for line, word in CASES:
                os.write(ours, f"{line}\t\n".encode())
                assert read_until(r"got:([\w-]*)=?:.*ready> ")[1] == word
        finally:
            shell.kill()
            os.close(ours)
            os.close(theirs)
