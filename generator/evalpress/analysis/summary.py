"""A run without its texts: what lists, trends, comparisons and the gate work on."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple

from evalpress import stats
from evalpress.analysis.known import known_state
from evalpress.analysis.measures import (
    PASS_RATE,
    POINTS,
    Measure,
    measure,
    metric_keys,
    outcomes_by_metric,
    readings,
)
from evalpress.analysis.outcome import CaseVerdict, Outcome, current_name, outcome_of
from evalpress.analysis.repeats import Repeats, repeats_of
from evalpress.analysis.usage import SPENDING, Spending, Usage, asked, cost_of, usage_of
from evalpress.config import Config
from evalpress.schema import Run, RunHeader, Scorer, Status, digest
from evalpress.scoring.meaning import meanings

MOST_ERRORS = 0.1
_UNKNOWN_SCORER = Scorer()
_SPENT = Scorer(direction="lower")
SetAside = Literal["partial", "incomplete", "incomparable", "branch"]
VERDICTS: dict[str, CaseVerdict] = {
    "p": "pass",
    "2": "flaky",
    "f": "fail",
    "e": "error",
    "s": "skipped",
    "u": "unscored",
}
_LETTERS = {verdict: letter for letter, verdict in VERDICTS.items()}


class Series(NamedTuple):
    model: str
    variant: str | None = None

    def __str__(self) -> str:
        return f"{self.model} · {self.variant}" if self.variant else self.model


class Precedent(NamedTuple):
    """What earlier runs of the suite say about what a run's errors leave open."""

    worths: tuple[tuple[str, float], ...] = ()  # the possible points of cases that gave an error
    headline: str | None = None


@dataclass(eq=False)
class Summary:
    run: RunHeader
    series: Series  # under today's name of the model
    cases: int
    counts: Counter[Status]
    measures: dict[str, Measure]  # pass_rate, points if there is partial credit, then metrics
    headline_key: str | None
    usage: Usage
    # Why this run sets no baseline or rank and stays off the trend's line, if so.
    set_aside: SetAside | None
    judge_failures: int = 0  # cases on which a judge or scorer failed, whatever their verdict
    unweighted: tuple[str, ...] = ()  # cases that gave an error, and don't say what they are worth
    repeats: Repeats | None = None
    known: int = 0  # the failures that the suite marks as known
    has_media: bool = False
    has_documents: bool = False
    answered_by: dict[str, int] = field(default_factory=dict)  # the cases that each model answered
    # With these two, a case is followed through a long history without loading every outcome.
    cases_key: str = ""  # equal where two runs have the same cases, asked and checked alike
    verdicts: str = ""  # a letter for each outcome, in order of id
    # Called on first use, since a list of runs needs no outcomes and the gate needs only a few.
    read_outcomes: Callable[[], dict[str, Outcome]] = dict

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        """By today's name of the case, in the run's order."""
        return self.read_outcomes()

    @property
    def outcome_count(self) -> int:
        """Unlike `cases`, it leaves out those that are known only from totals."""
        return len(self.verdicts)

    @property
    def has_flaky(self) -> bool:
        return _LETTERS["flaky"] in self.verdicts

    @property
    def id(self) -> str:
        return self.run.id

    @property
    def name(self) -> str:
        """Its series, or the folder that it came from if its source named no model."""
        folder = self.run.origin.folder if self.run.origin else None
        if folder is None:
            return str(self.series)
        if self.series.model == self.run.model:
            return str(Series(folder, self.series.variant))
        return f"{self.series} · {folder}"

    @property
    def started_at(self) -> datetime:
        return self.run.started_at

    @property
    def headline(self) -> Measure | None:
        return self.measures.get(self.headline_key) if self.headline_key else None

    @property
    def metrics(self) -> dict[str, Measure]:
        return {key: m for key, m in self.measures.items() if key not in (PASS_RATE, POINTS)}

    def scorer(self, key: str) -> Scorer:
        return _SPENT if self.spending(key) else self.run.scorers.get(key, _UNKNOWN_SCORER)

    def spending(self, key: str | None) -> Spending | None:
        """The figure of time, tokens or cost that `key` names, unless a metric has that name."""
        return None if key in self.measures else SPENDING.get(key or "")

    def measure(self, key: str | None) -> Measure | None:
        """Like `measures.get`, but a run without partial credit has points too: one a case.

        It also knows the names in `SPENDING`.
        """
        if key == POINTS and key not in self.measures:
            return self.measures.get(PASS_RATE)
        if key and (spending := self.spending(key)):
            spent = [getattr(outcome, spending.field) for outcome in self.outcomes.values()]
            values = [value for value in spent if value is not None]
            if values:
                return Measure(key, "total", spending.of(values), len(values), unit=spending.unit)
        return self.measures.get(key) if key else None

    def by_category(self) -> dict[str | None, list[Outcome]]:
        groups: dict[str | None, list[Outcome]] = {}
        for outcome in self.outcomes.values():
            groups.setdefault(outcome.category, []).append(outcome)
        return groups


