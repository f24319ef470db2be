"""A decision with its cases' messages and addresses: what every output of the gate shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from evalpress import urls
from evalpress.analysis.differences import Differences
from evalpress.analysis.measures import POINTS
from evalpress.analysis.score_format import ScoreFormat
from evalpress.analysis.summary import Summary
from evalpress.catalog import Catalog
from evalpress.export import differences_record, timestamp
from evalpress.gate.gate import Ruling
from evalpress.i18n import N_, shortened
from evalpress.phrases import say, say_failure
from evalpress.schema import Excuse, Result
from evalpress.schema.decision import Finding, FindingKind

TITLES: dict[FindingKind, str] = {
    "broken": N_("Passed before, and fail now"),
    "errored": N_("Passed before, and end in an error now"),
    "missing": N_("Passed before, and are missing or have no verdict now"),
    "failed": N_("Failed, where every case must pass"),
    "worsened": N_("Scored worse"),
    "expired": N_("Known failures, past their date"),
    "unexcused": N_("Leaks or injections, which being known never excuses"),
    "known": N_("Known failures"),
    "accepted": N_("Accepted"),
    "known_passes": N_("Known failures that pass again"),
    "flaky": N_("Flaky: failed, then passed when asked again"),
    "new": N_("New, and not passing"),
    "edited": N_("Edited, and failing"),
    "rechecked": N_("Checked differently, and failing"),
    "dropped": N_("Dropped from the suite"),
    "fixed": N_("Fixed"),
}
_GRADED_TITLES: dict[FindingKind, str] = {
    "errored": N_("Had a score before, and end in an error now"),
    "missing": N_("Had a score before, and are missing or have none now"),
}
_FACTS: dict[FindingKind, str] = {
    "broken": "broke",
    "expired": "known but expired",
    "known": "known",
    "accepted": "accepted",
}
_LONGEST_MESSAGE = 300


@dataclass(frozen=True)
class CaseLine:
    id: str
    messages: list[str]
    url: str | None
    excuse: Excuse | None = None  # its `known`, or why it was accepted
    accepted: bool = False  # by name, after the decision
    texts: dict[str, str] = field(default_factory=dict)  # its question and answers, by label

    @property
    def why(self) -> str | None:
        """The excuse in a line, without its ticket."""
        if self.excuse is None:
            return None
        until = f" (until {self.excuse.until})" if self.excuse.until else ""
        return one_line(self.excuse.reason) + until


@dataclass(frozen=True)
class Section:
    kind: FindingKind
    blocking: bool
    title: str
    cases: list[CaseLine]


@dataclass(frozen=True)
class Report:
    ruling: Ruling
    scoring: Summary  # the scoring that the decision is about, which a revision may have replaced
    url: str
    baseline_url: str | None
    sections: list[Section]
    base_url: str | None
    differences: Differences | None = None  # from the baseline

    @property
    def passed(self) -> bool:
        return self.ruling.standing.good

    @property
    def fails_the_gate(self) -> bool:
        return self.ruling.decisive and not self.passed

    @property
    def name(self) -> str:
        return f"{self.ruling.summary.run.suite} / {self.ruling.summary.series}"

    @property
    def reasons(self) -> list[str]:
        return [say(reason) for reason in self.ruling.decision.reasons]

    @property
    def notes(self) -> list[str]:
        notes = [say(note) for note in self.ruling.decision.notes]
        if not self.ruling.decisive:
            notes.append("A newer run of this series gives the gate's result.")
        return notes

    @property
    def facts(self) -> str:
        """What happened to the cases since the baseline, as `4 broke, 2 known`; or nothing."""
        sizes = {section.kind: len(section.cases) for section in self.sections}
        return ", ".join(f"{sizes[kind]} {word}" for kind, word in _FACTS.items() if kind in sizes)

    @property
    def acceptances(self) -> list[tuple[str, str]]:
        """For a run that failed: a label that says what was accepted, and why it was."""
        if self.ruling.decision.passed:
            return []
        return [
            (f"Accepted {', '.join(one.cases)}".strip(), one.why) for one in self.ruling.acceptances
        ]

    @property
    def score(self) -> str:
        summary, spell = self.scoring, ScoreFormat()
        passed, failed, errors = (summary.counts[s] for s in ("pass", "fail", "error"))
        if passed or failed:
            score = f"{passed} of {passed + failed + errors} pass"
            if points := summary.measures.get(POINTS):
                score += f", points {spell.counts(points)} ({spell.value(points)})"
        elif headline := summary.headline:
            score = f"{headline.key} {spell.value(headline)}"
            if coverage := spell.coverage(headline):
                score += f" on {coverage}"
        else:
            score = "nothing measured"
        if errors:
            score += ", 1 error" if errors == 1 else f", {errors} errors"
        return score

    def link(self, url: str | None) -> str | None:
        """The published address, where the config says where the site lives."""
        return f"{self.base_url.rstrip('/')}/{url}" if url and self.base_url else None


def title_of(finding: Finding) -> str:
    """The heading of a finding's cases, untranslated."""
    if finding.assumed:
        return N_("Scored lower")
    return _GRADED_TITLES[finding.kind] if finding.graded else TITLES[finding.kind]


