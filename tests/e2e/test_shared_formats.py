"""What earlier releases stored still opens. tests/formats is never regenerated."""

import shutil

from project import REPOSITORY
from team import checkout, counted

FORMATS = REPOSITORY / "tests/formats"
PUBLIC_KEY = "ed25519:03a107bff3ce10be1d70dd18e74bc09967e4d6309ba50d5f1ddc8664125531b8"


def reader(project):
    project.env["CC"] = "/no/compiler"
    return checkout(project, 2, arch="x86-64", miss="fail", trusted_keys=PUBLIC_KEY)


def test_a_bundle_serves_as_a_lock_file(project):
    shutil.copy(FORMATS / "bundle-1/entries", project.root / "kforge.lock")
    reader(project).run()


def test_a_signed_bundle_is_imported(project):
    reader(project).run("cache", "import", FORMATS / "bundle-1/entries")
    project.run()


def test_imported_records_and_the_counters_are_read(project):
    shutil.copytree(FORMATS / "cache-1-imported", project.cache)
    reader(project).run()
    assert counted(project) == {"local_hits": 4}
    project.run("--trusted-keys", PUBLIC_KEY[:-4] + "0000", status=3)


def test_a_secret_key_gives_the_same_public_key(project):
    shutil.copytree(FORMATS / "cache-1-imported", project.cache)
    secret = FORMATS / "secret-1/sample.key"
    reader(project).run("--trusted-keys", PUBLIC_KEY[:-4] + "0000", "--signing-key", secret)
