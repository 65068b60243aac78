"""The platforms on which people are recruited. These modules know nothing of Django.

To add one, write a module with a class that follows `base.Platform` and name it here.
"""

from pkgutil import resolve_name

from annotator.crowd.platforms.base import Platform

PLATFORMS = {
    "prolific": "annotator.crowd.platforms.prolific:Prolific",
    "link": "annotator.crowd.platforms.link:Link",
    "mturk": "annotator.crowd.platforms.mturk:MTurk",
}


def platform_named(name: str) -> Platform:
    return resolve_name(PLATFORMS[name])()
