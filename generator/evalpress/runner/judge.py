"""A model's opinion of answers. It stands beside the checker's verdict and never replaces it."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import ValidationError

from evalpress.analysis.verdict_agreement import checker_verdict
from evalpress.config import Config
from evalpress.config.runner import JudgeConfig
from evalpress.errors import UserError
from evalpress.files.json_path import pick
from evalpress.history import History
from evalpress.privacy import mask_record, secrets_in
from evalpress.resources import ProjectDir, write_atomic
from evalpress.runner.connection import resolve_url
from evalpress.runner.criteria import Criterion, criteria_of, evidence_of, read_score, read_verdict
from evalpress.runner.failures import CallError
from evalpress.runner.pacing import Pacer, map_bounded
from evalpress.runner.secrets import Secrets
from evalpress.runner.targets.openai import ChatCompletions, usual_key
from evalpress.schema import Judgment, Result, Run, digest
from evalpress.schema.judging import Judgments
from evalpress.scoring.suite import Suite
from evalpress.watcher import Watcher

_DETERMINISTIC = {"temperature": 0}
_WITH_LOGPROBS = {**_DETERMINISTIC, "logprobs": True, "top_logprobs": 10}


def choose_judge(config: Config, url: str | None, model: str | None) -> JudgeConfig:
    if config.judge:
        address = str(resolve_url(config.judge.url, url, Secrets())) if url else config.judge.url
        return config.judge.model_copy(
            update={"url": address, "model": model or config.judge.model}
        )
    if not (url and model):
        raise UserError(
            "no judge is configured",
            fix="Add [judge] with `url` and `model` to evalpress.toml, "
            "or give `evalpress judge` both --url and --model.",
        )
    return JudgeConfig(url=url, model=model, api_key_env=usual_key())


class Judge:
    def __init__(
        self,
        settings: JudgeConfig,
        project: ProjectDir,
        config: Config,
        secrets: Secrets,
    ) -> None:
        base = resolve_url(settings.url, None, secrets)
        self.model, self.criteria = settings.model, criteria_of(settings)
        self._chat = ChatCompletions(base, settings, settings, secrets, stream=False)
        self._pacer = Pacer(f"the judge at {self._chat.name}", settings, secrets)
        self._at_once, self._secrets, self._privacy = settings.concurrency, secrets, config.privacy
        self._cache = project.cache("judge")
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def aclose(self) -> None:
        await self._chat.aclose()

    def can_judge(self, result: Result) -> bool:
        """An error has no answer, and a withheld text goes to no one."""
        whole = result.output is not None and result.status not in ("error", "skipped")
        hidden = {"input", "expected", "output", "turns"}.intersection(result.withheld)
        return whole and not hidden and any(c.applies_to(result) for c in self.criteria)

    async def opinions(
        self, results: Sequence[Result], label: str, watcher: Watcher
    ) -> list[Judgment]:
        with watcher.progress(label, len(results)) as advance:

            async def judge(result: Result) -> Judgment:
                opinion = await self._opinion(result)
                advance()
                return opinion

            opinions = await map_bounded(judge, results, self._at_once)
        self.stop_if_all_were_refused(len(results))
        if errors := [opinion.error for opinion in opinions if opinion.error]:
            watcher.warn(f"the judge failed on {len(errors)} of {len(results)}: {errors[0]}")
        return opinions

    async def _opinion(self, result: Result) -> Judgment:
        evidence = evidence_of(result)
        parts = {
            criterion.name: await self.ask(criterion, evidence)
            for criterion in self.criteria
            if criterion.applies_to(result)
        }
        verdict = parts.get("verdict", Judgment())
        return Judgment(
            model=self.model,
            passed=verdict.passed,
            probability=verdict.probability,
            scores={key: value for part in parts.values() for key, value in part.scores.items()},
            reason=_lines({name: part.reason for name, part in parts.items()}),
            error=_lines({name: part.error for name, part in parts.items()}),
        )

    def stop_if_all_were_refused(self, calls: int) -> None:
        self._pacer.stop_if_all_were_refused(calls)

    async def ask(self, criterion: Criterion, evidence: dict[str, Any]) -> Judgment:
        """Return the answer to one question, from the cache if it is there."""
        key = digest(criterion.signature, evidence)
        path = self._cache / f"{key[:40]}.json"
        async with self._locks[key]:
            with suppress(FileNotFoundError, ValidationError):
                os.utime(path)  # what is not used gets pruned
                return Judgment.model_validate_json(path.read_bytes())
            secrets = secrets_in(evidence, self._privacy)  # the judge may quote one bare
            part = mask_record(await self._call(criterion, evidence), self._privacy, secrets)
            if part.error is None:
                write_atomic(path, part.model_dump_json(exclude_defaults=True).encode())
            return part

    async def _call(self, criterion: Criterion, evidence: dict[str, Any]) -> Judgment:
        try:
            return (await self._pacer.call(partial(self._try, criterion, evidence)))[0]
        except CallError as error:
            return Judgment(error=str(error))

    async def _try(self, criterion: Criterion, evidence: dict[str, Any]) -> Judgment:
        request = {"model": self.model, "messages": criterion.messages(evidence)}
        optional = _WITH_LOGPROBS if criterion.is_verdict else _DETERMINISTIC
        reply, data = await self._chat.send(request, dict(optional))
        text = self._secrets.mask_data(reply.output)
        if criterion.is_verdict:
            return read_verdict(text, pick(data, "choices[0].logprobs.content"))
        return read_score(text, criterion.key)


def _lines(texts: dict[str, str | None]) -> str | None:
    """Each text is named by its criterion, where there are several."""
    named = [f"{name}: {text}" if len(texts) > 1 else text for name, text in texts.items() if text]
    return "\n".join(named) or None


@dataclass(frozen=True)
class JudgeCounts:
    id: str
    judge: str
    judged: int
    errors: int
    compared: int  # answers on which both the checker and the judge gave a verdict
    agreed: int


async def judge_run(judge: Judge, run: Run, history: History, watcher: Watcher) -> JudgeCounts:
    """Store the opinions in a file beside the run, and return their counts."""
    results = [result for result in run.cases if judge.can_judge(result)]
    opinions = await judge.opinions(results, f"Judging {run.id}", watcher) if results else []
    if results:
        side = Judgments(
            model=judge.model,
            scorers={criterion.key: criterion.scorer() for criterion in judge.criteria},
            cases={result.id: one for result, one in zip(results, opinions, strict=True)},
        )
        history.write_side(run, side)
    else:
        watcher.warn(f"{run.id} has no answer that can be judged")
    judged = zip(results, opinions, strict=True)
    verdicts = [
        (checker_verdict(result), opinion.passed)
        for result, opinion in judged
        if not result.judges()
    ]
    agreed = [ours == theirs for ours, theirs in verdicts if None not in (ours, theirs)]
    errors = sum(opinion.error is not None for opinion in opinions)
    return JudgeCounts(run.id, judge.model, len(opinions), errors, len(agreed), sum(agreed))


@dataclass(frozen=True)
class KnownAnswer:
    result: Result
    is_right: bool
    opinion: Judgment

    @property
    def judged_well(self) -> bool:
        """A judge that gave no verdict caught nothing."""
        return self.opinion.passed is self.is_right


async def try_known_answers(judge: Judge, suite: Suite, watcher: Watcher) -> list[KnownAnswer]:
    """Right answers are tried too: a judge that always says no catches every wrong one."""
    known: list[tuple[Result, bool]] = []
    for case in suite.cases:
        reference = [case.expected] if case.must_fail and case.expected else []
        known += [(_answered(case.blank(), text), False) for text in case.must_fail]
        known += [(_answered(case.blank(), text), True) for text in case.must_pass or reference]
    if not known:
        raise UserError(
            "the suite has no known answers",
            file=suite.path,
            fix="List wrong answers under a case's `must_fail`, and right ones under `must_pass`.",
        )
    opinions = await judge.opinions([result for result, _ in known], "Judging", watcher)
    return [KnownAnswer(*pair, opinion) for pair, opinion in zip(known, opinions, strict=True)]


def _answered(blank: Result, text: str) -> Result:
    blank.output = text
    return blank


def known_answers_record(answers: Sequence[KnownAnswer], judge: str) -> dict[str, object]:
    """How a judge did on known answers, as `judge --known --json` prints it."""
    wrong = [answer for answer in answers if not answer.is_right]
    right = [answer for answer in answers if answer.is_right]
    return {
        "judge": judge,
        "wrong": len(wrong),
        "caught": sum(answer.judged_well for answer in wrong),
        "right": len(right),
        "accepted": sum(answer.judged_well for answer in right),
        "errors": sum(answer.opinion.error is not None for answer in answers),
        "answers": [
            {"id": answer.result.id, "output": answer.result.output, "right": answer.is_right}
            | answer.opinion.model_dump(include={"passed", "probability", "reason", "error"})
            for answer in answers
        ],
    }
