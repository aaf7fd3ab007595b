"""kforge report, on the recorded search of tests/formats/journal-1 and on variations of it."""

import base64
import hashlib
import json
import shutil
from dataclasses import dataclass, field
from html.parser import HTMLParser

import pytest
from project import JUDGE_VERSION, REPOSITORY

RECORDING = REPOSITORY / "tests/formats/journal-1"
MARKUP = """</pre></style><script>alert(1)</script><img src=x onerror="alert('&amp;')"> %s%n"""
NO_JOURNAL = "no journal of the search"


@dataclass
class Element:
    tag: str
    attributes: dict
    children: list = field(default_factory=list)

    @property
    def text(self):
        return "".join(child if isinstance(child, str) else child.text for child in self.children)

    def all(self, tag=None, kind=None):
        found = []
        for child in self.children:
            if isinstance(child, Element):
                kinds = child.attributes.get("class", "").split()
                found += [child] if tag in (None, child.tag) and kind in (None, *kinds) else []
                found += child.all(tag, kind)
        return found

    def texts(self, tag=None, kind=None):
        return [element.text for element in self.all(tag, kind)]


class Parser(HTMLParser):
    """Insists that every element is closed, and in order."""

    def __init__(self, text):
        super().__init__()
        self.open = [Element("", {})]
        self.feed(text)
        (self.root,) = self.open

    def handle_starttag(self, tag, attributes):
        element = Element(tag, dict(attributes))
        self.open[-1].children.append(element)
        self.open += [] if tag == "meta" else [element]

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


def report(project, *args):
    return Parser(project.run("report", "-o", "-", *args).out).root


def recorded():
    """As if today's judge had held its finals, so that they are not timed again."""
    records = map(json.loads, (RECORDING / "journal.jsonl").read_text().splitlines())
    return [item | {"judge": JUDGE_VERSION} if "judge" in item else item for item in records]


def plant(project, records):
    """Makes the records the search that is under way, and returns its folder."""
    shutil.copytree(RECORDING, project.root, dirs_exist_ok=True)
    folder = project.cache / "journals" / f"{records[1]['key']}-x86-64-0" / "current"
    folder.mkdir(parents=True)
    shutil.copy(RECORDING / "exchanges.jsonl", folder)
    (folder / "journal.jsonl").write_text("".join(json.dumps(item) + "\n" for item in records))
    return folder


def replay(project, records):
    plant(project, records)
    project.run("--model=batch:tray")
    return project


@pytest.fixture(scope="module")
def tuned(new_project):
    return replay(new_project(), recorded())


def test_the_table_has_the_winner_s_figures_and_leads_to_its_section(tuned):
    page = report(tuned)
    assert page.texts("td") == ["241\xa0µs", "2.75\xa0µs", "87.5×", "32%"]
    (link,) = page.all("a")
    assert link.attributes["href"] == "#" + page.all("section")[1].attributes["id"]


def test_an_idea_has_its_failures_their_reasons_and_its_diff(tuned):
    (tree,) = report(tuned).all("ul", "tree")
    assert "The winner" in tree.texts("summary")[0]
    assert tree.texts(kind="badge") == ["90.3×", "did not compile", "90.3×", "wrong"]
    compiler, judge = tree.texts(kind="evidence")
    assert "'sum' undeclared" in compiler and "y[1] is never written" in judge
    (diff,) = tree.all("pre", "code")
    assert "#define STEP 1\n" in diff.texts("ins")
    assert any("volatile int sum" in line for line in diff.texts("del"))


def test_the_chart_falls_from_the_reference_to_the_best(tuned):
    (chart,) = report(tuned).all("svg", "chart")
    reference, best = chart.all("circle", "best")
    assert (reference.text, best.text) == ("237\xa0µs", "2.62\xa0µs")
    assert float(reference.attributes["cy"]) < float(best.attributes["cy"])
    assert chart.texts(kind="failed") == ["×2"]


def test_the_spending_is_what_show_gives(tuned):
    account = tuned.run("show", "prefix").out.splitlines()[-1].strip()
    assert "tokens in" in account and account in report(tuned).text


