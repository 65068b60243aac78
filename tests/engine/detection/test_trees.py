import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

from engine.detection.calibration import grow_calibrated, rarity_discount
from engine.detection.learners import grow_boosted, grow_forest
from engine.evidence import probability
from engine.progress import silent


def noisy_rows(count, seed):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(count, 6)).astype(np.float32)
    return rows, random.random(count) < probability(rows[:, 0] + rows[:, 1])


def test_a_forest_answers_as_scikit_learns_does_in_and_out_of_bag():
    rows, labels = noisy_rows(300, seed=0)
    theirs = RandomForestClassifier(20, oob_score=True, random_state=0).fit(rows, labels)
    ours, out_of_bag = grow_forest(rows, labels, 20)
    fresh, _ = noisy_rows(5000, seed=1)
    assert ours(fresh) == pytest.approx(theirs.predict_proba(fresh)[:, 1], abs=1e-6)
    assert out_of_bag == pytest.approx(theirs.oob_decision_function_[:, 1])


def test_a_forest_grown_in_batches_has_as_many_trees_as_asked_for():
    forest, _ = grow_forest(*noisy_rows(50, seed=0), 23)
    assert len(forest.roots) == 23
    assert forest.is_sound()


@pytest.mark.parametrize("label", [False, True])
def test_a_forest_of_one_class_answers_with_it(label):
    rows, _ = noisy_rows(10, seed=0)
    forest, _ = grow_forest(rows, np.full(10, label), 3)
    assert forest(rows) == pytest.approx(float(label))


def test_boosted_trees_answer_as_scikit_learns_do():
    rows, labels = noisy_rows(400, seed=0)
    theirs = HistGradientBoostingClassifier(max_iter=5, random_state=0).fit(rows, labels)
    assert grow_boosted(rows, labels, max_iter=5)(rows) == pytest.approx(
        theirs.decision_function(rows), abs=1e-5
    )


def test_calibrated_scores_come_true_as_often_as_they_say():
    trees = grow_calibrated(*noisy_rows(1500, seed=0), silent)
    rows, labels = noisy_rows(10_000, seed=1)
    scores = probability(trees(rows))
    for low in (0, 0.25, 0.5, 0.75):
        band = (scores >= low) & (scores < low + 0.25)
        assert labels[band].mean() == pytest.approx(scores[band].mean(), abs=0.05)


def test_doubtful_halts_are_discounted_only_where_engagement_is_rare():
    dull, lively, hours = ([-4] * 170 + [1] * 10, [-4] * 80 + [3] * 100, [-6] * 18_000 + [5] * 10)
    assert rarity_discount(np.array(dull), 0.44) > 1
    assert rarity_discount(np.array(lively), 0.44) == 0
    assert rarity_discount(np.array(hours), 0.44) < 5