def summarise(run: Run, config: Config, precedent: Precedent | None = None) -> Summary:
    """The run's figures, under today's names, prices and meanings."""
    precedent = precedent or Precedent()
    settings = config.suite(run.suite)
    run = run.model_copy(update={"scorers": meanings(run, config.scoring.metrics)})
    run = with_costs(run, config)
    # A run that has both the old and the new name of a case keeps them apart.
    ids = {case.id for case in run.cases}
    renames = {old: new for old, new in settings.renamed_cases.items() if new not in ids}
    outcomes: dict[str, Outcome] = {}
    for place, case in enumerate(run.cases):
        outcome = outcome_of(case, renames, place)
        if outcome.id in outcomes:
            outcome = outcome_of(case, place=place)
        if case.known:
            outcome = outcome._replace(known=known_state(case, case.known, run.started_at))
        outcomes[outcome.id] = outcome
    unweighted = _weigh_errors(outcomes, dict(precedent.worths), run.format_version)
    cases, counts = _counts(run)
    measures = _measures(run, list(outcomes.values()), counts)
    model = current_name(run.model, config.history.renamed_models)
    in_order = [outcomes[case] for case in sorted(outcomes)]
    return Summary(
        run=run.header(),
        series=Series(model, run.variant),
        read_outcomes=outcomes.copy,
        cases_key=digest([(o.id, o.case_key, o.checker, o.max) for o in in_order]),
        verdicts="".join(_LETTERS[outcome.verdict] for outcome in in_order),
        cases=cases,
        counts=counts,
        repeats=repeats_of(run.cases),
        known=sum(outcome.known == "known" for outcome in outcomes.values()),
        has_media=any(outcome.media for outcome in outcomes.values()),
        has_documents=any(case.context for case in run.cases),
        answered_by=dict(Counter(case.answered_by for case in run.cases if case.answered_by)),
        measures=measures,
        headline_key=_headline_key(
            run, outcomes.values(), measures, settings.headline, precedent.headline
        ),
        judge_failures=sum(outcome.judge_failed for outcome in outcomes.values()),
        unweighted=unweighted,
        usage=usage_of(asked(run.cases)),
        set_aside=_set_aside(run, counts, cases, config.history.main_branch),
    )


def with_costs(run: Run, config: Config) -> Run:
    """The run, with a cost from `[prices]` for each result that has tokens but no cost."""
    if not config.prices:
        return run
    model = current_name(run.model, config.history.renamed_models)
    if model not in config.prices:
        model = run.model
    cases = []
    for result in run.cases:
        cost = cost_of(result, model, config.prices)
        cases.append(result if cost == result.cost else result.model_copy(update={"cost": cost}))
    return run.model_copy(update={"cases": cases})


def _weigh_errors(
    outcomes: dict[str, Outcome], worths: Mapping[str, float], format_version: int
) -> tuple[str, ...]:
    """Give a worth to the errors that state none, and return their cases.

    At one point each, an error on a ten-point case would raise the score. So it is worth what the
    case was before, or else as much as the run's heaviest case. That is only a guess, and no
    reason to change a score that version 1 published, so those runs go by their lightest.
    """
    cases = tuple(o.id for o in outcomes.values() if o.status == "error" and o.max is None)
    stated = [o.max for o in outcomes.values() if o.max is not None] or [1.0]
    guess = min(stated) if format_version == 1 else max(stated)
    for case in cases:
        if (worth := worths.get(case, max(guess, 1.0))) != 1:
            outcomes[case] = outcomes[case]._replace(max=worth)
    return cases


