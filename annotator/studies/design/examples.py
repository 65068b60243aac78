"""Example clips. Each is a film of its own, so that annotators get no frame beyond it."""

from django.db import transaction
from django.db.models import F

from annotator.studies.locking import lock_study
from annotator.studies.models import Audience, Film, Study, Video
from annotator.studies.models.study import Example
from annotator.studies.videos import films


def film_of(example: Example, audience: Audience) -> Film | None:
    """The example's film, or None if it has not been cut yet or any of it is private."""
    return None if example.is_private else films.film_for(example.video, example.interval, audience)


def shown_examples(study: Study, audience: Audience) -> dict[Example, Film]:
    """The examples that the audience can play, with their films: general ones first, then each label's."""
    shown = study.examples.filter(video__released=True).exclude(label__retired=True)
    in_order = shown.order_by(F("label__position").asc(nulls_first=True), "pk")
    return {
        example: film
        for example in in_order.select_related("label", "video__study")
        if (film := film_of(example, audience))
    }


@transaction.atomic
def add_example(example: Example) -> None:
    lock_study(example.study_id)
    example.save()
    _refresh_films(example)


@transaction.atomic
def delete_example(example: Example) -> None:
    lock_study(example.study_id)
    example.delete()
    _refresh_films(example)


def _refresh_films(example: Example) -> None:
    films.refresh(Video.objects.get(pk=example.video_id), awaited=True)
