"""How near the site is to its host's caps, and how many more runs fit."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from evalpress.analysis.summary import Summary
from evalpress.analysis.timeline import current_runs
from evalpress.site.build.ledger import JobRecord, Ledger
from evalpress.site.context import Site, media_names
from evalpress.site.jobs import Job
from evalpress.site.pages.case import RESULTS_ON_AN_EARLIER_PAGE
from evalpress.site.pages.media import JOB_PREFIX as MEDIA_JOB

_NEAR_A_CAP = 0.8
_RECENT_RUNS = 10  # whose mean size is the present rate
_CASE_PAGES_SHARE = 0.1  # of a run's own bytes, which its results add to their cases' pages
_REMEDIES = {
    "files": "Move to a host without this cap, or put new runs' results on shared pages: set "
    "`grouped = { YYYY-MM-DD = N }` under [suites.<name>], with N about a thirtieth of its cases.",
    "bytes": "Move to a host without this cap, or withdraw large old runs with `evalpress remove`.",
}
_REMEDIES["files in one folder"] = _REMEDIES["files"]
_CAPS: dict[str, dict[str, int]] = {
    "netlify": {"files in one folder": 54_000, "bytes in one file": 10_000_000},
    "github-pages": {"bytes": 1_000_000_000},
    "cloudflare": {"files": 20_000, "bytes in one file": 25 * 2**20},
}


@dataclass(frozen=True)
class Room:
    """How many more runs fit under a cap, if they are as large as the latest ones."""

    runs: int
    host: str
    cap: int
    unit: str  # "files" or "bytes"

    def __str__(self) -> str:
        cap = f"the cap of {self.cap:,} {self.unit} on {self.host}"
        if self.runs == 0:
            return f"At the present rate, the next run may not fit under {cap}."
        runs = "1 more run fits" if self.runs == 1 else f"{self.runs:,} more runs fit"
        return f"At the present rate, about {runs} under {cap}."


def host_warnings(host: str | None, files: Collection[str], ledger: Ledger) -> list[str]:
    """Return a warning for each of the host's caps that the site is near or over."""
    if host is None:
        return []
    used = {
        "files": len(files),
        "files in one folder": max(Counter(path.rpartition("/")[0] for path in files).values()),
        "bytes": _total(ledger.values(), "bytes"),
        "bytes in one file": max(record.largest for record in ledger.values()),
    }
    warnings = []
    for what, cap in _CAPS[host].items():
        if used[what] < _NEAR_A_CAP * cap:
            continue
        where = "over" if used[what] > cap else "near"
        warning = f"the site has {used[what]:,} {what}, {where} the cap of {cap:,} on {host}."
        warnings.append(f"{warning} {_REMEDIES.get(what, '')}".strip())
    return warnings


def room_left(site: Site, jobs: Mapping[str, Job], ledger: Ledger) -> Room | None:
    """Return None if there is no run, or the host has no cap on a whole site."""
    host, runs = site.config.site.host, current_runs(site.suites)
    if host is None or not runs:
        return None
    for unit, cap in _CAPS[host].items():
        if unit in ("files", "bytes"):
            free = cap - _total(ledger.values(), unit)
            if unit == "files":  # the manifest, and the earlier pages that all cases get at once
                suites = {site.timeline(run) for run in runs[-_RECENT_RUNS:]}
                free -= 1 + sum(len(timeline.cases) for timeline in suites)
            fitting = int(max(free, 0) / _rate(site, runs, jobs, ledger, unit))
            return Room(fitting, host, cap, unit)
    return None


def _rate(
    site: Site, runs: list[Summary], jobs: Mapping[str, Job], ledger: Ledger, unit: str
) -> float:
    """Return what each of the latest runs added: its folder, its new media and its cases' share."""
    earlier, recent = runs[:-_RECENT_RUNS], runs[-_RECENT_RUNS:]
    added: float = _total((ledger[name] for name, job in jobs.items() if job.run in recent), unit)
    if unit == "files":
        added += sum(run.outcome_count for run in recent) / RESULTS_ON_AN_EARLIER_PAGE
    else:
        added *= 1 + _CASE_PAGES_SHARE
    if new_media := media_names(recent) - media_names(earlier):
        media = _total((ledger[name] for name in jobs if name.startswith(MEDIA_JOB)), unit)
        added += media * len(new_media) / len(site.media)
    return added / len(recent)


def _total(records: Iterable[JobRecord], unit: str) -> int:
    return sum(record.count if unit == "files" else record.size for record in records)
