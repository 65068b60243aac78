"""These tests plant a face, a tone and a private stretch, and search every file that anyone can fetch."""

import base64
import html
import io
import re
from collections import defaultdict
from functools import cache

import av
import cv2
import httpx
import numpy as np
import pytest
from django.urls import reverse

from annotator.results.gaze.jobs import request_gaze
from annotator.results.highlights.jobs import request_film
from annotator.studies.videos.private import change_private
from annotator.work.models import Ticket
from engine.video import WAVEFORM_MS
from engine.video.thumbnails import TILE_SIDE
from tests.support import furnished
from tests.support.cast import run_jobs
from tests.support.faces import SIZE, scene, shows_face
from tests.support.furnished import FPS, PRIVATE, SECONDS
from tests.support.shown import every_answer
from tests.support.sound import Track, has_tone, has_track, samples_of, tone, write_video_with_sound

ADDRESS = re.compile(r"""/(?:media|waveforms)/[^"'\s<]+|data:image/(?:png|jpeg);base64,[\w+/=]+""")
HEAD_PX, PRIVATE_HZ = 80, 3000
PRIVATE_S = (PRIVATE[0] / 1000, PRIVATE[1] / 1000)
EVERYTHING = {"face", "sound", "private picture", "private sound"}
MEMBERS, NAMED, CROWD = ("owner", "viewer"), ("recorder", "coder"), ("annotator",)


def planted(path):
    """The private stretch is green, and has a tone of its own. The video is quiet just before and after."""

    def draw(frame):
        picture = scene(20 + 3 * frame, 20, HEAD_PX)
        if PRIVATE_S[0] <= frame / FPS < PRIVATE_S[1]:
            picture[:] = (0, 255, 0)
        return picture

    public, private = tone(within_s=[(0, PRIVATE_S[0] - 1)]), tone(PRIVATE_HZ, [PRIVATE_S])
    track = Track(lambda times_s: public(times_s) + private(times_s), layout="mono")
    return write_video_with_sound(path, SECONDS, track, fps=FPS, size=SIZE, draw=draw)


def in_picture(rgb):
    """A sheet of thumbnails shows the head smaller."""
    is_green = cv2.inRange(rgb, (0, 200, 0), (50, 255, 50)).sum() > 100 * 255
    scale = 1 if rgb.shape[1] == SIZE[0] else TILE_SIDE / SIZE[0]
    has_face = len(rgb) > 60 and shows_face(rgb, HEAD_PX * scale)
    return {name for name, found in (("face", has_face), ("private picture", is_green)) if found}


@cache
def in_file(content, kind, folder):
    if kind.startswith("image/"):
        return in_picture(cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR_RGB))
    if kind == "waveform":  # each film that reaches the private stretch ends with the video
        tail = content[-(1000 * SECONDS - PRIVATE[0]) // WAVEFORM_MS :]
        is_late = len(content) > len(tail) and not any(content[-len(tail) - 15 : -len(tail) - 5])
        return {"sound", "private sound"} if is_late and any(tail) else {"sound"}
    (path := folder / "film.mp4").write_bytes(content)
    with av.open(io.BytesIO(content)) as film:
        found = set().union(*(in_picture(frame.to_ndarray(format="rgb24")) for frame in film.decode(video=0)))
    found |= {"sound"} if has_track(path) else set()
    return found | ({"private sound"} if has_tone(samples_of(path), PRIVATE_HZ) else set())


class Search:
    def __init__(self, made, server, folder):
        self.made, self.server, self.folder = made, server, folder
        self.addresses = set()

    def everywhere(self):
        """What was found in the files that each role can reach, by role and then by kind of file."""
        found = defaultdict(lambda: defaultdict(set))
        roles = dict.fromkeys(Ticket.objects.values_list("token", flat=True), "annotator")
        roles |= {self.made.recorder.token: "recorder", self.made.coder.token: "coder"}
        for ticket in Ticket.objects.filter(annotator__user__isnull=False):
            roles[ticket.token] = "coder"
        for (role, path), answer in every_answer(self.made).items():
            role = roles.get(path.split("/")[2], "annotator") if role == "holder" else role
            if (kind := answer["Content-Type"]).startswith(("image/jpeg", "image/png", "video/")):
                found[role]["still"] |= in_file(answer.getvalue(), kind, self.folder)
            for address in set(ADDRESS.findall(html.unescape(answer.getvalue().decode(errors="replace")))):
                kind, things = self.at(address)
                found[role]["highlights" if "highlights" in address else kind] |= things
                if role not in MEMBERS:
                    self.addresses.add(address)
        return found

    def at(self, address):
        if address.startswith("data:"):
            return "inline", in_file(base64.b64decode(address.partition(",")[2]), "image/", self.folder)
        answer = self.server.get(address)
        kind = "waveform" if address.startswith("/waveforms/") else answer.headers["Content-Type"]
        return kind, in_file(answer.content, kind, self.folder) if answer.is_success else set()


def in_all(found, role):
    return set().union(*found[role].values())


@pytest.mark.usefixtures("owner", "face_weights")
@pytest.mark.sqlite_only
def test_each_role_gets_only_the_faces_sound_and_time_that_it_may(live, tmp_path):
    made = furnished.furnish(planted(tmp_path / "planted.mp4"))
    settings = reverse("api_settings", args=[made.study.pk])
    change_private(made.video, remove=[PRIVATE])
    made.owner.patch(settings, {"sound": "everyone"}, format="json")
    run_jobs()
    request_gaze(made.video, "centre")
    run_jobs()

    with httpx.Client(base_url=live) as server:
        # The search means something only if it finds each thing, in each kind of file, while that is allowed.
        search = Search(made, server, tmp_path)
        found = search.everywhere()
        for role in (*MEMBERS, "recorder", *CROWD):
            assert found[role]["video/mp4"] == EVERYTHING, role
            assert found[role]["image/jpeg"] == {"face", "private picture"}, role
            assert found[role]["waveform"] == {"sound", "private sound"}, role
        assert "private picture" in found["viewer"]["still"]
        assert found["viewer"]["highlights"] >= {"face", "sound"}

        change_private(made.video, add=[PRIVATE])
        made.owner.patch(settings, {"sound": "team", "blur_faces": True}, format="json")
        run_jobs()
        assert [address for address in search.addresses if "face" in search.at(address)[1]] == []
        request_film(made.video, "consensus")
        run_jobs()
        found = search.everywhere()
        allowed = {MEMBERS: {"face", "sound"}, NAMED: {"sound"}, CROWD: set()}
        for roles, things in allowed.items():
            for role in roles:
                assert in_all(found, role) == things, role
                assert {"video/mp4", "image/jpeg"} <= found[role].keys(), role
        assert found["viewer"]["highlights"] == {"sound"}

        highlights = reverse("api_highlights", args=[made.study.pk, made.video.pk])
        made.owner.post(highlights, {"show_faces": True}, format="json")
        run_jobs()
        assert search.at(made.owner.get(highlights).json()["url"])[1] == {"face", "sound"}