def all_pass(reports: Sequence[Report]) -> bool:
    """Whether the gate passes."""
    return not any(report.fails_the_gate for report in reports)


def make_report(ruling: Ruling, catalog: Catalog) -> Report:
    """The ruling, with the messages of the scoring that it was made on."""
    by_id = {summary.id: summary for summary in catalog.summaries}
    scoring = by_id.get(ruling.decision.run, ruling.summary)
    baseline = by_id.get(ruling.decision.baseline or "")  # it may have been removed since
    run, config = catalog.run(scoring), catalog.config
    results = {result.id: result for result in run.cases}

    accepted = ruling.standing.accepted_cases

    def line(case: str, finding: Finding) -> CaseLine:
        messages, url = [], None
        if result := results.get(case):
            messages, url = _messages(result, finding.kind, scoring), urls.result(run, case, config)
        elif baseline:
            url = urls.result(baseline.run, case, config)
        return CaseLine(case, messages, url, finding.excuses.get(case), case in accepted)

    sections = [
        Section(
            found.kind,
            found.blocking,
            title_of(found),
            [line(case, found) for case in found.cases],
        )
        for found in ruling.decision.findings
    ]
    baseline_url = urls.run(baseline.run) if baseline else None
    differences = catalog.differences(baseline, scoring) if baseline else None
    base_url = config.site.base_url
    return Report(ruling, scoring, urls.run(run), baseline_url, sections, base_url, differences)


def one_line(text: str, longest: int = _LONGEST_MESSAGE) -> str:
    return shortened(" ".join(text[: longest * 10].split()), longest)


def _messages(result: Result, kind: FindingKind, summary: Summary) -> list[str]:
    if kind in ("fixed", "known_passes"):
        return []
    checks = result.all_checks()
    if kind == "flaky" or result.status == "pass":
        checks += [check for attempt in result.attempts for check in attempt.checks]
    found = [result.error] if result.error else []
    found += [say_failure(check) for check in checks if check.passed is False]
    if kind == "worsened" and (key := summary.headline_key) in result.metrics:
        found.append(f"{key} {ScoreFormat().amount(result.metrics[key])}")
    if not found and result.status == "fail":
        texts = {"expected": result.expected, "got": result.final_output()}
        found = [f"{label}: {text}" for label, text in texts.items() if text is not None]
    return [one_line(message) for message in dict.fromkeys(found)]


def ruling_record(report: Report) -> dict[str, object]:
    """A run of `gate --json`. Scripts depend on these keys: add some, never rename one."""
    ruling = report.ruling
    summary, decision = ruling.summary, ruling.decision
    ids = {finding.kind: finding.cases for finding in decision.findings}
    return {
        "id": summary.id,
        "suite": summary.run.suite,
        "model": summary.series.model,
        "variant": summary.series.variant,
        "passed": report.passed,
        "state": ruling.standing.state,
        "why": ruling.acceptance.why if ruling.acceptance else None,
        "accepted_cases": list(ruling.standing.accepted_cases),
        "open_cases": ruling.standing.open_cases,
        "facts": report.facts or None,
        "baseline": decision.baseline,
        "pinned": decision.pinned,
        "decided_at": timestamp(decision.decided_at),
        "decisive": ruling.decisive,
        "repeated": ruling.repeated,
        "stored": ruling.stored,
        "reasons": report.reasons,
        "reason_codes": [reason.code for reason in decision.reasons],
        "notes": report.notes,
        **{kind: ids.get(kind, []) for kind in TITLES},
        "findings": [
            {
                "id": case.id,
                "kind": section.kind,
                "blocking": section.blocking,
                "messages": case.messages,
                "excuse": case.excuse.model_dump(mode="json") if case.excuse else None,
                "url": case.url,
                "link": report.link(case.url),
            }
            for section in report.sections
            for case in section.cases
        ],
        "differences": report.differences and differences_record(report.differences),
        "url": report.url,
        "link": report.link(report.url),
    }
