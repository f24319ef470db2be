"""Any two runs of a suite, picked by the reader and compared in the browser."""

import json
from collections.abc import Iterator
from functools import partial

from evalpress import urls
from evalpress.analysis.measures import POINTS, readings
from evalpress.analysis.outcome import Outcome
from evalpress.analysis.score_format import ScoreFormat
from evalpress.analysis.summary import Summary
from evalpress.analysis.timeline import Timeline
from evalpress.phrases import phrase
from evalpress.phrases.comparison import PHRASES
from evalpress.site.components.differences import script_setup, script_words
from evalpress.site.context import Site
from evalpress.site.jobs import File, Job
from evalpress.site.text.excerpt import excerpt
from evalpress.site.wording import Clock

_MOST_OFFERED = 2000  # the newest; a link may still name any run


def jobs(site: Site) -> Iterator[Job]:
    for suite, timeline in site.suites.items():
        yield Job(f"compare {suite}", site.suite_stamp(suite), partial(_page, site, timeline))
        for run in timeline.by_id.values():
            make = partial(run_script, site, run)
            yield Job(f"compare {suite}/{run.id}", site.stamps(run), make, run)


def _page(site: Site, timeline: Timeline) -> Iterator[File]:
    offered = timeline.runs[::-1][:_MOST_OFFERED]
    clock = Clock(site.language, offered)
    yield site.render(
        "compare.html",
        urls.compare(timeline.suite),
        suite=timeline.suite,
        section="runs",
        timeline=timeline,
        offered=[(run.id, run_name(site, run, clock)) for run in offered],
        differs_words=script_words(site),
        picked=_first_pick(timeline),
        reasons=[
            phrase(code, scorers="{scorers}", measure="{measure}", cases="{cases}")
            for code in PHRASES
            if code.startswith("compare.")
        ],
    )


def _first_pick(timeline: Timeline) -> tuple[Summary, Summary]:
    """The newest run against the one before it, in its own series if there is one."""
    newest = timeline.runs[-1]
    return timeline.previous(newest) or timeline.runs[-2:][0], newest


def run_script(site: Site, summary: Summary) -> list[File]:
    run = summary.run
    scorers = {"signature", "direction", "basis", "scale", "unit"}
    data = {
        "id": run.id,
        "name": run_name(site, summary, Clock(site.language, [summary])),
        "title": excerpt(summary.name, 80),
        "model": summary.series.model,
        "variant": summary.series.variant,
        "dataset": run.dataset_version,
        "prompt": run.prompt_version,
        "judge": run.judge_model,
        "incomplete": summary.set_aside in ("partial", "incomplete"),
        "misfit": run.incomparable,
        "started": summary.started_at.timestamp(),
        "headline": summary.headline_key,
        # Pairs, since a JavaScript object reorders keys that look like numbers.
        "scorers": [(name, s.model_dump(include=scorers)) for name, s in run.scorers.items()],
        "setup": script_setup(site, summary),
        "measures": _measures(site, summary),
        "cases": [_case(outcome) for outcome in summary.outcomes.values()],
    }
    script = f"runLoaded({json.dumps(data, separators=(',', ':'))});\n"
    return [File(urls.run_file(run.suite, run.id, "compare.js"), script.encode())]


def run_name(site: Site, summary: Summary, clock: Clock) -> str:
    version = summary.run.prompt_version
    prompt = version and site.language.gettext("prompt %(version)s", version=excerpt(version, 24))
    parts = excerpt(summary.name, 80), clock.moment(summary), prompt
    return " · ".join(filter(None, parts))


def _case(o: Outcome) -> tuple[object, ...]:
    """No text: the page takes that from the run's search data, by the stored id."""
    renamed = (o.stored_id,) if o.stored_id != o.id else ()
    return o.id, o.status, o.case_key, o.checker, o.max, *renamed


def _measures(site: Site, summary: Summary) -> list[tuple[str, dict[str, object]]]:
    found: list[tuple[str, dict[str, object]]] = []
    for key in dict.fromkeys([*summary.measures, POINTS]):
        if measure := summary.measure(key):
            kind, by_case = readings(key, summary.outcomes.values())
            entry = {
                "label": ScoreFormat(site.language, site.config.scoring.metrics).label(key),
                "own": key in summary.measures,
                "share": measure.kind == "share",
                "value": measure.value,
                "kind": kind,
                "readings": [by_case.get(case) for case in summary.outcomes] if by_case else None,
            }
            found.append((key, entry))
    return found
