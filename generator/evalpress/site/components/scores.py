"""A run's score as bars and strips: by category, by case and by value."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

from evalpress import urls
from evalpress.analysis.comparison import change_of
from evalpress.analysis.measures import PASS_RATE, POINTS, Measure, measure
from evalpress.analysis.outcome import Outcome
from evalpress.analysis.score_format import ScoreFormat
from evalpress.analysis.summary import Summary
from evalpress.site.components.cases import Cell, case_line, cell
from evalpress.site.components.lists import Lists
from evalpress.site.context import Site
from evalpress.site.text.excerpt import excerpt

_MOST_CATEGORIES, _MOST_CELLS, _MOST_SCENARIOS, _MOST_STEPS = 200, 160, 20, 11


@dataclass(frozen=True)
class Bar:
    """Places on a bar, in percent of its length."""

    value: float
    low: float | None = None
    high: float | None = None
    before: float | None = None


@dataclass(frozen=True)
class Category:
    key: str
    name: str | None
    url: str | None  # set where the row is a single case
    score: Measure | None
    passes: Measure | None
    errors: int
    bar: Bar | None
    delta: float | None  # over the cases that both runs answered alike


@dataclass(frozen=True)
class Strip:
    name: str | None
    score: Measure | None
    cells: list[Cell]


@dataclass(frozen=True)
class ScoreCount:
    value: float
    count: int
    bar: Bar
    url: str | None = None  # of its cases


def profile(site: Site, summary: Summary, previous: Summary | None) -> list[Category]:
    """A few cases with points and no category are scenarios, and get a row each."""
    key, groups = _key_by_case(summary), summary.by_category()
    if key is None:
        return []
    if list(groups) != [None]:
        return [
            _category(summary, previous, key, *group)
            for group in list(groups.items())[:_MOST_CATEGORIES]
        ]
    if key != POINTS or summary.cases > _MOST_SCENARIOS or all(o.max == 1 for o in groups[None]):
        return []
    return [
        _category(summary, previous, key, o.id, [o], site.result_url(summary, o))
        for o in groups[None]
    ]


def _key_by_case(summary: Summary) -> str | None:
    """The headline, unless that is known only for the run as a whole."""
    if not summary.headline_key or summary.headline is None:  # a failing judge may leave no value
        return None
    keys = (summary.headline_key, *summary.measures)
    return next((key for key in keys if summary.measures[key].cases and summary.outcomes), None)


def strips(site: Site, summary: Summary) -> list[Strip]:
    """Every verdict at a glance, while they are few enough to take in."""
    outcomes = summary.outcomes.values()
    if summary.cases > _MOST_CELLS or all(outcome.status == "unscored" for outcome in outcomes):
        return []
    key = POINTS if summary.headline_key == POINTS else PASS_RATE
    return [
        Strip(name, measure(key, group), [cell(site, summary, o, o.id) for o in group])
        for name, group in summary.by_category().items()
    ]


def spread_lists(site: Site, summary: Summary) -> Lists[Outcome]:
    """Return the lists that the counts of a run's `spread` lead to. The run's job writes them."""
    run, language = summary.run, site.language
    about = excerpt(str(summary.series), 60), language.moment(run.started_at)
    title = " · ".join((language.gettext("How the scores are spread"), *about))
    url_of = partial(urls.listed, run.suite, run.id, "spread")
    line = partial(case_line, site, summary)
    return Lists(site, run.suite, title, f"{urls.run(run)}#spread", url_of, line)


def spread(summary: Summary, lists: Lists[Outcome]) -> list[ScoreCount]:
    """How many cases got each score, for a headline with few steps, such as 1 to 5."""
    key = summary.headline_key
    if key is None or key in (PASS_RATE, POINTS):
        return []
    counts = Counter(v for o in summary.outcomes.values() if (v := o.metric(key)) is not None)
    if not 1 < len(counts) <= min(_MOST_STEPS, counts.total() // 2):
        return []
    scores, steps = ScoreFormat(lists.site.language, lists.site.config.scoring.metrics), []
    for value, count in sorted(counts.items(), reverse=True):
        cases = [outcome for outcome in summary.outcomes.values() if outcome.metric(key) == value]
        url = lists.link(cases, scores.label(key), scores.amount(value))
        steps.append(ScoreCount(value, count, Bar(round(100 * count / counts.total(), 1)), url))
    return steps


def bar(summary: Summary, score: Measure | None, before: float | None = None) -> Bar | None:
    """None where the measure has no known scale to draw it on."""
    if score is None:
        return None
    low, high = (0, 1) if score.kind == "share" else summary.scorer(score.key).scale or (0, 0)
    if high <= low:
        return None

    def place(value: float) -> float:
        return round(100 * min(max((value - low) / (high - low), 0), 1), 1)

    drawn = Bar(place(score.value), before=None if before is None else place(before))
    if score.interval:
        return replace(drawn, low=place(score.interval[0]), high=place(score.interval[1]))
    return drawn


def _category(
    summary: Summary,
    previous: Summary | None,
    key: str,
    name: str | None,
    group: list[Outcome],
    url: str | None = None,
) -> Category:
    score = measure(key, group, summary.scorer(key))
    if score and url:
        score = replace(score, interval=None)  # one case is no sample
    delta = None
    if previous and not (summary.run.incomparable or previous.run.incomparable):
        delta = _delta(key, previous, group)
    before = score.value - delta if score and delta else None
    errors = sum(outcome.status == "error" for outcome in group)
    passes = measure(PASS_RATE, group)
    return Category(key, name, url, score, passes, errors, bar(summary, score, before), delta)


def _delta(key: str, previous: Summary, group: list[Outcome]) -> float | None:
    """Return the change over the cases that both runs answered and measured alike."""
    olds, news = [], []
    for new in group:
        old = previous.outcomes.get(new.id)
        if old is None or change_of(old, new) not in ("fixed", "broken", "same"):
            continue
        if (old.metric(key) is None) == (new.metric(key) is None):
            olds.append(old)
            news.append(new)
    before, after = measure(key, olds), measure(key, news)
    return after.value - before.value if before and after else None
