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


PLAIN = """
    void saxpy(int n, float a, float *x, float *restrict y)
    {
        for (int i = 0; i < n; i++)
            y[i] += a * x[i];
    }

    static void gather(int n, const int index[], const double from[n][3], double to[n][3])
    {
        for (int i = 0; i < n; i++)
            to[i][0] = from[index[i]][0];
    }

    // @kforge
    //   out y[4]
    void annotated(float *y) { for (int i = 0; i < 4; i++) y[i] = 0; }

    void no_result(const float *x) { for (;;) use(x[0]); }
    void no_numbers(char *text) { for (; *text; text++) text[0] = 'a'; }
    void nested(float **rows) { for (;;) rows[0][0] = 0; }
    float *returns(float *y) { for (;;) y[0] = 0; }
    void none(void) {}
"""

LAUNCHED = """
    __global__ void inner(const float *x, float *y) { y[0] = x[0]; }
    __global__ void bare(int *count, int n) { atomicAdd(&count[0], n); }
    void outer(const float *x, float *y, cudaStream_t stream) { inner<<<1, 1, 0, stream>>>(x, y); }
"""


def drafts(project):
    found = project.run("init", "--json").json()["drafts"]
    return {draft["function"]: " ".join(draft["text"].replace("//", "").split()) for draft in found}


def test_plain_functions_that_look_like_kernels_get_drafts(project):
    project.write("plain.c", PLAIN)
    assert drafts(project) == {
        "saxpy": "@kforge saxpy in x[?] inout y[?] shape n=? a=?",
        "gather": "@kforge gather in index[?] range ?..? in from[n][3] out to[n][3] shape n=?",
    }


def test_a_launcher_is_preferred_to_its_kernel(project):
    project.write("gpu.cu", LAUNCHED)
    assert drafts(project) == {
        "bare": "@kforge bare inout count[?] range ?..? shape n=? launch grid=(?) block=(?)",
        "outer": "@kforge outer in x[?] out y[?]",
    }


def test_a_draft_is_refused_until_it_is_filled_in(project):
    source = project.write("src/a.c", PLAIN.split("\n\n")[0] + "\n")
    place, draft = project.run("init").out.lstrip().split("\n", 1)
    assert place == "src/a.c:1:"
    source.write_text(draft + source.read_text())
    assert project.run("status", status=2).err.startswith("src/a.c:2:")
    source.write_text(source.read_text().replace("[?]", "[n]").replace("=?", "=8"))
    assert list(project.kernels("status")) == ["saxpy"]
    assert drafts(project) == {}
