import av
import numpy as np
import pytest

from engine.intervals import Interval, Intervals
from engine.video.cut import cut_chunk
from engine.video.dubbing import dub, waveform
from engine.video.highlights import make_highlights
from engine.video.proxy import make_proxy
from engine.video.sound import RATE, SAMPLE, extract_sound
from tests.support.sound import Track, beeps, has_tone, onsets_s, samples_of, tone, write_video_with_sound
from tests.support.videos import numbers_in, write_video

BEEPS = beeps(1, 3.5)


def near(times_s, tolerance_s=0.015):
    return pytest.approx(times_s, abs=tolerance_s)


def heard(files, folder):
    assert extract_sound(files, folder / "sound.pcm").has_sound
    return np.fromfile(folder / "sound.pcm", SAMPLE) / 32768


@pytest.mark.parametrize(
    ("name", "track", "start_s"),
    [
        ("plain.mp4", Track(BEEPS), 0),
        ("cd.mov", Track(BEEPS, "pcm_s24le", 44_100), 0),
        ("telephone.avi", Track(BEEPS, "pcm_mulaw", 8000, "mono"), 0),
        ("studio.mkv", Track(BEEPS, "flac", 96_000, "5.1"), 0),
        ("microphones.mov", Track(BEEPS, "pcm_f32le", 16_000, "FL+TFC+LFE2"), 0),
        ("web.mkv", Track(BEEPS, "libopus"), 0),
        ("camcorder.mts", Track(BEEPS, "ac3"), 600),
        ("late.mp4", Track(BEEPS, recorded_s=[(0.7, 4)]), 0),
        ("early.mkv", Track(BEEPS, recorded_s=[(-2, 9)]), 2),
        ("gap.mkv", Track(BEEPS, "pcm_s16le", recorded_s=[(0, 1.5), (3, 4)]), 0),
        ("gap.ts", Track(BEEPS, "mp2", recorded_s=[(0, 1.5), (3, 4)]), 1),
        ("fast.mkv", Track(BEEPS, "pcm_s16le", speed=1.02), 0),
        ("slow.mkv", Track(BEEPS, "pcm_s16le", speed=0.98), 0),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_sound_keeps_to_the_pictures(tmp_path, name, track, start_s):
    codec = "mpeg4" if name.endswith(".avi") else "libx264"
    samples = heard(write_video_with_sound(tmp_path / name, 4, track, start_s=start_s, codec=codec), tmp_path)
    assert onsets_s(samples) == near([1, 3.5])
    assert len(samples) <= 4 * RATE + 50


def test_all_tracks_are_heard(tmp_path):
    tracks = Track(beeps(0.5)), Track(beeps(1), rate=22_050, layout="mono"), Track(beeps(1.5))
    assert onsets_s(heard(write_video_with_sound(tmp_path / "a.mov", 2, *tracks), tmp_path)) == near(
        [0.5, 1, 1.5]
    )


@pytest.mark.parametrize("second_start_s", [10, 3, 5000])
def test_sound_follows_a_clock_that_starts_again(tmp_path, second_start_s):
    first = write_video_with_sound(tmp_path / "a.ts", 4, Track(beeps(0.2, 3.7)), start_s=10)
    other_format = Track(beeps(0.2, 2), rate=44_100, layout="mono")
    second = write_video_with_sound(tmp_path / "b.ts", 4, other_format, start_s=second_start_s, first=60)
    (both := tmp_path / "both.ts").write_bytes(first.read_bytes() + second.read_bytes())
    assert onsets_s(heard(both, tmp_path)) == near([0.2, 3.7, 4.2, 6])


def test_a_missing_or_damaged_track_is_told(tmp_path):
    silent = extract_sound(write_video(tmp_path / "silent.mp4", 1), tmp_path / "sound.pcm")
    assert (silent.has_sound, silent.warnings) == (False, [])

    path = write_video_with_sound(tmp_path / "walk.mp4", 4, Track(tone(within_s=[(0, 2), (3.5, 4)])))
    with av.open(path) as container, path.open("r+b") as file:
        for packet in list(container.demux(audio=0))[70:90]:
            file.seek(packet.pos)
            file.write(b"\x55" * packet.size)
    [warning] = extract_sound(path, tmp_path / "sound.pcm", name="walk.mp4").warnings
    assert warning.startswith("The sound of walk.mp4 is damaged")
    assert onsets_s(heard(path, tmp_path))[-1] == near(3.5)


def test_a_chunk_an_hour_in_is_on_time_and_silent_where_it_is_private(tmp_path):
    times_ms = [*range(0, 3_600_000, 30_000), *range(3_600_000, 3_606_000, 100)]
    track = Track(tone(within_s=[(3601.5, 3605)]), "pcm_s16le", recorded_s=[(0, 1), (3599, 3606)])
    source = write_video_with_sound(tmp_path / "long.mkv", 0, track, times_ms=times_ms, size=(40, 16))
    proxy, soundtrack, film = tmp_path / "proxy.mp4", tmp_path / "sound.pcm", tmp_path / "chunk.mp4"
    make_proxy(source, proxy, fps=1)
    extract_sound(source, soundtrack)
    chunk, private = Interval(3_601_000, 3_605_000), Intervals([(3_603_000, 3_604_000)])
    cut_chunk(proxy, chunk, film)
    dub(film, soundtrack, Intervals([chunk]), private, film)

    samples, peaks = samples_of(film), waveform(soundtrack, chunk, private)
    assert numbers_in(film) == [130, 140, 150, 160]
    assert onsets_s(samples)[0] == near(0.5, 0.002)
    assert not samples[2 * RATE : 3 * RATE].any()
    assert has_tone(samples[round(1.93 * RATE) : 2 * RATE])
    assert has_tone(samples[3 * RATE : round(3.08 * RATE)])
    assert (len(peaks), set(peaks[:24]), set(peaks[100:150]), set(peaks[26:96])) == (200, {0}, {0}, {161})


def test_many_short_highlights_do_not_drift(tmp_path):
    source = write_video_with_sound(tmp_path / "walk.mp4", 12, Track(beeps(11.5)), fps=10)
    shown = Intervals([*((500 * n, 500 * n + 240) for n in range(20)), (11_000, 99_000)])
    make_highlights(source, shown, film := tmp_path / "film.mp4")
    extract_sound(source, tmp_path / "sound.pcm")
    dub(film, tmp_path / "sound.pcm", shown, Intervals(), film)
    assert onsets_s(samples_of(film)) == near([numbers_in(film).index(115) / 10], 0.002)
    assert len(samples_of(film)) / RATE == near(len(numbers_in(film)) / 10, 0.025)
