"""One small study with one of everything, made by the real services and jobs. It needs only a database.

All text that a person could have typed holds markup and begins like a formula.
"""

from types import SimpleNamespace

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import override_settings

from annotator.crowd.models import Entry
from annotator.downloads.models import Download
from annotator.jobs.models import Job
from annotator.results.checking.handout import change_checking
from annotator.results.detection import library
from annotator.results.exchange import imports
from annotator.results.exchange.uploads import as_upload
from annotator.results.gaze.uploads import add_true_gaze
from annotator.results.highlights.jobs import request_film
from annotator.results.truth.editing import save_correction, save_reference
from annotator.storage.scratch import scratch_folder
from annotator.studies.design.examples import add_example
from annotator.studies.lifecycle import create_study
from annotator.studies.members.joining import accept, invite
from annotator.studies.videos import uploads
from annotator.studies.videos.library import add_video, edit_video
from annotator.studies.videos.private import change_private
from annotator.work import people
from annotator.work.coding import duties, roster
from annotator.work.tokens import open_link_path, ticket_path
from engine.formats.input_file import InputFile
from engine.formats.safe_csv import table_bytes
from engine.marks import Mark
from engine.scheme import Question
from tests.support import crowd
from tests.support.cast import run_jobs, signed_in
from tests.support.downloads import ask_as_large
from tests.support.editor import Tab, labelled, mark
from tests.support.gaze import gaze_upload
from tests.support.marking import record
from tests.support.schemes import change_label
from tests.support.videos import numbered, write_video

ELEMENT = "<img src=x onerror=alert(1)>"
QUOTES = "=\"'>"
FPS, SIZE, SECONDS = 2, (80, 60), 20
PRIVATE = (16_000, 19_000)
IN_PRIVATE = "a bank statement"  # what people wrote about the private stretch
OTHERS_WORDS = "a brass kettle"  # what everyone but `annotator` wrote
NAMED, IMPORTED, PLATFORM_ID, RECORDER = "Ann Lindqvist", "Ingrid Okoro", "PID5f3a9c1e", "Rita Moreau"
CODER = "Cora Baptiste"
RETURN_URL = "https://panel.example/done"


def hostile(words):
    return f"{QUOTES}</script>{ELEMENT} {words}"


def hostile_file(name):
    return f"{QUOTES}{ELEMENT} {name}"


@override_settings(ALLOWED_HOSTS=["testserver"])
def furnish(first_film=None):
    """Makes the accounts too. Returns its parts by name; `owner` and `viewer` are signed-in clients."""
    made = SimpleNamespace(owner=signed_in("keeper@example.org", is_admin=True), first_film=first_film)
    steps = (_design, _videos, _work, _recruitment, _imports, _coders, _edits, _results, _checks, _download)
    for step in steps:
        step(made)
        run_jobs()
    made.video.refresh_from_db()
    made.failed_job = Job.objects.get(study_id=made.study.pk, state=Job.State.FAILED)
    return made


def _answers(words):
    return {"kind": hostile("yes"), "note": hostile(words)}


def _design(made):
    made.study = create_study(
        hostile("study"),
        made.owner.user,
        simulated=True,
        blur_faces=False,
        instructions=hostile("instructions") + "\n\n[link](javascript:alert(1))",
        consent=hostile("consent"),
        chunk_s=10,
        overlap_s=0,
        proxy_fps=FPS,
        annotators_per_chunk=5,
    )
    questions = [
        Question(key="kind", text=hostile("kind?"), choices=[hostile("yes"), "no"], optional=False),
        Question(key="note", text=hostile("note?"), choices=[], optional=False),
    ]
    change_label(made.study, "engaged", name=hostile("label"), description=hostile("so"), questions=questions)
    made.viewer = signed_in("reader@example.org")
    accept(invite(made.study, "viewer"), made.viewer.user)
    made.invitation = invite(made.study, "owner")


def _videos(made):
    def film(path, first):
        """A video that moves, except for a halt from 2 to 6 s."""
        halt = range(2 * FPS, 6 * FPS)
        return write_video(
            path, SECONDS, FPS, SIZE, draw=lambda n: numbered(first + (halt[0] if n in halt else n), SIZE)
        )

    with scratch_folder() as folder:
        piece = made.first_film or film(folder / "first.mp4", 0)
        uploads.add_piece(uploads.begin(made.study, hostile_file("kitchen.mp4"), piece.stat().st_size), piece)
        run_jobs()
        made.video = made.study.videos.get()
        edit_video(made.video, recorder=hostile(RECORDER), scenario=hostile("home"), released=True)
        edit_video(made.video, {hostile("condition"): hostile("calm")})
        details = {"recorder": hostile("Sam"), "scenario": hostile("town"), "released": True}
        second = film(folder / "second.mp4", 1000)
        made.other_video = add_video(made.study, second, hostile_file("market.mp4"), **details).video
    made.upload = uploads.begin(made.study, hostile_file("unfinished.mp4"), 10)


