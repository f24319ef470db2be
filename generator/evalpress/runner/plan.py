"""What one `evalpress run` is going to ask, settled before the first call."""

import mimetypes
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import JsonValue

from evalpress.config import Config
from evalpress.config.runner import Limits, TargetConfig
from evalpress.errors import UserError, did_you_mean
from evalpress.media.loading import MediaLoader, file_name
from evalpress.resources import ProjectDir, read_text
from evalpress.runner.injection import injection_suite
from evalpress.runner.sheet import download_sheet
from evalpress.runner.targets import choose_target
from evalpress.runner.targets.base import Attachment
from evalpress.runner.targets.route import slots
from evalpress.schema import Result, digest
from evalpress.scoring.suite import Suite, find_suite, require_suite, suite_from_data


@dataclass(frozen=True)
class Options:
    """The command line."""

    suite: str
    target: str | None = None
    url: str | None = None
    models: tuple[str, ...] = ()
    prompt_file: Path | None = None
    prompt_version: str | None = None
    variant: str | None = None
    cases_url: str | None = None
    injection: int | None = None
    seed: int | None = None
    repeat: int = 1
    only: tuple[str, ...] = ()
    limit: int | None = None
    confirm: bool = False
    resume: bool = False
    concurrency: int | None = None
    timeout: float | None = None
    commit: str | None = None
    branch: str | None = None
    settings: Mapping[str, JsonValue] = field(default_factory=dict)


@dataclass(frozen=True)
class Plan:
    options: Options
    suite: Suite
    cases: list[Result]  # those chosen, still without answers
    target_name: str | None
    target: TargetConfig
    limits: Limits
    models: list[str | None]
    prompt: str | None
    prompt_version: str | None
    dataset_version: str  # the suite's own, or else a hash of all that it asks and expects
    media: dict[str, bytes]  # the attachments' bytes, by `file_name`

    def attachments(self, case: Result) -> list[Attachment]:
        """Return a case's files as they are sent, which is as they are stored."""
        files = []
        for media in case.attachments:
            if media.url:
                name = urlsplit(media.url).path.rpartition("/")[2]
                # It is never fetched here, so only its name can tell its type.
                media_type = mimetypes.guess_type(name)[0] or "image/jpeg"
                files.append(Attachment(name, media_type, address=media.url))
            else:
                name = file_name(media)
                files.append(Attachment(media.name or name, media.media_type, self.media[name]))
        return files

    def identity(self, model: str | None) -> str:
        """Answers are reused only where all of this is the same."""
        options, target = self.options, self.target.model_dump(exclude={"models", "suites"})
        asked = (self.suite.name, model, options.variant, options.seed, self.prompt)
        if options.settings:
            return digest(*asked, target, options.url, dict(options.settings))
        return digest(*asked, target, options.url)


async def make_plan(options: Options, project: ProjectDir, config: Config) -> Plan:
    suite = await load_suite(options.suite, options.cases_url, project, config)
    if options.injection:
        suite = injection_suite(suite, options.injection, options.seed or 0)
    name, target = choose_target(config, options.suite, options.target)
    target = _with_settings(target, options.settings)
    models: list[str | None] = [*dict.fromkeys(filter(None, options.models or target.models))]
    prompt, version = _prompt(options, target, project)
    _check_slots(target, len(models), prompt)
    loader = MediaLoader(project.root, config.privacy)
    cases = [case.blank() for case in suite.cases]
    for case in cases:
        for media in case.attachments:
            loader.require(media, f"case {case.id}")
    case_keys = sorted((case.id, case.case_key()) for case in cases)
    return Plan(
        options=options,
        suite=suite,
        cases=_chosen(cases, suite, options),
        target_name=name,
        target=target,
        limits=_limits(options, target, config),
        models=models or [None],
        prompt=prompt,
        prompt_version=options.prompt_version or version,
        dataset_version=suite.dataset_version or digest(case_keys)[:8],
        media=loader.files,
    )


async def load_suite(name: str, sheet: str | None, project: ProjectDir, config: Config) -> Suite:
    """Return the suite with its published sheet's cases. Given a sheet, it needs no file."""
    if sheet:
        suite = find_suite(project, name) or suite_from_data(name, {"cases": []})
    else:
        suite = require_suite(project, name)
    if source := sheet or suite.source:
        return suite.with_sheet(await download_sheet(source, config.run))
    return suite


def _chosen(cases: list[Result], suite: Suite, options: Options) -> list[Result]:
    if not cases:
        raise UserError("the suite has no cases", file=suite.path, fix="List them under `cases`.")
    if options.only:
        wanted = {case_id for name in options.only for case_id in _named(name, cases)}
        cases = [case for case in cases if case.id in wanted]
    for case in cases[: options.limit]:
        if not case.input and not case.attachments:
            fix = "Give it an `input`, or leave it out with --only."
            raise UserError(f"the case {case.id!r} asks nothing", file=suite.path, fix=fix)
    return cases[: options.limit]


def _named(name: str, cases: list[Result]) -> list[str]:
    """An id, a category, a tag or a pattern of ids; or several of these, with commas."""
    if found := [
        case.id
        for case in cases
        if name in (case.id, case.category, *case.tags) or fnmatchcase(case.id, name)
    ]:
        return found
    if "," in name:
        return [case_id for part in name.split(",") for case_id in _named(part.strip(), cases)]
    known = {label for case in cases for label in (case.id, case.category, *case.tags) if label}
    fix = did_you_mean(name, sorted(known)) or "Give a case's id, a category or a tag."
    raise UserError(f"--only {name!r} matches no case", fix=fix)


def _prompt(
    options: Options, target: TargetConfig, project: ProjectDir
) -> tuple[str | None, str | None]:
    """The system prompt, and a version that changes whenever its text does."""
    path = options.prompt_file
    if path is None and target.prompt_file:
        path = project.root / target.prompt_file
    if path is None:
        return None, target.prompt_version
    text = read_text(path).strip()
    stated = None if options.prompt_file else target.prompt_version
    return text, stated or f"{path.stem}-{digest(text)[:6]}"


def _with_settings(target: TargetConfig, settings: Mapping[str, JsonValue]) -> TargetConfig:
    """A setting that the body has replaces its value there, so that what is recorded was sent."""
    body = deepcopy(target.body)
    for name, value in settings.items():
        *path, last = [name] if name in body else name.split(".")
        inner: JsonValue = body
        for key in path:
            inner = inner.get(key) if isinstance(inner, dict) else None
        if isinstance(inner, dict) and last in inner:
            inner[last] = value
    return target.model_copy(update={"body": body})


def _check_slots(target: TargetConfig, models: int, prompt: str | None) -> None:
    """A run must not be labelled with a model or a prompt that the route never hears of."""
    if target.kind != "http":
        return
    used = slots([target.body, target.query])
    if models > 1 and "model" not in used:
        fix = 'Add model = "{{model}}" to its body, or give one model.'
        raise UserError("the target's request never includes the model", fix=fix)
    if prompt and not used & {"prompt", "messages", "ui_messages"}:
        fix = 'Add "{{prompt}}" to its body, or only label the run with --prompt-version.'
        raise UserError("the target's request never includes the prompt", fix=fix)


def _limits(options: Options, target: TargetConfig, config: Config) -> Limits:
    given = {"concurrency": options.concurrency, "timeout": options.timeout}
    if target.function and "concurrency" not in config.run.model_fields_set:
        given["concurrency"] = options.concurrency or 1  # few local engines are thread-safe
    return config.run.model_copy(update={k: v for k, v in given.items() if v is not None})
