"""The parts of the report that show single moments, for coders to look at again together."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from heapq import nlargest
from operator import attrgetter

from engine.agreement.moments import Moment, amount_text, disagreements, total_ms, who_said_what
from engine.agreement.tables import NO_LABEL, TextTable, label_title
from engine.intervals import Interval, Intervals
from engine.labels.merging import Merged
from engine.labels.rule import Rule
from engine.marks import Group
from engine.report.charts import clock, timeline_chart
from engine.report.markup import Content, Html, table_of, tag

MOST_LISTED = 10
MOST_CONFUSIONS = 12
WINDOW_MS = 120_000


class DisputeLists:
    """One label or group's disputes. Matrix cells link to its lists, whose ids begin with `anchor`."""

    def __init__(self, merged: Merged, labels: Group, rule: Rule, anchor: str) -> None:
        self._merged, self._labels, self._anchor = merged, labels, anchor
        self.moments: list[Moment] = []
        for video, results in merged.items():
            votes = {label: results[label].votes for label in labels if label in results}
            self.moments += disagreements(video, votes, labels, rule.tolerance_ms)
        self._pairs, confusions = defaultdict[tuple[str, ...], list[Moment]](list), defaultdict(list)
        for moment in self.moments:
            self._pairs[moment.annotators].append(moment)
            confusions[moment.labels].append(moment)
        self._confusions = dict(
            nlargest(MOST_CONFUSIONS, confusions.items(), key=lambda item: total_ms(item[1]))
        )

    def pair_link(self, *pair: str) -> str | None:
        return f"#{self._anchor}-{sorted(self._pairs).index(pair)}" if pair in self._pairs else None

    def confusion_link(self, *labels: str | None) -> str | None:
        return (
            f"#{self._anchor}-{list(self._confusions).index(labels)}" if labels in self._confusions else None
        )

    def by_pair(self) -> Iterator[Html]:
        for number, (pair, moments) in enumerate(sorted(self._pairs.items())):
            by_side = ([each for each in moments if each.labels[side] is not None] for side in (0, 1))
            sides = (
                f"{name} alone marked {amount_text(alone)}" for name, alone in zip(pair, by_side, strict=True)
            )
            yield self._listing(number, f"In all videos, {', and '.join(sides)}", moments)

    def by_confusion(self) -> Iterator[Html]:
        for number, (labels, moments) in enumerate(self._confusions.items()):
            title = " against ".join(label or NO_LABEL for label in labels)
            yield self._listing(number, f"{title}: {amount_text(moments)}", moments)

    def worst_stretch(self) -> Iterator[Content]:
        weights = Counter[tuple[str, int]]()
        for moment in self.moments:
            weights[moment.video, moment.start_ms // WINDOW_MS] += min(moment.length_ms, WINDOW_MS) or 1
        [((video, number), _)], [label] = weights.most_common(1), self._labels
        votes = self._merged[video][label].votes
        end_ms = min((number + 1) * WINDOW_MS, votes.duration_ms)
        stretches = [(moment.start_ms, moment.end_ms) for moment in self.moments if moment.video == video]
        yield tag("h3", label_title(label), tag("span.muted", f" in {video}"))
        yield timeline_chart(
            dict(zip(votes.names, votes.given.tracks.each, strict=True)),
            [*Intervals(stretches), *(point for point in stretches if point[0] == point[1])],
            Interval(max(0, end_ms - WINDOW_MS), end_ms),
        )

    def _listing(self, number: int, title: str, moments: list[Moment]) -> Html:
        """A browser opens the list when a link points inside it."""
        rows = [
            [
                moment.video,
                who_said_what(moment),
                clock(moment.start_ms),
                clock(moment.end_ms),
                f"{moment.length_ms / 1000:.1f}",
            ]
            for moment in nlargest(MOST_LISTED, moments, key=attrgetter("length_ms"))
        ]
        table = table_of(TextTable("", ["Video", "Marked as", "From", "To", "Seconds"], rows, labels=2))
        kind = "longest" if total_ms(moments) else "first"
        rest = tag("p.muted", f"These are the {kind} {len(rows)} of {len(moments):,}.")
        inside = tag("div", table, rest if len(moments) > len(rows) else None, id=f"{self._anchor}-{number}")
        return tag("details", tag("summary", title), inside)
