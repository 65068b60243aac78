import pytest
from django.urls import reverse

from annotator.crowd.recruiting import demand
from annotator.results.exchange import imports
from annotator.work import handout, people
from engine.formats.input_file import InputFile
from engine.formats.safe_csv import table_bytes
from tests.support.cast import run_jobs, video_rows
from tests.support.marking import submit


@pytest.fixture
def walk(study):
    """Two chunks, 0 to 160 s and 140 to 300 s, for three people each."""
    study.annotators_per_chunk = 3
    study.save()
    return video_rows(study)


def import_people(study, *names, seen=(0, 300)):
    rows = [["walk", name, 10, 20, *seen] for name in names]
    table = table_bytes(["video", "annotator", "start", "end", "seen_start", "seen_end"], rows)
    return imports.import_at_once(study, InputFile("marks.csv", table))


def done(video):
    return list(video.chunks.values_list("submitted", flat=True))


def test_imported_people_fill_the_seats_until_the_import_is_undone(owner, study, walk):
    batch = import_people(study, "ana", "ben", "cy")
    assert handout.take(people.admit(study)) is None
    run_jobs()
    assert (done(walk), demand(study).people) == ([3, 3], 0)
    assert "100%" in owner.get(reverse("overview", args=[study.pk])).text

    imports.undo(batch)
    assert done(walk) == [0, 0]
    assert handout.take(people.admit(study))


def test_an_import_fills_only_the_chunks_that_it_covers(study, walk):
    import_people(study, "ana", seen=(0, 200))
    import_people(study, "ben", seen=(0, 299.5))
    assert done(walk) == [2, 1]
    people.set_excluded(study.annotators.get(identity="ben"), True)
    assert done(walk) == [1, 0]


def test_nobody_is_handed_a_chunk_that_they_marked_elsewhere(study, walk):
    import_people(study, "ana", seen=(0, 200))
    assert handout.take(people.admit(study, "ana")).chunk == walk.chunks.last()


def test_a_person_with_both_kinds_of_work_on_a_chunk_holds_one_seat(study, walk):
    submit(walk, "ana", (10, 20))
    people.review([submit(walk.chunks.first(), "ana", (10, 20))], "rejected")
    people.review(study.annotators.get().assignments.all(), "approved")
    assert done(walk) == [1, 1]
