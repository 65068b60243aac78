"""The job that finds a video's faces and follows its drawn boxes. It stores each piece, so it can resume."""

from annotator.jobs.attempt import Attempt
from annotator.studies.faces.reviewing import note_change
from annotator.studies.locking import commit_in_turn
from annotator.studies.models import DrawnBox, FaceSearch, FoundBox, Video
from annotator.studies.videos.covering import unsearched
from annotator.studies.videos.files import fetched_proxy
from engine.faces.drawn import follow
from engine.faces.reel import Reel
from engine.faces.search import SearchedPiece, search
from engine.faces.tracks import BoxTrack
from engine.intervals import Intervals, frame_to_ms
from engine.progress import part_of


def search_video(attempt: Attempt, video_id: int) -> None:
    wanted = Video.objects.filter(pk=video_id, study__blur_faces=True)
    if (video := wanted.first()) is None:
        return
    with fetched_proxy(video) as proxy:
        reel, length_ms = Reel(proxy, video.fps, max(video.width, video.height)), video.duration_ms
        for stretch in unsearched(video) - video.black:
            progress = part_of(attempt.progress, stretch.start_ms / length_ms, stretch.end_ms / length_ms)
            for piece in search(reel, stretch, progress):
                with commit_in_turn(attempt, video.study_id):
                    if not wanted.exists():
                        return
                    _store(video, piece)
        for box in video.drawn_boxes.filter(path__isnull=True):
            path = follow(reel, box.frames(video.fps), box.boxes_by_frame(video.fps)).rounded_boxes()
            with attempt.commit():  # if it was changed meanwhile, another run has been asked for
                DrawnBox.objects.filter(pk=box.pk, version=box.version).update(path=path)
    with commit_in_turn(attempt, video.study_id):
        if wanted.exists():
            note_change(video_id, blurs_anew=False)


def _store(video: Video, piece: SearchedPiece) -> None:
    FoundBox.objects.bulk_create(_found(video, track) for track in piece.tracks)
    state, _ = FaceSearch.objects.get_or_create(video_id=video.pk)
    state.searched_stretches = [list(each) for each in state.searched | Intervals([piece.stretch])]
    state.version += 1
    state.save()


def _found(video: Video, track: BoxTrack) -> FoundBox:
    path = track.rounded_boxes()
    index = len(path) // 2 if track.clearest_frame is None else track.clearest_frame - track.first_frame
    return FoundBox(
        video=video,
        **track.interval(video.fps)._asdict(),
        path=path,
        doubtful=track.doubtful,
        blurred=not track.doubtful,
        sample={"time_ms": frame_to_ms(track.first_frame + index, video.fps), "box": path[index]},
    )
