import random
import sqlite3
from contextlib import closing
from zipfile import ZipFile

import pytest

from tests.support.faults import Crowd
from tests.support.installation import Installation, installed
from tests.support.services import wait_for
from tests.support.videos import write_video


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A labelled study, backed up while its server ran."""
    with Installation(tmp_path_factory.mktemp("original")) as installation:
        api = installation.start().sign_up()
        video = write_video(installation.folder / "walk.mp4", 18)
        crowd, chance = (
            Crowd(installation.url, installation.call("open_study", [str(video)], 1)),
            random.Random(1),
        )
        wait_for(lambda: crowd.label_a_chunk(crowd.links[0], chance) or len(crowd.acknowledged) == 2)
        wait_for(
            lambda: {job["state"] for job in api.get("/api/studies/1/jobs/").json()["results"]} == {"done"}
        )
        installation.run("backup", installation.folder / "backup.zip")
    return installation


def test_everything_comes_back_from_sqlite_into_postgresql_and_a_bucket_and_back(original, tmp_path, program):
    expected = original.call("contents")
    assert len(expected["rows"]["work.Assignment"]) == 2
    with installed("scaled-out", tmp_path / "large", program) as large:
        assert "suspended" in large.run("restore", original.folder / "backup.zip").stderr
        assert large.call("contents") != expected
        large.call("resume_studies")
        assert large.call("contents") == expected
        large.run("backup", tmp_path / "again.zip")
        large.call("open_study", [], 1)  # the ids of new rows must not collide with restored ones
    small = Installation(tmp_path / "small")
    small.run("restore", tmp_path / "again.zip")
    small.call("resume_studies")
    assert small.call("contents") == expected


def test_a_backup_is_of_one_instant_and_holds_up_no_submission(tmp_path):
    call = f"back_up_between_submissions({str(tmp_path / 'backup.zip')!r})"
    script = f"from tests.annotator.server import interleaved; interleaved.{call}"
    acknowledged = int(Installation(tmp_path).run("manage", "shell", "--no-imports", "-c", script).stdout)
    with ZipFile(tmp_path / "backup.zip") as archive:
        copy = archive.extract("database.sqlite3", tmp_path)
    counts = """SELECT (SELECT count(*) FROM work_annotator), (SELECT sum(submitted) FROM studies_chunk),
        (SELECT count(*) FROM work_assignment WHERE state = 'submitted')"""
    with closing(sqlite3.connect(copy)) as database:
        assert (database.execute(counts).fetchone(), acknowledged > 10) == ((1, 1, 1), True)


def test_restore_never_overwrites(original):
    done = original.run("restore", original.folder / "backup.zip", check=False)
    assert (done.returncode, "would overwrite" in done.stderr) == (1, True)


def test_a_damaged_backup_is_refused_and_restores_no_rows(original, tmp_path):
    damaged = bytearray((original.folder / "backup.zip").read_bytes())
    damaged[1000] ^= 1
    (tmp_path / "damaged.zip").write_bytes(damaged)
    fresh = Installation(tmp_path)
    assert "damaged.zip is damaged" in fresh.run("restore", tmp_path / "damaged.zip", check=False).stderr
    assert "no account or study" in fresh.run("backup", tmp_path / "empty.zip", check=False).stderr


def test_a_database_is_copied_before_an_upgrade_and_refused_after_a_newer_one(tmp_path):
    installation = Installation(tmp_path)
    installation.run("manage", "migrate", "contenttypes")
    installation.run("backup", tmp_path / "backup.zip", check=False)
    (copy,) = (tmp_path / "data").glob("before-upgrade-*.sqlite3")
    with closing(sqlite3.connect(copy)) as database:
        assert database.execute("SELECT DISTINCT app FROM django_migrations").fetchall() == [
            ("contenttypes",)
        ]

    with closing(sqlite3.connect(tmp_path / "data" / "linger.sqlite3")) as database, database:
        database.execute(
            "INSERT INTO django_migrations VALUES (NULL, 'studies', '9999_future', '2099-01-01')"
        )
    assert "newer release" in installation.run("serve", check=False, timeout=60).stderr
