"""`engine` and `annotator` are common names, and Python finds a user's own module before ours."""

from importlib.util import find_spec
from pathlib import Path


def require_ours(package: str) -> None:
    """Refuse to go on if a user's module hides ours.

    This imports nothing, so the user's file does not run.
    """
    spec, ours = find_spec(package), Path(__file__).parents[1] / package / "__init__.py"
    if spec and spec.origin and Path(spec.origin).resolve() != ours.resolve():
        theirs = Path(spec.origin).parent if spec.submodule_search_locations else spec.origin
        raise ImportError(
            f"{theirs} hides the package '{package}', which is a part of Linger. "
            "Rename it, or work in another folder. If another library installed it, "
            "give Linger an environment of its own.",
            name=package,
        )
