"""Long videos at little cost: a few seconds are rendered, and their packets repeated."""

from pathlib import Path

import av

from annotator.demo.film import film
from annotator.demo.script import make_recorder, plan_walk


def walk_film(path: Path, seconds: int, size: tuple[int, int] = (640, 480), seed: int = 1) -> Path:
    film(plan_walk("walk", "market", make_recorder("wearer", seed), seconds, seed), path, size)
    return path


def looped(short: Path, path: Path, seconds: int, slower: int = 1) -> Path:
    with av.open(short) as old, av.open(path, "w") as new:
        like = old.streams.video[0]
        stream = new.add_stream_from_template(like)
        packets = [(bytes(p), p.pts, p.dts, p.is_keyframe) for p in old.demux(like) if p.size]
        for start in range(0, round(seconds / like.time_base / slower), like.duration):
            for data, pts, dts, is_keyframe in packets:
                packet = av.Packet(data)
                packet.stream, packet.time_base, packet.is_keyframe = stream, like.time_base, is_keyframe
                packet.pts, packet.dts = slower * (start + pts), slower * (start + dts)
                new.mux(packet)
    return path
