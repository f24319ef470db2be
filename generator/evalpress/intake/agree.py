"""Text metrics for every pair of a suite's models, and for each against the guideline."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from statistics import fmean
from typing import Any, NamedTuple

from evalpress.analysis.summary import Summary
from evalpress.analysis.timeline import Timeline
from evalpress.catalog import Catalog
from evalpress.errors import UserError, did_you_mean
from evalpress.schema import Result, Turn, Words
from evalpress.schema.agreement import Agreement, Pairing, guidelines_hash
from evalpress.scoring.measured import Exchange, Metric
from evalpress.scoring.metrics import MetricRunner
from evalpress.scoring.metrics.catalogue import ONE_WAY, TEXT_METRICS
from evalpress.scoring.terms import fold
from evalpress.watcher import Watcher

_USUAL = ("bleu", "rouge1", "rouge2", "rougeL")
Scores = dict[str, float]


class Answers(NamedTuple):
    summary: Summary
    by_case: dict[str, Result]


@dataclass
class _Tally:
    cases: list[Scores] = field(default_factory=list)
    turns: dict[int, list[Scores]] = field(default_factory=lambda: defaultdict(list))
    cut: int = 0

    def add(self, turns: Mapping[int, Scores], cut: int) -> None:
        if turns:
            self.cases.append(_mean(list(turns.values())))
            self.cut += cut
        for number, scores in turns.items():
            self.turns[number].append(scores)

    def pairing(self, other: str | None) -> Pairing:
        turns = [_mean(self.turns[number]) for number in range(max(self.turns) + 1)]
        return Pairing(
            other=other,
            cases=len(self.cases),
            mean=_mean(self.cases),
            turns=turns if len(turns) > 1 else [],
            turn_cases=[len(self.turns[n]) for n in range(len(turns))] if len(turns) > 1 else [],
            cut=self.cut,
        )


def measure_agreement(
    catalog: Catalog, suite: str | None, names: Sequence[str], watcher: Watcher
) -> list[dict[str, Any]]:
    """Measure and store the pairs of one suite, or of all, and return them as `agree --json`."""
    for name in names:
        if name not in TEXT_METRICS:
            hint = did_you_mean(name, TEXT_METRICS) or f"Use one of {', '.join(TEXT_METRICS)}."
            raise UserError(f"{name!r} is not a metric of two texts", fix=hint)
    if not (runs := catalog.select(suite=suite)):
        raise UserError("there are no runs yet", fix="Add one with `evalpress ingest FILE`.")
    # Shared wording says nothing of letters and classes, so such a suite has to be named.
    in_prose = [summary for summary in runs if suite or not _only_chooses(summary)]
    if not in_prose:
        watcher.warn(
            "every suite is answered by a letter or a class; name one to measure it anyway"
        )
    runner = MetricRunner(catalog.project, catalog.config.scoring)
    records: list[dict[str, Any]] = []
    for timeline in dict.fromkeys(map(catalog.timeline, in_prose)):
        if answers := _latest_answers(catalog, timeline, watcher):
            metrics = {name: runner.metric(name) for name in names or _usual_metrics(timeline)}
            records += _measure_suite(catalog, answers, metrics, watcher)
    return records


def _only_chooses(summary: Summary) -> bool:
    decided = [o for o in summary.outcomes.values() if o.status in ("pass", "fail")]
    return bool(decided) and all(outcome.choice for outcome in decided)


def _measure_suite(
    catalog: Catalog, runs: Sequence[Answers], metrics: Mapping[str, Metric], watcher: Watcher
) -> Iterator[dict[str, Any]]:
    timeline = catalog.timeline(runs[0].summary)
    suite = timeline.suite
    with watcher.progress(f"Measuring {suite}", len(_case_ids(runs))) as advance:
        measured = _measure_pairs(runs, metrics, advance)
    for summary, pairs in measured.items():
        if not any(pair.other for pair in pairs):
            watcher.warn(f"{suite}: {summary.series} can't be paired: {_why_alone(len(runs))}")
        if pairs:
            _store(catalog, summary, pairs, metrics)
        for pair in pairs:
            yield {
                "suite": suite,
                "model": str(summary.series),
                "run": summary.id,
                "other": pair.other and str(timeline.by_id[pair.other].series),
                "other_run": pair.other,
                "cases": pair.cases,
                "metrics": pair.mean,
                "turns": pair.turns,
                "turn_cases": pair.turn_cases,
            }
    if cut := max((pair.cut for pairs in measured.values() for pair in pairs), default=0):
        watcher.warn(f"{suite}: BERTScore read only the start of up to {cut} long texts a pair")


def _why_alone(models: int) -> str:
    if models == 1:
        return (
            "it is the only model with answers, and a pair needs two. "
            "Ingest or run a second model under the same suite name."
        )
    return "no other model answered any of its cases (the same id and question)."


def _latest_answers(catalog: Catalog, timeline: Timeline, watcher: Watcher) -> list[Answers]:
    """Of each model's latest run, the results whose answer is there to be read."""
    found = []
    for summary in timeline.latest.values():
        cases = catalog.run(summary).cases
        by_case = {
            outcome.id: result
            for outcome in summary.outcomes.values()
            if (result := cases[outcome.place]).output is not None
            and result.status not in ("error", "skipped")
        }
        if by_case:
            found.append(Answers(summary, by_case))
        else:
            watcher.warn(
                f"{timeline.suite}: {summary.series} has no answer text, so it is left out"
            )
    return found