def _work(made):
    """`annotator` has submitted one chunk and has a draft of another. The others have finished."""
    study = made.study
    made.example = study.examples.create(video=made.video, start_ms=2000, end_ms=4000, caption=hostile("so"))
    add_example(made.example)
    made.annotator = people.admit(study, hostile(NAMED))
    tab = Tab(ticket_path(made.annotator))
    tab.finish([mark(2000, 6000, **_answers("a mug"))])
    tab.save([mark(12_000, 14_000, **_answers("a draft"))])
    tab.post("report", {"text": hostile(f"Too dark. {NAMED}"), "skip": False})
    made.draft = tab.assignment

    made.open_link = study.open_links.create(quota=4)
    tab = Tab(open_link_path(made.open_link))
    while tab.task:
        first = [mark(2000, 6000, **_answers(OTHERS_WORDS))]
        second = [mark(*PRIVATE, **_answers(IN_PRIVATE))] if tab.assignment.video == made.video else []
        tab.finish(second if tab.task["clip"]["start_ms"] else first)

    made.recorder = people.admit(study, recorder=hostile(RECORDER))
    record(made.recorder.annotator, made.video, [Mark(2000, 5000, None, _answers("my mug"))])


def _recruitment(made):
    """One person is rejected and another approved, with a bonus. Their pay is still owed."""
    texts = {"title": hostile("title"), "description": hostile("description")}
    made.recruitment = crowd.recruit(made.owner, made.study, "link", redirect_url=RETURN_URL, **texts)
    rejected, paid = (crowd.Visitor(name, made.recruitment) for name in ("PID00c0ffee", PLATFORM_ID))
    for visitor in (rejected, paid):
        visitor.begin().tab.finish()
        visitor.tab.client.get(f"/finish/{visitor.submission.ticket.token}/")
    crowd.judge(made.owner, rejected, "reject", ground="low effort", message=hostile("reason"))
    crowd.judge(made.owner, paid, "approve")
    bonus = {"amount": "0.50", "key": "b" * 32, "message": hostile(f"Thank you, {PLATFORM_ID}")}
    crowd.judge(made.owner, paid, "bonus", **bonus)
    made.submission = paid.submission
    made.entry = made.submission.entries.get(kind=Entry.Kind.BONUS)


def _imports(made):
    def labels(video):
        rows = [[video.name, hostile(IMPORTED), 2, 6.5, hostile(OTHERS_WORDS)]]
        table = table_bytes(["video", "annotator", "start", "end", "note"], rows)
        return InputFile(hostile_file(f"{IMPORTED}.csv"), table)

    made.imported = imports.import_at_once(made.study, labels(made.video))
    made.preview = imports.start_import(made.study, [as_upload(labels(made.other_video))], {})


def _coders(made):
    """The owner and `coder` have a video each, and `coder` has submitted a chunk of the other one too."""
    study = made.study
    made.other_video.refresh_from_db()
    made.video.refresh_from_db()
    duties.change_plan(study, crowd_too=True)
    [coder] = roster.add_coders(study, [hostile(CODER)])
    made.coder = coder.tickets.get()
    people.record_consent(coder)
    made.duty = duties.give(coder, duties.Piece(made.other_video))
    duties.give(coder, duties.Piece(made.video, made.video.chunks.first()))
    duties.give(roster.owners_ticket(study, made.owner.user).annotator, duties.Piece(made.video))
    Tab(f"{ticket_path(made.coder)}list/2/", begin=False).finish([mark(2000, 6000, **_answers("a cup"))])


def _edits(made):
    marks = [mark(7000, 9000, **_answers("a spoon")), mark(*PRIVATE, **_answers(IN_PRIVATE))]
    view = {"time_ms": 0, "box": [0.9, 0.9, 1, 1]}
    box = {"start_ms": 0, "end_ms": 500, "path": [view["box"]]}
    made.found_box = made.video.found_boxes.create(**box, sample=view, doubtful=True, blurred=False)
    made.drawn_box = made.video.drawn_boxes.create(**box, keyframes=[view], follows=False)
    save_correction(made.video, [{"start_ms": 7000, "end_ms": 20_000}], marks)
    made.chunk = made.video.chunks.first()
    save_reference(made.chunk, "check", [{"start_ms": 2000, "end_ms": 6000}])
    change_private(made.video, add=[PRIVATE])


def _results(made):
    made.model = library.request_training(made.study, "context")
    made.evaluation = library.request_evaluation(made.study, methods=["stillness", "always"])
    library.add_model_file(made.study, SimpleUploadedFile(hostile_file("broken.linger"), b"no model"))
    add_true_gaze(made.video, gaze_upload([(0.5, 0.4)] * FPS * SECONDS, hostile_file("tracker.csv")))
    made.true_gaze = made.video.true_gaze.get()
    request_film(made.video, "consensus")


def _checks(made):
    """The owner has checked a stretch, part of which is private."""
    change_checking(made.study, running=True)
    marks = [labelled(made.study.scheme.keys[0], *PRIVATE, **_answers(IN_PRIVATE))]
    answer = {"version": 1, "labels": [marks[0]["label"]], "marks": marks}
    made.check = made.video.spot_checks.create(
        start_ms=PRIVATE[0] - 1000, end_ms=PRIVATE[1], role="checked", user=made.owner.user, **answer
    )


def _download(made):
    ask_as_large(made.owner, made.study, "exports/marks/?identities=true")
    made.download = Download.objects.get()
