"""The scoreboard, shared by the models page and the suite's panel."""

from dataclasses import dataclass
from functools import lru_cache

from generator.analysis.measures import Measure
from generator.analysis.ranking import League, Ranking, rank_models
from generator.analysis.summary import Summary
from generator.analysis.timeline import Timeline
from generator.schema import Phrase
from generator.site.comparing.addresses import Pair, pairs_with_pages

_WHISKER_LEFT, _WHISKER_LENGTH = 6, 148  # inside the template's viewBox


@dataclass(frozen=True)
class Row:
    summary: Summary
    colour: int
    score: Measure | None
    whisker: tuple[float, float, float] | None  # low, value and high, as drawn
    rank: tuple[int, int] | None = None
    reason: Phrase | None = None  # why it has no rank

    @property
    def cost_per_case(self) -> float | None:
        usage = self.summary.usage
        return None if usage.cost is None else usage.cost / usage.costed


@dataclass(frozen=True)
class Table:
    league: League
    rows: list[Row]

    @property
    def contenders(self) -> list[Row]:
        """Those that no other model is shown to beat."""
        return [row for row in self.rows if not row.rank or row.rank[0] == 1]

    @property
    def leader(self) -> Row | None:
        """The model that is shown to beat every other, if there is one."""
        return next((row for row in self.rows if row.rank == (1, 1)), None)


@dataclass(frozen=True)
class Board:
    ranking: Ranking
    tables: list[Table]
    apart: list[Row]
    older: int  # models left off, past the most that a board holds
    pair_urls: dict[Pair, str]

    @property
    def rows(self) -> list[Row]:
        return [row for table in self.tables for row in table.rows] + self.apart

    def any_has(self, figure: str) -> bool:
        return any(getattr(row.summary.usage, figure) is not None for row in self.rows)


@lru_cache(maxsize=8)  # the suite page and the models page ask in turn
def board_of(timeline: Timeline) -> Board:
    ranking = rank_models(timeline)
    colours = {series: n for n, series in enumerate(timeline.series)}
    scores = {run: run.measure(ranking.key) for run in ranking.runs}
    span = _span([score for score in scores.values() if score])

    def row(run: Summary, rank: tuple[int, int] | None, reason: Phrase | None = None) -> Row:
        return Row(run, colours[run.series], scores[run], _whisker(scores[run], span), rank, reason)

    tables = []
    for league in ranking.leagues:
        ranked = league.state == "ranked"
        rows = [row(run, league.rank(run) if ranked else None) for run in league.runs]
        tables.append(Table(league, rows))
    apart = [row(run, None, reason) for run, reason in ranking.apart]
    older = len(timeline.series) - len(scores)
    return Board(ranking, tables, apart, older, pairs_with_pages(ranking))


def _span(scores: list[Measure]) -> tuple[float, float]:
    ends = [end for score in scores for end in (score.value, *(score.interval or ()))]
    if all(score.kind == "share" for score in scores):
        ends += [0, 1]
    return min(ends), max(ends)


def _whisker(score: Measure | None, span: tuple[float, float]) -> tuple[float, float, float] | None:
    if score is None or score.interval is None or span[0] == span[1]:
        return None
    low, value, high = (
        round(_WHISKER_LEFT + _WHISKER_LENGTH * (end - span[0]) / (span[1] - span[0]), 1)
        for end in (score.interval[0], score.value, score.interval[1])
    )
    return low, value, high
