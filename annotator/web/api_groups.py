"""The groups of the API's pages, in the order of a study's work. The settings import this module."""

# Each group's name, its purpose, and the packages that hold its views.
GROUPS = {
    "Studies": ("Make, list and delete studies, and follow their background work.", ["studies"]),
    "Design": ("A study's settings, its scheme of labels, and its examples.", ["studies.design"]),
    "Members": ("The researchers who may read or change a study.", ["studies.members"]),
    "Videos": ("Upload videos, describe them, and hide private time.", ["studies.videos"]),
    "Coders": ("Named coders, and the videos that each was given.", ["work.coding"]),
    "Annotators": ("The people who mark, their links, and the review of their work.", ["work", "crowd"]),
    "Marks and files": ("Read and add marks, and import files.", ["results.exchange"]),
    "Consensus": ("Merged marks, agreement, corrections and references.", ["results.truth"]),
    "Results": ("Timelines and highlights.", ["results", "dashboard"]),
    "Downloads": ("Exports, summaries and the report. A job makes the large ones.", ["downloads"]),
    "Models": ("Train, evaluate and run detectors.", ["results.detection"]),
    "Checking": ("Check a model where it is unsure, and estimate its accuracy.", ["results.checking"]),
    "Gaze": ("Predict where the wearer looks, and compare it with true gaze.", ["results.gaze"]),
}
TAGS = [{"name": name, "description": purpose} for name, (purpose, _) in GROUPS.items()]


def group_of(module: str) -> str:
    """The group of the closest package that contains the view."""
    homes = {f"annotator.{package}.": name for name, (_, packages) in GROUPS.items() for package in packages}
    return homes[max((home for home in homes if module.startswith(home)), key=len)]
