"""A suite put to a target: one scored and stored run for each model."""

from collections import Counter
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass

from pydantic import JsonValue

from evalpress import __version__
from evalpress.analysis.summary import summarise
from evalpress.catalog import Catalog
from evalpress.config import Config
from evalpress.formats.messages import has_more_than_text
from evalpress.gate.gate import Gate
from evalpress.history import History
from evalpress.intake.provenance import provenance, repository
from evalpress.intake.trimming import trim
from evalpress.media.loading import MediaLoader
from evalpress.phrases import phrase
from evalpress.privacy import protect, storable_settings
from evalpress.resources import ProjectDir
from evalpress.runner.asking import Asker, Journal
from evalpress.runner.consulting import consult, no_judge
from evalpress.runner.pacing import Pacer, map_bounded
from evalpress.runner.plan import Plan
from evalpress.runner.secrets import Secrets
from evalpress.runner.targets import APIS, open_target
from evalpress.runner.targets.base import Target
from evalpress.schema import Origin, Result, Run, digest, make_run_id
from evalpress.schema.settings import gather_prompt
from evalpress.scoring.attacks import is_breach
from evalpress.scoring.engine import Scoring
from evalpress.scoring.repeats import SUMMED, merge_repeats
from evalpress.watcher import Watcher

Tries = dict[str, list[Result]]  # by case id

_SETTINGS_SHOWN = (
    "temperature",
    "top_p",
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
)


@dataclass
class Recorder:
    plan: Plan
    project: ProjectDir
    config: Config
    secrets: Secrets
    watcher: Watcher
    with_judge: bool = False

    def __post_init__(self) -> None:
        self._history = History(self.project)
        self._history.files()  # a history that can't be read is better found before paying
        self._scoring = Scoring(self.plan.suite, self.project, self.config)
        for case in self.plan.suite.cases:
            if case.rules("rubric") and not self.with_judge:
                raise no_judge(case.id)
        self._journals: list[Journal] = []
        # Only the project's own function may name a file of the project in its answer.
        folder = self.project.root if self.plan.target.function else self.project.cache("empty")
        self._media = MediaLoader(folder, self.config.privacy)
        self._media.files.update(self.plan.media)

    @property
    def saved_answers(self) -> int:
        return sum(len(journal.replies) for journal in self._journals)

    async def record(self) -> list[Run]:
        plan = self.plan
        target = open_target(plan.target, plan.options.url, plan.limits, self.secrets, self.project)
        async with aclosing(target):
            for case in plan.cases:
                for attachment in plan.attachments(case):
                    target.check_attachment(attachment)
            return [await self._record_model(target, model) for model in plan.models]

    def finish(self) -> None:
        """Delete the journals. Call it last, since `--resume` finds stored runs through them."""
        for journal in self._journals:
            journal.discard()

    async def _record_model(self, target: Target, model: str | None) -> Run:
        plan, journal = self.plan, self._open_journal(model)
        if stored := self._already_stored(journal):
            return stored
        pacer = Pacer(target.name, plan.limits, self.secrets)
        asker = Asker(
            target,
            pacer,
            journal,
            self.secrets,
            model,
            plan.prompt,
            plan.options.seed,
            self.config.privacy,
        )
        tries = await self._round(asker, plan.cases, f"Asking {model or target.name}", 0)
        pacer.stop_if_all_were_refused(len(plan.cases) * plan.options.repeat)
        results = {case_id: merge_repeats(some) for case_id, some in tries.items()}
        if plan.options.confirm and not plan.suite.strict:
            results |= await self._confirm(asker, tries, self._as_run(asker, results))
        renamed = self.config.suite(plan.suite.name).renamed_cases
        run, report = protect(self._as_run(asker, results), self.config.privacy, renamed=renamed)
        for line in report.lines():
            self.watcher.tell(line)
        trim(run, self.config.history)
        self._history.add([run], self._media.files)
        return run

    async def _round(self, asker: Asker, cases: list[Result], label: str, number: int) -> Tries:
        """Scoring waits for the last answer, or its time would be in the others' latency."""
        repeat = self.plan.options.repeat
        work = [(case, number * repeat + n) for n in range(repeat) for case in cases]
        with self.watcher.progress(label, len(work)) as advance:

            async def ask(item: tuple[Result, int]) -> Result:
                case, attempt = item
                result = await asker.ask(case, self.plan.attachments(case), attempt)
                advance()
                return result

            answered = await map_bounded(ask, work, self.plan.limits.concurrency)
        if not self._needs_steps(answered):
            for result in answered:
                for answer in result.answers():
                    answer.steps = []
        if self.with_judge:
            requests = self._scoring.requests(answered)
            await consult(requests, self.project, self.config, self.watcher)
        tries: Tries = {}
        for result in answered:
            self._media.load_result(result)
            tries.setdefault(result.id, []).append(self._scoring.score(result))
        return tries

    def _needs_steps(self, results: list[Result]) -> bool:
        """Steps would only repeat a plain chat. In an agent's run, a direct answer is one step."""
        for result in results:
            questions = len(result.turns) or 1
            if has_more_than_text(result.steps) or len(result.steps) > 2 * questions:
                return True
        return any(case.rules("max_steps") for case in self.plan.suite.cases)

    async def _confirm(self, asker: Asker, tries: Tries, run: Run) -> dict[str, Result]:
        failing = _newly_failing(run, self._history, self.config)
        doubtful = [
            case
            for case in self.plan.cases
            if case.id in failing and not any(map(is_breach, tries[case.id]))
        ]
        again = await self._round(asker, doubtful, "Confirming", 1) if doubtful else {}
        return {
            case_id: _with_second_round(tries[case_id], more) for case_id, more in again.items()
        }

    def _open_journal(self, model: str | None) -> Journal:
        options, found = self.plan.options, provenance(self.project.root)
        commit, branch = options.commit or found.commit, options.branch or found.branch
        path = self.project.cache("journals") / f"{self.plan.identity(model)[:24]}.jsonl"
        journal = Journal.read(path)
        if journal and options.resume:
            self.watcher.tell(f"Resuming with {len(journal.replies)} saved answers.")
            if journal.header.commit != commit:
                self.watcher.warn("the commit has changed; the run keeps the one that it began on")
        else:
            if journal:
                self.watcher.warn("starting afresh; --resume would continue the unfinished run")
            elif options.resume:
                self.watcher.tell("No unfinished run has these settings, so every case is asked.")
            journal = Journal.fresh(path, commit, branch)
        self._journals.append(journal)
        return journal

    def _already_stored(self, journal: Journal) -> Run | None:
        return next(iter(self._history.listing().with_source(_source_hash(journal))), None)

    def _as_run(self, asker: Asker, results: dict[str, Result]) -> Run:
        plan, header, source_hash = self.plan, asker.journal.header, _source_hash(asker.journal)
        model = asker.model or self._name_unnamed(list(results.values()))
        if plan.target.kind not in APIS:
            _mark_own_answers(list(results.values()))
        asked, total = len(plan.cases), len(plan.suite.cases)
        settings = {
            "seed": plan.options.seed,
            "repeat": plan.options.repeat if plan.options.repeat > 1 else None,
            **{name: plan.target.body.get(name) for name in _SETTINGS_SHOWN},
        }
        run = Run(
            id=make_run_id(header.started_at, model, source_hash),
            suite=plan.suite.name,
            model=model,
            started_at=header.started_at,
            source_hash=source_hash,
            variant=plan.options.variant,
            provider=plan.target.provider,
            commit=header.commit,
            branch=header.branch,
            repository=repository(self.project.root, header.commit),
            prompt_version=plan.prompt_version,
            prompt=plan.prompt or _system_message(plan.target.body),
            settings=storable_settings(plan.target.body) | dict(plan.options.settings),
            dataset_version=plan.dataset_version,
            origin=Origin(format="evalpress run", tool_version=__version__),
            partial=asked < total,
            strict=plan.suite.strict,
            notices=[phrase("runner.partial", asked=asked, total=total)] if asked < total else [],
            metadata={name: value for name, value in settings.items() if value is not None},
            cases=list(results.values()),
        )
        run = gather_prompt(run, keep_text=self.config.privacy.publish_prompt)
        return self._scoring.score_run(run)

    def _name_unnamed(self, results: list[Result]) -> str:
        """A route is one system, whichever model answers in it today."""
        names = Counter(result.answered_by for result in results if result.answered_by)
        if names and self.plan.target.kind in APIS:
            return names.most_common(1)[0][0]
        return self.plan.target_name or "chat"