def _counts(run: Run) -> tuple[int, Counter[Status]]:
    if run.cases or run.totals is None:
        return len(run.cases), Counter(case.status for case in run.cases)
    totals, errors = run.totals, run.totals.errors or 0
    passed, failed = totals.passed, totals.failed
    if totals.cases is not None and passed is not None and failed is None:
        failed = max(totals.cases - passed - errors, 0)
    if totals.cases is not None and failed is not None and passed is None:
        passed = max(totals.cases - failed - errors, 0)
    if passed is None or failed is None:
        passed = failed = 0
    counts: Counter[Status] = Counter({"pass": passed, "fail": failed, "error": errors})
    return totals.cases or counts.total(), +counts


def _measures(run: Run, outcomes: list[Outcome], counts: Counter[Status]) -> dict[str, Measure]:
    partial_credit = any(
        o.max is not None and (o.max != 1 or o.score not in (0, 1)) for o in outcomes
    )
    keys = [PASS_RATE, *([POINTS] if partial_credit else []), *metric_keys(outcomes)]
    by_metric = outcomes_by_metric(outcomes)
    asked = sum(outcome.status != "skipped" for outcome in outcomes)
    found = {}
    for key in keys:
        if measured := measure(key, by_metric.get(key, outcomes), run.scorers.get(key), asked):
            found[key] = measured
    if not outcomes and (counts["pass"] or counts["fail"]):
        passed, total = counts["pass"], counts.total()
        interval = stats.wilson(passed, total)
        found[PASS_RATE] = Measure(
            PASS_RATE, "share", passed / total, total, interval, passed, total
        )
    for key, value in run.metrics.items():
        found.setdefault(key, Measure(key, "total", value))
    return found


def _headline_key(
    run: Run,
    outcomes: Collection[Outcome],
    measures: dict[str, Measure],
    chosen: str | None,
    previous: str | None,
) -> str | None:
    """The configured measure, or else the first that speaks for most of the cases.

    `previous` is the headline of the run before. It stays if only errors stand against it.
    """
    if chosen in measures:
        return chosen
    if run.headline in run.metrics:  # a source may report on more cases than it lists
        return run.headline
    graded = [key for key in measures if run.scorers.get(key, _UNKNOWN_SCORER).direction != "none"]
    preferred = (POINTS, PASS_RATE, run.headline, previous if previous in graded else None, *graded)
    keys = [key for key in dict.fromkeys(preferred) if key and key in measures]
    asked = [outcome for outcome in outcomes if outcome.status != "skipped"]
    broken = sum(o.status == "error" or o.judge_failed for o in asked)
    usual = chosen or previous or run.headline
    is_lost = usual and usual not in (*measures, POINTS) and 2 * broken > len(asked)
    if is_lost and measures and (chosen or PASS_RATE not in measures):
        return usual  # with no value, since another measure must not stand in for it
    by_metric = outcomes_by_metric(asked)
    covered = {}
    for key in keys:
        if measures[key].cases is None or not asked:  # a total speaks for the whole run
            return key
        own = by_metric.get(key, asked)
        by_case = readings(key, own).by_case
        scored = [o for o in own if o.id in by_case and o.status != "error"]
        lost = broken - sum(o.judge_failed for o in scored)
        covered[key] = len(scored)
        if key == previous:
            is_most = 2 * (len(scored) + lost) > len(asked)
        elif previous:
            is_most = 2 * len(scored) > len(asked)
        else:
            is_most = 2 * len(scored) > len(asked) - lost
        if is_most:
            return key
    return max(covered, key=covered.__getitem__, default=None)


def _set_aside(
    run: Run, counts: Counter[Status], cases: int, main_branch: str | None
) -> SetAside | None:
    if run.partial:
        return "partial"
    if counts["error"] > MOST_ERRORS * (cases - counts["skipped"]):
        return "incomplete"
    if run.incomparable:
        return "incomparable"
    main = (main_branch,) if main_branch else ("main", "master")
    return None if run.branch is None or run.branch in main else "branch"
