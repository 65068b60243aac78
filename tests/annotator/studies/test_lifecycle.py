import pytest
from django.urls import reverse

from annotator.storage import media
from annotator.studies.lifecycle import create_study, study_named
from annotator.studies.models import Study
from annotator.studies.videos.library import add_video
from engine.errors import InputError
from tests.support.cast import run_jobs
from tests.support.videos import write_video


def test_deleting_a_study_asks_first_and_then_removes_its_files_alone(study, owner, tmp_path):
    other = create_study("Other", owner.user)
    for each in (study, other):
        add_video(each, write_video(tmp_path / "walk.mp4", 1))
    run_jobs()
    url = reverse("delete_study", args=[study.pk])
    assert "1 video:" in owner.get(url).text
    assert "Nothing was deleted" in owner.post(url, {"name": "Wrong"}).text

    owner.post(url, {"name": study.name})
    run_jobs()
    assert list(Study.objects.all()) == [other]
    assert list(media.keys()) == list(media.keys(other.folder)) != []


def test_a_command_does_not_guess_between_studies_of_one_name(study, outsider):
    assert study_named(" walks ") == study
    create_study("Walks", outsider.user)
    with pytest.raises(InputError, match="2 studies"):
        study_named("Walks")