def _system_message(body: dict[str, JsonValue]) -> str | None:
    """A route's body may spell its prompt out among its messages."""
    messages = body.get("messages")
    if not isinstance(messages, list):
        return None
    for message in messages:
        if isinstance(message, dict) and message.get("role") in ("system", "developer"):
            return str(message.get("content"))
    return None


def _mark_own_answers(results: list[Result]) -> None:
    """Where some answers name their model, one that doesn't came from the model that was asked."""
    if any(result.fallback is not None for result in results):
        for result in results:
            if result.fallback is None and result.status != "error":
                result.fallback = False


def _source_hash(journal: Journal) -> str:
    return digest("evalpress run", journal.header.nonce)


def _newly_failing(run: Run, history: History, config: Config) -> set[str]:
    """The cases that fail or err here, and passed in the run that the gate will compare with."""
    summary = summarise(run, config)
    baseline = Gate(Catalog(history.project, config)).baseline_of_next(summary)
    earlier = baseline.outcomes if baseline else {}
    return {
        now.stored_id
        for case, now in summary.outcomes.items()
        if now.status in ("fail", "error") and case in earlier and earlier[case].status == "pass"
    }


def _with_second_round(first: Sequence[Result], second: Sequence[Result]) -> Result:
    """One result that keeps every attempt. It passes, as flaky, if the second round did."""
    everything = merge_repeats([*first, *second])
    if (again := merge_repeats(second)).status != "pass":
        return everything
    spent = ("attempts", *SUMMED)
    return again.model_copy(update={"flaky": True, **{k: getattr(everything, k) for k in spent}})