def test_the_page_loads_nothing_and_its_policy_admits_only_its_style(tuned):
    page = report(tuned)
    (style,) = page.texts("style")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    (policy,) = (
        meta.attributes["content"] for meta in page.all("meta") if "http-equiv" in meta.attributes
    )
    assert policy.startswith(f"default-src 'none'; style-src 'sha256-{digest}';")
    assert "url(" not in style and "@import" not in style
    assert not any({"src", "style"} & set(element.attributes) for element in page.all())
    assert str(tuned.root.parent) not in page.text


def test_markup_in_an_idea_or_anywhere_else_stays_text(tuned, project):
    def taint(value, key=None):
        if isinstance(value, dict):
            return {name: taint(member, name) for name, member in value.items()}
        if isinstance(value, list):
            return [taint(item) for item in value]
        if key == "source":
            return value.replace("return 0;", f"return 0; /* {MARKUP} */")
        free = key in ("text", "why", "how", "author", "evidence")
        return value + MARKUP if (free and value) or value == "AMD EPYC" else value

    page = report(replay(project, taint(recorded())))
    assert page.texts(kind="idea") == [f"Keep a running sum.{MARKUP}"] * 2
    assert all(MARKUP in text for text in page.texts(kind="evidence"))
    assert f"/* {MARKUP} */" in page.texts("i")

    def shape(root):
        return [(item.tag, *item.attributes) for item in root.all() if item.tag != "i"]

    assert shape(page) == shape(report(tuned))


def test_a_child_stands_under_its_parent_and_is_compared_with_it(project):
    records = recorded()[:-2]
    source = records[7]["drafts"][0]["source"].replace("sum = 0", "sum = 1")
    idea = {"parent": 1, "family": "control flow", "text": "Start from one."}
    records += [
        {"record": "round", "reasoner": "model", "ideas": [idea]},
        {"record": "drafts", "sent_back": [], "drafts": [{"idea": 1, "source": source}]},
        {"record": "attempt", "draft": 2, "setting": {"STEP": 1}, "swept": False},
        records[12] | {"attempt": 3},
    ]
    plant(project, records)
    page = report(project)
    assert "Nothing is cached" in page.text and "unfinished" in page.text
    _, children = page.all("ul", "tree")
    assert "y[1] is never written" in children.texts("summary")[0]
    (diff,) = children.all("pre", "code")
    assert diff.texts("del") + diff.texts("ins") == ["    int sum = 0;\n", "    int sum = 1;\n"]


def test_a_winner_from_a_remote_has_its_trail_and_source(tuned, project):
    tuned.run("cache", "push", "--remote", project.scratch / "remote")
    shutil.copytree(RECORDING, project.root, dirs_exist_ok=True)
    page = report(project, "--remote", project.scratch / "remote")
    assert NO_JOURNAL in page.text and NO_JOURNAL not in report(tuned).text
    assert page.texts(kind="idea") == ["Keep a running sum."]
    assert len(page.all("circle", "best")) == 2
    assert (RECORDING / "winner.txt").read_text() in page.texts("pre", "code")


def test_a_damaged_journal_costs_a_warning(project):
    (journal,) = replay(project, recorded()).cache.rglob("journal.jsonl")
    journal.write_text(journal.read_text() + "nonsense\n")
    result = project.run("report", "-o", "-")
    assert "journal.jsonl:17 this record is damaged" in result.err
    assert "87.5×" in result.out


def test_where_the_page_goes(tuned):
    path = tuned.out / "report.html"
    assert tuned.run("report", "-n").out == f"{path}\n" and not path.exists()
    assert tuned.run("report", "--json").json() == {"path": str(path)}
    tuned.run("report", "prefix", "-o", "a folder/page.html")
    assert (tuned.root / "a folder/page.html").read_bytes() == path.read_bytes()
    assert "no plain file" in tuned.run("report", "-o", "a folder", status=2).err


def test_projects_with_nothing_to_tell(project):
    assert "No function has" in report(project).text
    project.write(
        "<b>.cu", "// @kforge\n// out y[n]\n// shape n=8\nvoid fill(float *y, int n) {}\n"
    )
    text = report(project).text
    assert "arch lists no GPU" in text and "<b>.cu:1" in text
