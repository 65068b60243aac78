"""One study on a server."""

import json
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from io import BytesIO
from itertools import accumulate, pairwise
from pathlib import Path, PurePath
from typing import Any

import httpx
import pandas as pd

from engine.errors import InputError
from engine.files import check_output, content_hash, deliver
from engine.formats.input_file import InputFile
from engine.progress import part_of
from linger.arguments import (
    FilePath,
    LabelsLike,
    TableLike,
    as_list,
    as_path,
    as_paths,
    bars_for,
    label_files,
)
from linger.connection import Connection, ServerError
from linger.frames import Figures, csv_frame, records_frame, table_source, with_durations
from linger.uploading import send_file
from linger.waiting import failure_of, poll

log = logging.getLogger(__name__)

Record = dict[str, Any]
ShowProgress = bool | Callable[[float], None]


class Study:
    """From `Client.study` or `Client.create_study`. A method that starts a job waits for it.

    `get`, `post`, `put`, `patch`, `delete`, `table` and `download` reach any route under the study's address.
    """

    def __init__(self, connection: Connection, id: int, name: str) -> None:
        self._connection, self.id, self.name = connection, id, name

    def __repr__(self) -> str:
        return f"Study(id={self.id}, name={self.name!r})"

    def settings(self, **changes: Any) -> Record:
        """The study's settings, after any changes, as in `settings(chunk_s=60)`."""
        settings = self.patch("settings/", **changes) if changes else self.get("settings/")
        self.name = settings["name"]
        return settings

    def upload(
        self, videos: FilePath | Iterable[FilePath], *, release: bool = False, progress: ShowProgress = True
    ) -> pd.DataFrame:
        """Send video files, wait until they are ready, and give their rows of `videos()`.

        After a break, call it again: it goes on where it stopped, and sends no video that the study has.
        With `release`, annotators may see the videos at once.
        """
        ids, problems = self._send_videos(as_paths(videos), progress)
        return self._made_ready(ids, problems, release, progress)

    def join(
        self, videos: Iterable[str | int], *, release: bool = False, progress: ShowProgress = True
    ) -> pd.DataFrame:
        """Join a recording's chapters, given in order by name or id, and return the new video's row."""
        ids = {video["name"]: video["id"] for video in self._rows("videos/")}
        parts = as_list(videos)
        if unknown := [part for part in parts if isinstance(part, str) and part not in ids]:
            raise InputError(f"The study has no video {unknown[0]!r}. Give the names that videos() lists.")
        joined = self.post("recordings/", videos=[ids.get(part, part) for part in parts])
        return self._made_ready([joined["id"]], [], release, progress)

    def videos(self) -> pd.DataFrame:
        """A row for each video, with its id, duration, state and your own columns."""
        return records_frame(map(_video_row, self._rows("videos/")))

    def describe_videos(self, table: TableLike) -> None:
        """Give videos a recorder, a scenario or columns of your own, from a table with a column `video`."""
        source = table_source(table, "DataFrame") if isinstance(table, pd.DataFrame) else as_path(table)
        answer = self._send("POST", "videos/table/", files={"table": _attached(source)})
        if answer["unknown"]:
            log.warning("The study has no video %s, so that was left out.", ", ".join(answer["unknown"]))

    def add_coders(self, names: str | Iterable[str]) -> pd.DataFrame:
        """Add coders by name, and give all coders with the `link` to send to each."""
        for name in as_list(names):
            self.post("coders/", name=name)
        return self.table("coders/")

    def share_out(self, **terms: Any) -> pd.DataFrame:
        """Share the videos out among the coders, as in `share_out(double_percent=20)`. Gives all duties."""
        self.post("coding/share/", **terms)
        return self.table("duties/")

    def import_labels(self, labels: LabelsLike, **options: Any) -> Record:
        """Add marks from files or DataFrames, all or nothing. Gives the import, whose `id` can undo it."""
        files = [("files", _attached(file)) for file in label_files(labels, options)]
        fields = {name: value for name, value in options.items() if not isinstance(value, Mapping)}
        route = "imports/{id}/".format(**self._send("POST", "imports/", files=files, data=fields))
        try:
            batch = self._finished(route)
            if fields != options:  # a form that carries files cannot carry a mapping
                self.put(route, **options)
                batch = self._finished(route)
            if batch["preview"]["problems"]:
                raise ServerError("\n".join(batch["preview"]["problems"]))
        except ServerError:
            self.delete(route)
            raise
        for warning in batch["preview"]["warnings"]:
            log.warning("%s", warning)
        self.post(f"{route}confirm/")
        return self._finished(route)

    def marks(self, **query: Any) -> pd.DataFrame:
        """Everyone's marks, under pseudonyms. An owner gets the names with `identities=True`."""
        return self._labels("marks", query)

    def consensus(self, *, corrected: bool = True, **query: Any) -> pd.DataFrame:
        """The merged marks, with your corrections unless you say otherwise."""
        return self._labels("corrected" if corrected else "consensus", query)

    def final(self, **query: Any) -> pd.DataFrame:
        """The corrected consensus, with the chosen model's marks wherever nobody has looked."""
        return self._labels("final", query)

    def predictions(self, **query: Any) -> pd.DataFrame:
        """What the chosen model found, or the one with that `model_id`."""
        return self._labels("predictions", query)

    def agreement(self) -> Figures:
        """How far the annotators agree, once all submitted marks have been taken in."""
        if not (answer := self.get("agreement/"))["current"]:
            with suppress(ServerError):  # only an owner can hurry the update
                self.post("agreement/")
            answer = poll(
                lambda: self.get("agreement/"), lambda now: now["current"] or failure_of(now["job"])
            )
        if not answer["current"]:
            raise ServerError(failure_of(answer["job"]))
        return Figures(answer["figures"] or {"labels": {}})

    def summary(self, **query: Any) -> pd.DataFrame:
        """Each label's count, time and latency in each video, as in `summary(bin=60, each=True)`."""
        return self.table("summary/", **query)

    def train(self, *, progress: ShowProgress = True, **options: Any) -> Record:
        """Train a model on the study's truth, wait until it has marked every video, and give its record."""
        model = self._finished("models/{id}/".format(**self.post("models/", **options)), "Training", progress)
        if model["warning"]:
            log.warning("%s", model["warning"])
        return model

    def evaluate(self, *, progress: ShowProgress = True, **options: Any) -> pd.DataFrame:
        """Compare methods on videos that they did not train on, and give the figures by method and fold."""
        route = "evaluations/{id}/".format(**self.post("evaluations/", **options))
        self._finished(route, "Evaluating", progress)
        return pd.read_csv(BytesIO(self._connection.send("GET", self._path(f"{route}csv/")).content))

    def wait(self, timeout: float | None = None) -> None:
        """Wait until the study has no work in the background. Past `timeout` seconds, raise TimeoutError."""
        jobs = poll(
            lambda: self._rows("jobs/", open=True), lambda now: all(map(failure_of, now)), timeout_s=timeout
        )
        if jobs:
            raise ServerError("\n".join(map(failure_of, jobs)))

    def get(self, route: str, /, **query: Any) -> Any:
        """A route's JSON."""
        return self._send("GET", route, params=_given(query))

    def post(self, route: str, /, **fields: Any) -> Any:
        """Send the fields as JSON. If one is a `pathlib.Path`, its file is sent, in a form."""
        if files := {name: _attached(value) for name, value in fields.items() if isinstance(value, Path)}:
            others = {name: value for name, value in fields.items() if name not in files}
            return self._send("POST", route, files=files, data=others)
        return self._send("POST", route, json=_plain(fields))

    def put(self, route: str, /, **fields: Any) -> Any:
        """Replace something."""
        return self._send("PUT", route, json=_plain(fields))

    def patch(self, route: str, /, **fields: Any) -> Any:
        """Change only these fields."""
        return self._send("PATCH", route, json=_plain(fields))

    def delete(self, route: str, /, **query: Any) -> None:
        """Remove something."""
        self._send("DELETE", route, params=_given(query))

    def table(self, route: str, /, *, progress: ShowProgress = True, **query: Any) -> pd.DataFrame:
        """A list with all its pages, or a CSV file, as a DataFrame with times in seconds."""
        if route.strip("/").split("/")[0] not in ("summary", "transitions", "exports"):
            return records_frame(self._rows(route, **query))
        return csv_frame(self._file(route, query, progress))

    def download(self, route: str, path: FilePath, /, *, progress: ShowProgress = True, **query: Any) -> None:
        """Save what a route gives, as in `download("report/", "report.html")`."""
        check_output(output := as_path(path))
        deliver(self._file(route, query, progress), output)

    def _path(self, route: str) -> str:
        return f"/api/studies/{self.id}/{route.strip('/')}".rstrip("/") + "/"

    def _send(self, method: str, route: str, **options: Any) -> Any:
        answer = self._connection.send(method, self._path(route), **options)
        return answer.json() if answer.content else None

    def _rows(self, route: str, **query: Any) -> list[Record]:
        return list(self._connection.rows(self._path(route), _given(query)))

    def _file(self, route: str, query: Record, progress: ShowProgress) -> bytes:
        """For a large file, the server starts a job, and says where the file will be."""
        fetch = partial(self._connection.send, "GET", headers={"Prefer": "respond-async"})
        answer = fetch(self._path(route), params=_given(query))
        if answer.status_code != HTTPStatus.ACCEPTED:
            return answer.content
        with bars_for(progress)(answer.json()["title"]) as show:

            def is_over(latest: httpx.Response) -> bool:
                is_file = latest.status_code != HTTPStatus.ACCEPTED
                job = None if is_file else latest.json()["job"]
                show(job["progress"] if job else 1)
                return is_file

            return poll(partial(fetch, answer.headers["Location"]), is_over).content

    def _labels(self, what: str, query: Record) -> pd.DataFrame:
        durations_ms = {
            video["name"]: video["duration_ms"] for video in self._rows("videos/") if video["duration_ms"]
        }
        return with_durations(self.table(f"exports/{what}/", **query), durations_ms)

    def _finished(self, route: str, title: str = "", progress: ShowProgress = False) -> Record:
        """Wait until the record at this route has no job left, and return it."""
        with bars_for(progress)(title) as show:

            def is_over(thing: Record) -> bool:
                show(thing["job"]["progress"] if thing["job"] else 1)
                return not thing["job"] or bool(failure_of(thing["job"]))

            thing = poll(lambda: self.get(route), is_over)
        if failure := failure_of(thing["job"]):
            raise ServerError(failure)
        return thing

    def _send_videos(self, paths: Sequence[Path], progress: ShowProgress) -> tuple[list[int], list[str]]:
        """Upload the files. Returns the videos' ids, and a message for each file that was refused."""
        known = {video["content_hash"]: video["id"] for video in self._rows("videos/")}
        ends = [0, *accumulate(path.stat().st_size or 1 for path in paths)]
        ids, sent, problems = [], [], []
        with bars_for(progress)("Uploading") as show:
            for path, (before, after) in zip(paths, pairwise(ends), strict=True):
                if not path.is_file():
                    raise InputError(f"{path} is a folder. Give its files, as with Path.glob('*.mp4').")
                if (digest := content_hash(path)) in known:
                    ids.append(known[digest])
                    continue
                step = part_of(show, before / ends[-1], after / ends[-1])
                try:
                    sent.append(send_file(self._connection, self._path("uploads"), path, digest, step))
                except ServerError as error:
                    if error.status != 400:
                        raise
                    problems.append(str(error))
        for upload_id in sent:
            upload = poll(
                partial(self.get, f"uploads/{upload_id}/"), lambda now: now["video"] or now["refusal"]
            )
            ids += [upload["video"]] if upload["video"] else []
            problems += [] if upload["video"] else [upload["refusal"]]
        return ids, problems

    def _made_ready(
        self, ids: list[int], problems: list[str], release: bool, progress: ShowProgress
    ) -> pd.DataFrame:
        for video in self._prepared(ids, progress):
            if video["state"] != "ready":
                problems.append(failure_of(video["job"]) or f"{video['name']} was not prepared.")
            elif release and not video["released"]:
                self.patch(f"videos/{video['id']}/", released=True)
        if problems:
            raise ServerError("\n".join(problems))
        return self.videos().query("id in @ids").reset_index(drop=True)

    def _prepared(self, ids: Sequence[int], progress: ShowProgress) -> list[Record]:
        """Wait until none of these videos has a running job, and return them."""
        with bars_for(progress)("Preparing") as show:

            def are_over(videos: list[Record]) -> bool:
                jobs = [video["job"] for video in videos if video["job"] and not failure_of(video["job"])]
                show(1 - sum(1 - job["progress"] for job in jobs) / max(len(videos), 1))
                return not jobs

            return poll(lambda: [video for video in self._rows("videos/") if video["id"] in ids], are_over)


def _video_row(video: Record) -> Record:
    row = {"video": video["name"], "id": video["id"], "duration": video["duration_ms"] / 1000 or None}
    row |= {name: video[name] for name in ("state", "released", "recorder", "scenario")}
    return row | {f"video_{name}" if name in row else name: text for name, text in video["columns"].items()}


def _attached(file: InputFile | Path | str) -> tuple[str, bytes]:
    return (
        (file.name, file.data)
        if isinstance(file, InputFile)
        else (PurePath(file).name, Path(file).read_bytes())
    )


def _given(query: Record) -> Record:
    return {name: value for name, value in _plain(query).items() if value is not None}


def _plain(fields: Record) -> Record:
    """Convert NumPy's numbers, such as ids from a DataFrame, to ones that JSON accepts."""
    return json.loads(json.dumps(fields, default=lambda value: value.tolist()))