def _usual_metrics(timeline: Timeline) -> list[str]:
    """BLEU and ROUGE, and any other text metric that the suite file asked for."""
    asked = {
        name
        for summary in timeline.latest.values()
        for name, scorer in summary.run.scorers.items()
        if (scorer.signature or "").startswith(f"{name}|v")
    }
    return [name for name in TEXT_METRICS if name in _USUAL or name in asked]


def _case_ids(runs: Sequence[Answers]) -> list[str]:
    return list(dict.fromkeys(case for run in runs for case in run.by_case))


def _measure_pairs(
    runs: Sequence[Answers], metrics: Mapping[str, Metric], advance: Callable[[], None]
) -> dict[Summary, list[Pairing]]:
    """Case by case, so that a model which embeds texts meets each of them once."""
    tallies: dict[tuple[Summary, Summary | None], _Tally] = defaultdict(_Tally)
    for case in _case_ids(runs):
        results = {run.summary: run.by_case[case] for run in runs if case in run.by_case}
        comparer = _Comparer(metrics)
        for one, other, references in _references(results):
            tallies[one, other].add(*comparer.compare(results[one], references))
        advance()
    others = [*(run.summary for run in runs), None]
    return {
        run.summary: [
            tally.pairing(other.id if other else None)
            for other in others
            if (tally := tallies[run.summary, other]).cases
        ]
        for run in runs
    }


def _store(
    catalog: Catalog, summary: Summary, pairs: Sequence[Pairing], metrics: Mapping[str, Metric]
) -> None:
    """What other metrics said of the same pairs stays: BERTScore may have taken an hour."""
    case_keys = [outcome.case_key for outcome in summary.outcomes.values()]
    timeline, before = catalog.timeline(summary), catalog.side(summary, Agreement)
    earlier = {
        _first_id(timeline, pair.other): pair
        for pair in (before.still_true(case_keys) if before else ())
    }
    scorers = {name: metric.scorer for name, metric in metrics.items()}
    agreement = Agreement(
        guidelines=guidelines_hash(case_keys),
        scorers=(before.scorers if before else {}) | scorers,
        pairs=[_joined(earlier.get(_first_id(timeline, pair.other)), pair) for pair in pairs],
    )
    catalog.history.write_side(summary.run, agreement)


class _Comparer:
    """For one case. Most metrics are the same both ways, and are worked out once."""

    def __init__(self, metrics: Mapping[str, Metric]) -> None:
        self._metrics = metrics
        self._known: dict[tuple[str, ...], tuple[float, bool]] = {}

    def compare(
        self, result: Result, references: Sequence[str | None]
    ) -> tuple[dict[int, Scores], int]:
        """The scores of each turn, and how many of the turns were read only in part."""
        turns, cut = {}, 0
        for number, (turn, reference) in enumerate(zip(_turns(result), references, strict=False)):
            if turn.output is not None and reference is not None:
                found = {n: self._score(n, result, turn.output, reference) for n in self._metrics}
                turns[number] = {name: value for name, (value, _) in found.items()}
                cut += any(was_cut for _, was_cut in found.values())
        return turns, cut

    def _score(self, name: str, result: Result, answer: str, reference: str) -> tuple[float, bool]:
        key = (name, *((answer, reference) if name in ONE_WAY else sorted((answer, reference))))
        if key not in self._known:
            notes: list[Words] = []
            value = self._metrics[name].measure(Exchange(result, answer, reference, notes=notes))
            self._known[key] = value or 0.0, bool(notes)  # an empty answer agrees with nothing
        return self._known[key]


def _references(
    results: Mapping[Summary, Result],
) -> Iterator[tuple[Summary, Summary | None, list[str | None]]]:
    """Yield each run with another run and its answers, or with None and the guidelines."""
    asked = {run: fold(result.input or "") for run, result in results.items()}
    for one, other in permutations(results, 2):
        if asked[one] == asked[other] or not (asked[one] and asked[other]):
            yield one, other, [turn.output for turn in _turns(results[other])]
    for one, result in results.items():
        guidelines = [turn.expected for turn in _turns(result)]
        if not any(guidelines):  # one guideline for a conversation is about its last answer
            guidelines[-1] = result.expected
        yield one, None, [text if text and text.strip() else None for text in guidelines]


def _turns(result: Result) -> list[Turn]:
    """Return its answers without their reasoning, each with its guideline."""
    parts: Sequence[Turn | Result] = result.turns or [result]
    return [Turn(output=part.final_output(), expected=part.expected) for part in parts]


def _mean(rows: Sequence[Scores]) -> Scores:
    return {name: fmean(row[name] for row in rows) for name in (rows[0] if rows else ())}


def _first_id(timeline: Timeline, run_id: str | None) -> str | None:
    return timeline.lineage(timeline.by_id[run_id])[-1] if run_id in timeline.by_id else run_id


def _joined(old: Pairing | None, new: Pairing) -> Pairing:
    if old is None or (old.cases, len(old.turns)) != (new.cases, len(new.turns)):
        return new
    turns = [before | now for before, now in zip(old.turns, new.turns, strict=True)]
    cut = new.cut if "bertscore" in new.mean else old.cut
    return new.model_copy(update={"mean": old.mean | new.mean, "turns": turns, "cut": cut})
