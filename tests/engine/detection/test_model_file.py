import pickle
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from engine.detection.model import predict, train
from engine.detection.model_file import OutdatedModelError, load_model, save_model
from engine.detection.trees import LEAF, MAX_DEPTH
from engine.errors import InputError
from tests.support.flows import corpus_of, walk

TREES = "parameters.0.offline."


@pytest.fixture(scope="module")
def saved(context_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "context.linger"
    save_model(context_model, path)
    return path


@pytest.fixture
def altered(saved, tmp_path):
    def alter(changes):
        content = dict(np.load(saved))
        content |= {key: new(content[key]) if callable(new) else new for key, new in changes.items()}
        with (tmp_path / "altered").open("wb") as file:
            np.savez(file, **content)
        return tmp_path / "altered"

    return alter


@pytest.mark.parametrize("method", ["paper-frame", "paper-interval", "stillness", "random", "always"])
def test_a_loaded_model_predicts_as_the_saved_one_did(method, tmp_path):
    model = train(corpus_of(walk()).labelled, method, trees=3)
    save_model(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert predict(loaded, walk("new")).marks == predict(model, walk("new")).marks
    assert loaded.verdict == model.verdict


def test_a_model_from_another_scikit_learn_works(context_model, altered):
    model = load_model(altered({"trained_with": "Linger 0.1.0, scikit-learn 0.1"}))
    assert predict(model, walk("new")).marks == predict(context_model, walk("new")).marks


@pytest.mark.parametrize(
    "change",
    [{"format_version": 99}, {"motion_version": 0}, {"method": "telepathy"}, {"picture_features": "other-1"}],
)
def test_a_model_from_another_linger_says_how_to_retrain(altered, change):
    with pytest.raises(OutdatedModelError, match="linger train"):
        load_model(altered(change))


def chain(length):
    nodes = np.arange(2 * length + 1, dtype=np.int32)
    return {
        TREES + "roots": nodes[:1],
        TREES + "feature": np.where((nodes % 2 == 0) & (nodes < 2 * length), 0, LEAF).astype(np.int16),
        TREES + "value": nodes.astype(np.float32),
        TREES + "children": np.column_stack([nodes + 1, nodes + 2]),
    }


@pytest.mark.parametrize(
    "changes",
    [
        pytest.param({TREES + "children": np.zeros_like}, id="cycle"),
        pytest.param({TREES + "children": lambda a: a + 1_000_000}, id="child outside"),
        pytest.param({TREES + "children": lambda a: -a}, id="negative child"),
        pytest.param({TREES + "feature": lambda a: a + 9000}, id="feature outside"),
        pytest.param({TREES + "value": lambda a: a * np.nan}, id="not a number"),
        pytest.param({TREES + "value": lambda a: a[:-1]}, id="short array"),
        pytest.param({TREES + "value": lambda a: a.astype(str)}, id="text array"),
        pytest.param({TREES + "roots": lambda a: a[:0]}, id="no trees"),
        pytest.param({TREES + "roots": "none"}, id="no array"),
        pytest.param(chain(MAX_DEPTH + 1), id="too deep"),
        pytest.param({"labels": '[["a", "a"], [], []]'}, id="label twice"),
        pytest.param({"labels": '[[""], [["", "b"]], []]'}, id="unknown label in a group"),
        pytest.param({"verdict": lambda text: str(text).replace("frame_f1", "charm")}, id="unknown measure"),
        pytest.param({"experience.motion": lambda a: a[:, 1:]}, id="narrow experience"),
        pytest.param({"labelled_ms": "long"}, id="bad count"),
        pytest.param({"format": "other"}, id="other format"),
        pytest.param({"extra": LogisticRegression()}, id="pickled part"),
    ],
)
def test_a_malformed_model_is_refused(altered, changes):
    with pytest.raises(InputError, match="altered is not a Linger model, or is damaged"):
        load_model(altered(changes))


def test_a_deep_tree_within_the_limit_loads(altered):
    assert load_model(altered(chain(MAX_DEPTH - 1))).method == "context"


def test_trees_for_other_features_are_refused_on_use(altered):
    with pytest.raises(InputError, match="Train the model again"):
        predict(load_model(altered({TREES + "width": 5000})), walk())


def test_a_pickle_is_never_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    (tmp_path / "model").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(InputError, match="not a Linger model"):
        load_model(tmp_path / "model")
    assert not (tmp_path / "sprung").exists()


def test_an_archive_that_would_swell_is_refused_unopened(tmp_path):
    with ZipFile(tmp_path / "model", "w", ZIP_DEFLATED) as archive:
        archive.writestr("format.npy", bytes(1 << 22))
    with pytest.raises(InputError, match="compressed"):
        load_model(tmp_path / "model")


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_a_cut_or_flipped_byte_is_refused_or_harmless(saved, context_model, place, cut):
    data = bytearray(saved.read_bytes())
    at = int(place * len(data))
    data[at] ^= 0xFF
    damaged = saved.with_name("damaged")
    damaged.write_bytes(data[:at] if cut else data)
    try:
        model = load_model(damaged)
    except InputError:
        return
    assert np.array_equal(model.parameters["0.offline"].value, context_model.parameters["0.offline"].value)
