"""Adds this release's data folder, backup and model to tests/stored/: `python -m tests.support.freeze`."""

import json
import shutil
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from engine.detection.model import predict, train
from engine.detection.model_file import load_model, save_model
from tests.support.flows import corpus_of, walk
from tests.support.installation import ROOT, Installation

STORED = ROOT / "tests" / "stored"


def scores_of(model_path):
    return predict(load_model(model_path), walk("unseen")).scores.round(4).tolist()


def freeze(folder, installation):
    folder.mkdir(parents=True)  # a release's files are made once
    installation.run("manage", "migrate")
    save_model(
        train(corpus_of(walk("first"), walk("second")).labelled, pictures=False), folder / "model.linger"
    )
    installation.call("furnish")
    installation.run("backup", folder / "backup.zip")
    data = installation.folder / "data"
    shutil.rmtree(data / "scratch")
    for path in [data / "secret-key", *data.glob("*.lock")]:
        path.unlink()
    shutil.make_archive(folder / "data", "zip", data)
    expected = {"study": installation.call("as_users_see_it"), "scores": scores_of(folder / "model.linger")}
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        freeze(STORED / version("linger-video"), Installation(Path(scratch)))
