import shutil

import pytest

from tests.support.manual import lay_out_files


@pytest.fixture(scope="session")
def manual_files(tmp_path_factory):
    return lay_out_files(tmp_path_factory.mktemp("manual"))


@pytest.fixture
def folder(manual_files, tmp_path, monkeypatch):
    """The working folder, with the files that the manual's examples name."""
    monkeypatch.chdir(shutil.copytree(manual_files, tmp_path / "work"))
    return tmp_path / "work"
