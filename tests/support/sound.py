"""Test videos with sound, and reading sound back without Linger's decoder."""

from fractions import Fraction
from typing import NamedTuple

import av
import numpy as np

from tests.support.videos import write_video

RATE = 48_000
TONE_HZ = 1000


def tone(hz=TONE_HZ, within_s=((0, 10**6),)):
    """A sound, as a function of times in seconds, that is silent outside the stretches given."""

    def sound(times_s):
        is_on = sum((start_s <= times_s) & (times_s < end_s) for start_s, end_s in within_s)
        return 0.4 * np.sin(2 * np.pi * hz * times_s) * is_on

    return sound


def beeps(*starts_s):
    return tone(within_s=[(start_s, start_s + 0.1) for start_s in starts_s])


class Track(NamedTuple):
    sound: object = tone()
    codec: str = "aac"
    rate: int = RATE
    layout: str = "stereo"
    recorded_s: tuple = ()  # the stretches that have packets at all; by default, the whole video
    speed: float = 1  # of the microphone's clock: it gives this many samples where it should give one


def add_sound(silent, path, *tracks, start_s=0, tags=None):
    """Copies a video, with its clock starting at `start_s`, and gives it these tracks or else a tone."""
    with av.open(str(silent)) as old, av.open(str(path), "w") as new:
        new.metadata.update(tags or {})
        like = old.streams.video[0]
        pictures, packets = new.add_stream_from_template(like), []
        streams = [
            (each, new.add_stream(each.codec, each.rate, layout=each.layout)) for each in tracks or [Track()]
        ]
        for packet in old.demux(like):
            if packet.size:
                shift = round(start_s / like.time_base)
                packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, pictures
                packets.append(packet)
        for track, stream in streams:
            packets += _encoded(track, stream, track.recorded_s or [(0, old.duration / 1e6)], start_s)
        new.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def _encoded(track, stream, recorded_s, start_s):
    stream.codec_context.time_base = Fraction(1, track.rate)
    if track.codec == "aac":
        stream.codec_context.options = {"aac_coder": "fast"}
    stream.codec_context.open()
    size, packets = stream.codec_context.frame_size or 1024, []
    for first_s, last_s in recorded_s:
        times_s = np.arange(first_s, last_s, 1 / (track.rate * track.speed))
        for at in range(0, len(times_s) - size + 1, size):
            planes = np.tile(track.sound(times_s[at : at + size]), (stream.layout.nb_channels, 1))
            frame = av.AudioFrame.from_ndarray(planes.astype(np.float32), "fltp", track.layout)
            frame.sample_rate, frame.time_base = track.rate, Fraction(1, track.rate)
            frame.pts = round((start_s + times_s[at]) * track.rate)
            packets += stream.encode(frame)
    return packets + stream.encode(None)


def write_video_with_sound(path, seconds=2, *tracks, start_s=0, tags=None, **pictures):
    silent = write_video(path.with_name(f".silent-{path.stem}.mp4"), seconds, **{"size": (80, 32)} | pictures)
    return add_sound(silent, path, *tracks, start_s=start_s, tags=tags)


def has_track(path):
    with av.open(str(path)) as container:
        return bool(container.streams.audio)


def samples_of(path):
    """The sound of one of Linger's films, from -1 to 1; none if it has no track."""
    with av.open(str(path)) as container:
        frames = list(container.decode(audio=0)) if container.streams.audio else []
    assert all(frame.pts == 0 for frame in frames[:1])
    return np.concatenate([np.zeros(0), *(frame.to_ndarray()[0] for frame in frames)])


def has_tone(samples, hz=TONE_HZ):
    """Whether any fiftieth of a second holds the tone at a hundredth of full scale."""
    size = RATE // 50
    windows = samples[: len(samples) // size * size].reshape(-1, size)
    wave = np.hanning(size) * np.exp(2j * np.pi * hz * np.arange(size) / RATE)
    return bool((4 * np.abs(windows @ wave) / size > 0.01).any())


def onsets_s(samples):
    """When each sound begins that follows a tenth of a second of quiet."""
    loud = np.flatnonzero(np.abs(samples) > 0.1)
    return (loud[np.diff(loud, prepend=-RATE) > RATE / 10] / RATE).tolist()
