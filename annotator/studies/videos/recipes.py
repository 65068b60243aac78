"""Who may see and hear what of a video. Every film follows from this."""

from typing import NamedTuple

from annotator.studies.models import Audience, Study, Video
from annotator.studies.videos.covering import cover_version
from engine.intervals import Interval, Intervals
from engine.video.recipe import Recipe

_LISTENERS: dict[str, list[Audience]] = {
    Study.Sound.NOBODY: [],
    Study.Sound.TEAM: [Audience.MEMBERS, Audience.NAMED],
    Study.Sound.EVERYONE: list(Audience),
}


class FilmOrder(NamedTuple):
    """A film that a video should have."""

    stretch: Interval
    recipe: Recipe
    audience: Audience


def may_hear(study: Study, audience: Audience) -> bool:
    return audience in _LISTENERS[study.sound]


def recipe_for(video: Video, stretch: Interval, audience: Audience) -> Recipe | None:
    """The recipe for an audience, or None while the faces to hide from it are still being looked for."""
    whole = _whole_recipe(video, audience)
    return whole and whole.within(stretch)


def _whole_recipe(video: Video, audience: Audience) -> Recipe | None:
    faces = "" if audience == Audience.MEMBERS else cover_version(video)
    if faces is None:
        return None
    sound = may_hear(video.study, audience) and video.has_sound is not False
    return Recipe(video.private, faces, sound)


def orders(video: Video, chunks: list[Interval] | None = None) -> list[FilmOrder]:
    """The films that the video should have. Audiences with the same recipe share one.

    Give `chunks` if the video's chunks are not stored yet.
    """
    private = video.private
    chunks = [chunk.interval for chunk in video.chunks.all()] if chunks is None else chunks
    parts = [chunk for chunk in chunks if Intervals([chunk]) - private]
    parts += [example.interval for example in video.examples.all() if not example.is_private]
    showings = [(video.interval, Audience.MEMBERS), (video.interval, Audience.NAMED)]
    showings += [(part, audience) for audience in (Audience.NAMED, Audience.CROWD) for part in parts]
    of_whole = {audience: _whole_recipe(video, audience) for audience in Audience}
    least_trusted = {
        (stretch, recipe.within(stretch)): audience
        for stretch, audience in showings
        if (recipe := of_whole[audience])
    }
    return [FilmOrder(stretch, recipe, audience) for (stretch, recipe), audience in least_trusted.items()]
