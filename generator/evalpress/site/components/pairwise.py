"""How alike the models' answers are: a matrix for each text metric, by turn and on average."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from pydantic import ValidationError

from evalpress import urls
from evalpress.analysis.summary import Summary
from evalpress.analysis.timeline import Timeline
from evalpress.phrases.metric_names import metric_name
from evalpress.schema import Scorer
from evalpress.schema.agreement import REPORTED, Agreement, Pairing
from evalpress.site.components.board import board_of, by_name
from evalpress.site.context import Site

_MOST_MODELS, _MOST_METRICS, _MOST_TURNS, _MOST_CELLS = 20, 8, 10, 6000
_TITLES = {
    "bleu": "BLEU",
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    "bertscore": "BERTScore F1",
}
Pairings = dict[tuple[Summary, Summary | None], Pairing]  # None stands for the guideline


class SimilarityCell(NamedTuple):
    value: float
    url: str

    @property
    def shade(self) -> int:
        return round(4 * min(max(self.value, 0), 1))


Matrix = dict[Summary, list[SimilarityCell | None]]


class Metric(NamedTuple):
    title: str
    scorer: Scorer | None
    mean: Matrix
    turns: list[Matrix]

    @property
    def one_sided(self) -> bool:
        """Whether some pair has a value in only one of its two cells."""
        rows = list(self.mean.values())
        pairs = combinations(range(len(rows)), 2)
        return any((rows[a][b] is None) != (rows[b][a] is None) for a, b in pairs)


@dataclass(frozen=True)
class PairwisePanel:
    columns: list[Summary | None]
    metrics: list[Metric]
    left_out: int  # models
    cases: tuple[int, int] | None  # the fewest and the most behind a cell
    turn_cases: list[tuple[int, int] | None]  # the same for each turn, where it is known
    reported: bool  # some values are the source's own
    cut: bool


def of_models(site: Site, timeline: Timeline) -> PairwisePanel | None:
    sides = {run: side for run in timeline.latest.values() if (side := site.side(run, Agreement))}
    measured = dict(_measured(timeline, sides))
    reported = dict(_reported(timeline))
    pairings = reported | {key: _merged(reported.get(key), pair) for key, pair in measured.items()}
    if not pairings:
        return None
    involved = {run for pair in pairings for run in pair}
    runs = [run for run in board_of(timeline).ranking.runs if run in involved][:_MOST_MODELS]
    columns: list[Summary | None] = [*runs]
    if None in involved:
        columns.append(None)
    found = {name for pair in pairings.values() for name in pair.mean}
    names = [*(n for n in _TITLES if n in found), *sorted(found - _TITLES.keys())][:_MOST_METRICS]
    if not (names and runs):
        return None
    room = _MOST_CELLS // (len(runs) * len(columns) * len(names)) - 1
    turns = range(min(max(len(pair.turns) for pair in pairings.values()), room, _MOST_TURNS))
    scorers = {name: scorer for side in sides.values() for name, scorer in side.scorers.items()}
    sizes = [pair.cases for pair in pairings.values() if pair.cases]
    grid = _Grid(timeline, runs, columns, pairings)
    return PairwisePanel(
        columns=columns,
        metrics=[
            Metric(
                _TITLES.get(name) or metric_name(name, site.language),
                scorers.get(name),
                grid.matrix(name, None),
                [grid.matrix(name, turn) for turn in turns],
            )
            for name in names
        ],
        left_out=len(timeline.latest) - len(runs),
        cases=(min(sizes), max(sizes)) if sizes else None,
        turn_cases=[_turn_cases(pairings, turn) for turn in turns],
        reported=any(key not in measured or pairings[key] != measured[key] for key in reported),
        cut=any(pair.cut for pair in pairings.values()),
    )


def _turn_cases(pairings: Pairings, turn: int) -> tuple[int, int] | None:
    pairs = [pair for pair in pairings.values() if turn < len(pair.turns) and pair.turns[turn]]
    if not pairs or any(turn >= len(pair.turn_cases) for pair in pairs):
        return None
    sizes = [pair.turn_cases[turn] for pair in pairs]
    return min(sizes), max(sizes)


@dataclass(frozen=True)
class _Grid:
    timeline: Timeline
    runs: list[Summary]
    columns: list[Summary | None]
    pairings: Pairings

    def matrix(self, name: str, turn: int | None) -> Matrix:
        return {one: [self._cell(one, o, name, turn) for o in self.columns] for one in self.runs}

    def _cell(
        self, one: Summary, other: Summary | None, name: str, turn: int | None
    ) -> SimilarityCell | None:
        from evalpress.scoring.metrics.catalogue import ONE_WAY, TEXT_METRICS  # slow to import

        value = _value(self.pairings.get((one, other)), name, turn)
        if value is None and other and name in TEXT_METRICS and name not in ONE_WAY:
            # A source gives each pair once, and these are the same with the texts swapped.
            value = _value(self.pairings.get((other, one)), name, turn)
        return None if value is None else SimilarityCell(value, self._url(one, other))

    def _url(self, one: Summary, other: Summary | None) -> str:
        if other is None:
            return f"{urls.run(one.run)}#cases"
        own_page = board_of(self.timeline).pair_urls.get(by_name(one, other))
        return own_page or urls.compare(self.timeline.suite, other.id, one.id)


def _value(pair: Pairing | None, name: str, turn: int | None) -> float | None:
    if pair is None or (turn is not None and turn >= len(pair.turns)):
        return None
    return (pair.mean if turn is None else pair.turns[turn]).get(name)


def _measured(
    timeline: Timeline, sides: dict[Summary, Agreement]
) -> Iterator[tuple[tuple[Summary, Summary | None], Pairing]]:
    """A value about an earlier run of the other model says nothing of its latest one."""
    latest = {s.id: run for run in timeline.latest.values() for s in timeline.revisions(run)}
    for run, side in sides.items():
        for pair in side.still_true(outcome.case_key for outcome in run.outcomes.values()):
            if pair.other is None or pair.other in latest:
                yield (run, latest.get(pair.other or "")), pair


def _reported(timeline: Timeline) -> Iterator[tuple[tuple[Summary, Summary | None], Pairing]]:
    """A source names the other model, and means its run that is nearest in time."""
    for run in timeline.latest.values():
        entries = run.run.metadata.get(REPORTED)
        if not isinstance(entries, list):
            continue
        for entry in entries:
            if (pair := _as_pairing(entry, run)) is None:
                continue
            named = (s for s in timeline.runs if s.run.model == pair.other and s is not run)
            related = (s for s in named if s.series.variant == run.series.variant)
            other = min(related, key=lambda s: abs(s.started_at - run.started_at), default=None)
            if pair.other is None or (other and timeline.latest[other.series] is other):
                yield (run, other), pair


def _as_pairing(entry: object, run: Summary) -> Pairing | None:
    if not isinstance(entry, dict) or entry.get("model") != run.run.model:
        return None
    try:
        return Pairing.model_validate({k: v for k, v in entry.items() if k != "model"})
    except ValidationError:  # a user's own key of that name
        return None


def _merged(reported: Pairing | None, measured: Pairing) -> Pairing:
    """The source's values stay for the metrics that were not measured here."""
    if reported is None:
        return measured
    stated = dict(enumerate(reported.turns))
    turns = [stated.get(number, {}) | own for number, own in enumerate(measured.turns)]
    return measured.model_copy(update={"mean": reported.mean | measured.mean, "turns": turns})
