import numpy as np
import pytest

from annotator.storage import media
from tests.support.cast import video_rows
from tests.support.flows import HALTS_S, walk
from tests.support.marking import submit


@pytest.fixture
def add_walk(study, tmp_path):
    """Adds a one-minute video that has motion and no pictures, labelled unless told otherwise."""

    def add(name, halts_s=HALTS_S, labelled=True, to=study, seconds=60, **fields):
        video = video_rows(to, name, round(1000 * seconds), motion_key=f"{to.folder}/{name}.npy", **fields)
        np.save(tmp_path / "flow.npy", walk(name, halts_s, seconds).motion())
        media.put(tmp_path / "flow.npy", video.motion_key)
        if labelled:
            submit(video, "ann", *halts_s)
        return video

    return add


@pytest.fixture
def api(study):
    return f"/api/studies/{study.pk}"
