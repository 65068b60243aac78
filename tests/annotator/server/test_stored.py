"""What each release stored must open whole in this one."""

import json
import shutil

import pytest
from django.core.management import call_command

from tests.support.freeze import STORED, scores_of
from tests.support.installation import Installation

each_release = pytest.mark.parametrize("release", sorted(STORED.iterdir()), ids=lambda folder: folder.name)


def expected(release):
    return json.loads((release / "expected.json").read_text())


@each_release
def test_a_data_folder_opens(release, tmp_path):
    shutil.unpack_archive(release / "data.zip", tmp_path / "data")
    with Installation(tmp_path) as installation:
        assert installation.start().call("as_users_see_it") == expected(release)["study"]


@each_release
def test_a_backup_restores(release, tmp_path):
    installation = Installation(tmp_path)
    installation.run("restore", release / "backup.zip")
    installation.call("resume_studies")
    assert installation.call("as_users_see_it") == expected(release)["study"]


@each_release
def test_a_model_gives_the_same_scores(release):
    assert scores_of(release / "model.linger") == pytest.approx(expected(release)["scores"], abs=0.01)


def test_every_change_to_a_model_has_its_migration(db):
    call_command("makemigrations", check=True, dry_run=True, verbosity=0)
