"""With trusted_keys, nothing from elsewhere becomes code unless one of them has signed it."""

import pytest
from team import checkout, counted, emitted_text, new_key, win


def publish(project, remote, remark, count=1, seconds=1e-3):
    """Pushes winners for add1 and on, and returns the file that holds the first."""
    checkout(project, count, remote=remote)
    win(project, *range(1, count + 1), remark=remark, seconds=seconds).run("cache", "push")
    return next(path for path in remote.glob("ac/*") if "kf_add1_cpu" in path.read_text())


@pytest.fixture(scope="module")
def entries(new_project, tmp_path_factory):
    """The trusted key, the name of add1's object, and what a remote might hold under it."""
    signer, stranger = new_project(), new_project()
    key, other_key = new_key(signer), new_key(stranger)
    path = publish(signer, tmp_path_factory.mktemp("remote"), "honest", count=2)
    good = path.read_text()
    foreign = publish(stranger, tmp_path_factory.mktemp("remote"), "forged").read_text()
    unsigned = publish(new_project(), tmp_path_factory.mktemp("remote"), "forged").read_text()
    signature = next(line for line in good.splitlines() if line.startswith("signature "))
    texts = {
        "good": good,
        "crlf": "\ufeff" + good.replace("\n", "\r\n"),
        "unsigned": unsigned,
        "another key": foreign,
        "wrongly signed": foreign.replace(other_key, key),
        "altered": good.replace("honest", "forged"),
        "altered, with its checksum": unsigned.replace("\n\n", f"\n{signature}\n\n", 1),
        "swapped": next(other for other in path.parent.iterdir() if other != path).read_text(),
        "oversized": good + "\n" * (16 << 20),
    }
    return key, path.name, texts


def reader_of(project, entries, kind):
    key, name, texts = entries
    (project.root / "remote/ac").mkdir(parents=True)
    (project.root / "remote/ac" / name).write_bytes(texts[kind].encode())
    return checkout(project, remote="remote", trusted_keys=key)


@pytest.mark.parametrize("kind", ["good", "crlf"])
def test_a_signed_entry_is_a_hit(project, entries, kind):
    reader_of(project, entries, kind).run("--miss", "fail")
    project.run("--miss", "fail", "--remote", "")
    assert "honest" in emitted_text(project)


@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        ("unsigned", "it is not signed, and"),
        ("another key", "not signed by any of trusted_keys"),
        ("wrongly signed", "does not match its signature"),
        ("altered", "does not match its checksum"),
        ("altered, with its checksum", "does not match its signature"),
        ("swapped", "made for another kernel"),
        ("oversized", "over the limit"),
    ],
)
def test_any_other_is_a_miss(project, entries, kind, reason):
    result = reader_of(project, entries, kind).run("--json")
    assert result.json()["kernels"][0]["outcome"] == "reference"
    assert result.err.count("warning") == 1 and reason in result.err
    assert "forged" not in emitted_text(project)
    assert counted(project) == {"misses": 1, "refusals": 1}


def test_an_entry_taken_on_trust_is_neither_used_without_it_nor_signed(project, entries, tmp_path):
    reader_of(project, entries, "unsigned").run("--trusted-keys", "", "--miss", "fail")
    project.run("--remote", "", "--miss", "fail", status=3)
    new_key(project)
    project.run("cache", "push", "--trusted-keys", "", "--remote", tmp_path)
    assert ["signature" in path.read_text() for path in tmp_path.glob("ac/*")] == [False]


def test_a_signed_entry_replaces_an_untrusted_one_and_never_the_reverse(new_project, tmp_path):
    publish(new_project(), tmp_path, "forged", seconds=1e-9)
    signer = new_project()
    signer.configure(trusted_keys=new_key(signer))
    assert "honest" in publish(signer, tmp_path, "honest").read_text()
    assert "honest" in publish(new_project(), tmp_path, "faster", seconds=1e-9).read_text()


def test_a_secret_key_is_private_and_is_never_overwritten_or_shown(project):
    new_key(project)
    path = project.home / "secret.key"
    secret = path.read_text().strip()
    assert path.stat().st_mode & 0o777 == 0o600
    assert "File exists" in project.run("cache", "keygen", path, status=1).err

    path.write_bytes(f"\ufeff {secret}\r\n\r\n".encode())
    project.run("status")
    path.write_text(secret[:-1])
    errors = [
        project.run("status", status=2).err,
        project.run("status", "--signing-key", secret, status=2).err,
        checkout(project, trusted_keys=secret).run("status", status=2).err,
    ]
    assert not any(secret[20:40] in err for err in errors)
