"""What people answered to the questions about their marks."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from engine.marks import MAX_CHOICES, Viewing

Tallies = dict[str, list[tuple[str, int]]]
"""For each question, each answer with the number of people who gave it, the most common first."""


class Answers(NamedTuple):
    """Many marks' answers as numbers: mark m answered question q with `texts[codes[q, m]]`.

    The texts are sorted, so code 0 is the empty answer, which is the same as none.
    """

    questions: list[str]
    texts: list[str]
    codes: np.ndarray

    @classmethod
    def of(cls, given: Sequence[Mapping[str, str]]) -> "Answers":
        questions = list(dict.fromkeys(chain.from_iterable(given)))
        cells = [answers.get(question, "") for question in questions for answers in given]
        texts = sorted({"", *cells})
        code_of = dict(zip(texts, range(len(texts)), strict=True))
        codes = np.fromiter(map(code_of.__getitem__, cells), np.int64, len(cells))
        return cls(questions, texts, codes.reshape(len(questions), len(given)))

    def without(self, questions: Collection[str]) -> "Answers":
        kept = [number for number, question in enumerate(self.questions) if question not in questions]
        return Answers([self.questions[number] for number in kept], self.texts, self.codes[kept])

    def tally(self, marks: np.ndarray, event: np.ndarray, weights: np.ndarray, events: int) -> list[Tallies]:
        """For each event, the answers of the `marks` that support it. A tie goes to the greater weight."""
        tallies: list[Tallies] = [{} for _ in range(events)]
        for question, codes in zip(self.questions, self.codes[:, marks], strict=True):
            given = codes.nonzero()
            keys, key = np.unique(event[given] * len(self.texts) + codes[given], return_inverse=True)
            people, (number, code) = np.bincount(key), np.divmod(keys, len(self.texts))
            order = np.lexsort((-np.bincount(key, weights[given]), -people, number))
            for each, text, count in zip(
                *(column[order].tolist() for column in (number, code, people)), strict=True
            ):
                tallies[each].setdefault(question, []).append((self.texts[text], count))
        return tallies


class QuestionsInFiles:
    """Files do not say which questions are open, so go by the name and the number of different answers."""

    def __init__(self) -> None:
        self._answers: dict[str, set[str]] = defaultdict(set)

    def add(self, viewings: Iterable[Viewing]) -> None:
        given: set[tuple[str, str]] = set()
        for viewing in viewings:
            for mark in viewing.marks:
                given.update(mark.answers.items())
            for point in viewing.points:
                given.update(point.answers.items())
        for question, answer in given:
            if len(self._answers[question]) <= MAX_CHOICES:
                self._answers[question].add(answer)

    @property
    def free_text(self) -> set[str]:
        return {
            question
            for question, answers in self._answers.items()
            if question.lower() == "description" or len(answers) > MAX_CHOICES
        }


def free_text_questions(viewings: Iterable[Viewing]) -> set[str]:
    questions = QuestionsInFiles()
    questions.add(viewings)
    return questions.free_text
