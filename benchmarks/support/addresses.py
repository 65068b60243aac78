"""A working address for each route of the URL configuration. It runs in an installation's Django."""

from annotator.accounts.models import User
from annotator.crowd.models import Entry, Submission
from annotator.downloads import lifecycle
from annotator.downloads.orders import Order
from annotator.jobs.models import Job
from annotator.results.exchange import imports
from annotator.results.exchange.uploads import as_upload
from annotator.results.highlights.jobs import film_recipe
from annotator.results.highlights.models import Highlights
from annotator.results.truth.editing import save_correction, save_reference
from annotator.storage import media
from annotator.studies.lifecycle import create_study, study_named
from annotator.studies.members.joining import invite
from annotator.studies.models import Audience, Study, Video
from annotator.studies.videos import uploads
from annotator.studies.videos.recipes import recipe_for
from annotator.studies.videos.waveforms import waveform_token
from annotator.work import arrivals, people, recorders
from benchmarks.support.study import NAME, add_gaze, derive
from engine.formats.input_file import InputFile
from engine.formats.safe_csv import table_bytes
from engine.intervals import Intervals
from tests.support.routes import all_routes

NO_TOKEN = "f" * 32  # for the addresses that are dead here: the first account's, the demo's and a restore's
LACKING = {"number", "duty_id", "check_id"}  # this study has no coders and no spot checks


def addresses() -> dict:
    """Adds the small things that routes name, and runs the jobs. Gives paths by pattern, and their values."""
    study = study_named(NAME)
    video = study.videos.filter(predictions__isnull=False).first()
    ticket, recorder = people.admit(study), people.admit(study, recorder=video.recorder)
    recorders.reopen(recorder, video)
    waiting = Submission.objects.filter(decision="pending").last()
    rows = _rows(study, video) | {"assignment": arrivals.take(ticket)}
    values = {f"{name}_id": row.pk for name, row in rows.items()}
    values |= {"what": "marks", "platform": "link", "key": waiting.key, "name": "a", "file": "css/linger.css"}
    values["manual_path"] = "study"
    tokens = {
        "a": ticket.token,
        "open": rows["link"].token,
        "join": rows["recruitment"].key,
        "finish": waiting.ticket.token,
        "invitation": rows["invitation"].token,
        "uploads": rows["upload"].token,
        "waveforms": waveform_token(video.films.first().sheets[0]),
        "media": media.signed_url(video.proxy_key).split("/")[2],
    }
    derive()
    paths = {}
    for route in all_routes():
        if not LACKING.isdisjoint(route.parameters) or route.pattern.startswith("/a/<str:token>/check/"):
            continue
        is_recorders = route.section == "a" and "video_id" in route.parameters
        token = recorder.token if is_recorders else tokens.get(route.section, NO_TOKEN)
        paths[route.pattern] = route.path(values | {"token": token, "grant": token})
    return {"paths": paths, "values": values | {"video": video.name, "waiting": waiting.pk}}


def _rows(study: Study, video: Video) -> dict:
    chunk, span = video.chunks.first(), {"start_ms": 5000, "end_ms": 9000}
    save_reference(chunk, "", [span])
    save_correction(video, [span], [span])
    add_gaze(video)
    recipe = {"basis": "consensus", "label": "", "max_seconds": 4}
    Highlights.objects.create(
        video=video,
        asked=recipe,
        made=recipe,
        made_by=film_recipe(video, recipe, Intervals([(5000, 9000)])).as_json(),
        key=video.proxy_key,
        stretches=[[5000, 9000]],
        duration_ms=4000,
    )
    labels = [[video.name, "coder", start_s, start_s + 20] for start_s in range(0, 1800, 45)]
    table = InputFile("coder.csv", table_bytes(["video", "annotator", "start", "end"], labels))
    example = study.examples.create(video=video, **span, caption="A look")
    made_by = recipe_for(video, example.interval, Audience.CROWD).as_json()
    video.films.create(**span, audience=Audience.CROWD, made_by=made_by, key=video.proxy_key)
    view = {"time_ms": 5000, "box": [0, 0, 0.1, 0.1]}
    return {
        "study": study,
        "other_study": create_study("Uploads", User.objects.get()),
        "video": video,
        "chunk": chunk,
        "annotator": chunk.assignments.first().annotator,
        "example": example,
        "found": video.found_boxes.create(**span, sample=view, doubtful=True, blurred=False),
        "drawn": video.drawn_boxes.create(**span, keyframes=[view], follows=False),
        "link": study.open_links.create(),
        "job": Job.objects.filter(study_id=study.pk).last(),
        "download": lifecycle.ask(Order(study.members.get(), "videos", [], False), "Videos").download,
        "member": study.members.get(),
        "user": User.objects.get(),
        "invitation": invite(study, "viewer"),
        "upload": uploads.begin(study, "unfinished.mp4", 10),
        "model": study.trained_models.get(),
        "evaluation": study.evaluations.get(),
        "truth": video.true_gaze.create(name="tracker.csv"),
        "import": imports.start_import(study, [as_upload(table)], {}),
        "recruitment": study.recruitments.get(),
        "entry": Entry.objects.first(),
    }
