"""What `evalpress ci` does for one deploy: find it, ask it, gate, record, build and report."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from evalpress.catalog import Catalog
from evalpress.config import Config, load_config
from evalpress.deploy.acceptances import (
    Accept,
    cases_of,
    in_force,
    read_acceptances,
    without_deleted,
)
from evalpress.deploy.comment import Findings, acceptance_for, write_report
from evalpress.deploy.git import REMOTE, Git
from evalpress.deploy.github import GitHub
from evalpress.deploy.main_privacy import with_privacy_of
from evalpress.deploy.netlify import CHAT_SITE, NetlifySite
from evalpress.deploy.proposal import config_at, read_proposal, with_rules_of
from evalpress.deploy.publishing import Destination, set_output
from evalpress.deploy.remote_history import RemoteHistory, main_branch
from evalpress.deploy.trigger import Deploy, NothingToAsk, read_trigger
from evalpress.errors import UserError, path_error
from evalpress.gate.gate import Gate
from evalpress.gate.report import Report, all_pass, make_report
from evalpress.history import History
from evalpress.intake.ingest import Receipt
from evalpress.phrases import say
from evalpress.privacy import mask_text
from evalpress.resources import ProjectDir
from evalpress.schema import digest, slug
from evalpress.scoring.suite import suite_names
from evalpress.watcher import Watcher

_MONTHLY_INJECTIONS = 24
_MESSAGE = "Add evaluation results"


@dataclass(frozen=True)
class Options:
    """The flags of `evalpress ci`."""

    to: Destination
    suites: Sequence[str] = ()
    url: str | None = None
    deploys: Literal["github", "netlify"] | None = None
    environment: str | None = None
    results: str | None = None
    branch: str | None = None


@dataclass(frozen=True)
class Operations:
    """Passed in by `Project`, since this package may not import `runner` or `site`."""

    ask: Callable[..., list[str]]  # takes a config and what `run_suite` does; returns runs' ids
    ingest: Callable[[Config, Path], Iterator[Receipt]]
    build: Callable[[Path, str | None], None]


@dataclass
class Outcome:
    """What became of a deploy."""

    reports: list[Report] = field(default_factory=list)
    errors: list[UserError] = field(default_factory=list)  # of steps that didn't stop the others
    is_preview: bool = False
    recorded: str | None = None  # the commit that holds the new runs
    markdown: str = ""
    acceptance: str = ""  # what would accept the failures, if committed as `acceptance_file`
    acceptance_file: str = ""

    @property
    def passed(self) -> bool:
        return not self.errors and all_pass(self.reports)


class Job:
    def __init__(
        self, project: ProjectDir, options: Options, operations: Operations, watcher: Watcher
    ) -> None:
        self._project, self._options, self._operations = project, options, operations
        self._watcher, self._git = watcher, Git(project.root)
        self._config = Config()  # read later, so that the report can tell of a fault in it
        trigger = read_trigger(project.root)
        self._trigger = replace(trigger, branch=options.branch or trigger.branch)
        self._outcome = Outcome()
        self._findings = Findings()

    def run(self) -> Outcome:
        """A failed gate or an unreachable chat stops nothing: what was found is still published."""
        if reason := self._reason_to_skip():
            self._watcher.tell(f"Nothing is asked: {reason}.")
            return self._outcome
        with self._noting_errors():
            self._evaluate_and_build()
        self._report()
        return self._outcome

    def _reason_to_skip(self) -> str | None:
        trigger = self._trigger
        if trigger.event in ("pull_request_target", "workflow_run", "deployment_status"):
            raise UserError(
                f"the event {trigger.event} may bring a fork's code together with your secrets",
                fix="Start the workflow on `push` and `pull_request`, as `evalpress init` does.",
            )
        if self._options.results:  # reading files needs no secret
            return None
        if trigger.is_fork:
            return "a fork controls its preview, and would get the chat's secrets"
        if trigger.is_dependabot:
            return "Dependabot's pull requests get no secrets"
        return None

    def _evaluate_and_build(self) -> None:
        self._config = load_config(self._project)
        main, branch = self._branches()
        self._outcome.is_preview = is_preview = branch != main
        history = RemoteHistory(self._project, self._config, self._watcher, main)
        if self._git.text("rev-parse", "--is-shallow-repository") == "true":
            self._git.run("fetch", "--quiet", "--no-tags", "--unshallow", REMOTE)
        history.pull()  # a history that is lost stops the job before anything is paid for
        address = None
        if not is_preview:
            with self._noting_errors():
                address = self._options.to.address()
        with ExitStack() as stack:
            if is_preview:
                stack.enter_context(history.leaving_no_trace())
            with self._noting_errors():
                self._evaluate(history, main, branch, address)
            if not is_preview:
                pushed = history.push(f"{_MESSAGE} {self._findings.commit[:8]}".strip())
                if pushed.files:
                    self._outcome.recorded = pushed.commit
                    self._watcher.tell(f"Recorded on {pushed.branch}.")
            self._operations.build(self._options.to.out, address)
        self._findings.artifact = slug(f"evalpress-{self._git.prefix}report")
        set_output("preview" if is_preview else "publish", "true")
        set_output("artifact", self._findings.artifact)

    def _branches(self) -> tuple[str, str]:
        """Return the main branch, and the one that is evaluated."""
        trigger, config = self._trigger, self._config
        if trigger.is_pull:  # it can't name the branch whose rules it is held to
            default = main_branch(self._git, Config(), trigger.default_branch)
            config = config_at(self._git, self._tip(default)) or config
        main = main_branch(self._git, config, trigger.default_branch)
        if main not in ("main", "master", self._config.history.main_branch):
            raise UserError(
                f"runs from {main} would set no baseline",
                file=self._project.config_file,
                fix=f'Set main_branch = "{main}" under [history].',
            )
        if trigger.asks_live_chat and self._options.deploys and not self._options.branch:
            return main, main
        if trigger.branch is None:
            raise UserError("can't tell which branch this is", fix="Give it with --branch.")
        if trigger.is_pull and trigger.branch == main:
            return main, f"pull/{main}"
        return main, trigger.branch

    def _tip(self, branch: str) -> str | None:
        return self._git.fetch(f"refs/heads/{branch}")[0]

    def _evaluate(self, history: RemoteHistory, main: str, branch: str, site: str | None) -> None:
        try:
            deploy = self._find_deploy(main, production=branch == main)
        except NothingToAsk as reason:
            self._findings.skipped = str(reason)
            self._watcher.warn(f"nothing is asked: {reason}.")
            return
        tip = self._tip(main)
        self._findings.commit = deploy.commit
        # The questions are those of the commit that answers them, if it had any.
        has_project = self._git.read(deploy.commit, "evalpress.toml") is not None
        source = deploy.commit if has_project and self._options.deploys else "HEAD"
        with self._git.files_of(source):
            config = load_config(self._project)
            if branch != main:
                self._findings.proposal = read_proposal(self._git, config, source, main, tip)
                config = with_rules_of(config_at(self._git, tip) or config, config)
            config = self._keeping_private(config, source, tip)
            self._forget_removed_runs()
            if self._options.results:
                names = self._ingest(config)
            else:
                names = self._ask(config, deploy, branch)
            self._forget_withheld_text(names, config)
            if branch == main:
                history.pull_with_retries()  # another job may have recorded a newer baseline
            # A preview's pages are never published, so nothing may link to them.
            links = (config.site.base_url or site) if branch == main else None
            site_config = config.site.model_copy(update={"base_url": links})
            self._gate(names, config.model_copy(update={"site": site_config}), source, tip)

    def _keeping_private(self, config: Config, source: str, tip: str | None) -> Config:
        """Return the config of `source`, also hiding what the main branch does today."""
        if tip is None or tip == self._git.text("rev-parse", source):
            return config
        today = self._config
        with suppress(UserError):  # a later commit's broken config must not cost this one its run
            today = config_at(self._git, tip) or config
        return with_privacy_of(today, config, self._git, tip)

    def _find_deploy(self, main: str, *, production: bool) -> Deploy:
        options, trigger = self._options, self._trigger
        head = self._git.text("rev-parse", "HEAD")
        if trigger.asks_live_chat and options.deploys and trigger.branch != main and production:
            head = self._tip(main) or head  # started by hand from a branch, which is not live
        if not (trigger.asks_live_chat or options.results) and self._only_adds_runs():
            raise NothingToAsk("this commit only records runs")
        if not options.deploys:
            return Deploy(os.environ.get("EVALPRESS_COMMIT") or head, options.url)
        if trigger.asks_live_chat and (live := os.environ.get("EVAL_URL")):
            return Deploy(head, live)
        if options.deploys == "netlify":
            if trigger.asks_live_chat:
                return NetlifySite(CHAT_SITE).live_deploy(head)
            self._watcher.tell("Waiting for Netlify's deploy.")
            site = NetlifySite(CHAT_SITE)
            return site.wait_for_deploy(trigger.commit or head, production=production)
        if trigger.asks_live_chat:
            return GitHub().live_deploy(options.environment)
        self._watcher.tell("Waiting for a host to report its deploy.")
        return GitHub().wait_for_deploy(
            trigger.commit or head, production=production, named=options.environment
        )

    def _only_adds_runs(self) -> bool:
        """Where the commit of a run starts a job, asking again would never end."""
        if not self._git.text("log", "-1", "--format=%s").startswith(_MESSAGE):
            return False
        changed = self._git.top.changed("HEAD^", "HEAD") if self._git.has_commit("HEAD^") else [""]
        return all(path.startswith(f"{self._git.prefix}runs/") for path in changed)

    def _forget_removed_runs(self) -> None:
        """A cache that outlives the job may quote a run that has been removed since."""
        removed = digest(sorted(stone.id for stone in History(self._project).tombstones()))
        folder = self._project.cache("judge")
        if not (folder / f"removed-{removed[:16]}").exists():
            shutil.rmtree(folder)
        (self._project.cache("judge") / f"removed-{removed[:16]}").touch()  # old files get pruned

    def _forget_withheld_text(self, names: list[str], config: Config) -> None:
        """A judge's reason may quote a withheld text, and a fork's job can read the CI's cache."""
        catalog = Catalog(self._project, config)
        new = (summary for summary in catalog.select(revisions=True) if summary.id in names)
        results = (result for summary in new for result in catalog.results(summary))
        if config.privacy.withhold or any(result.withheld for result in results):
            shutil.rmtree(self._project.cache("judge"))

    def _ask(self, config: Config, deploy: Deploy, branch: str) -> list[str]:
        if not (suites := self._options.suites or suite_names(self._project)):
            raise UserError(
                "there is no suite to ask",
                fix="Write one in suites/, or give another tool's files with --results.",
            )
        where = {"url": deploy.url, "commit": deploy.commit, "branch": branch}
        names = []
        for suite in suites:
            with self._noting_errors():
                names += self._operations.ask(config, suite, confirm=True, **where)
                if self._trigger.event == "schedule":
                    seed = int(f"{datetime.now(UTC):%Y%m}")
                    names += self._operations.ask(
                        config, suite, injection=_MONTHLY_INJECTIONS, seed=seed, **where
                    )
        return names

    def _ingest(self, config: Config) -> list[str]:
        names = []
        for receipt in self._operations.ingest(
            config, self._project.root / str(self._options.results)
        ):
            if receipt.error:
                self._outcome.errors.append(receipt.error)
            for run in receipt.added:
                names.append(run.id)
                self._watcher.tell(f"{receipt.path}: stored as {run.id}")
                for notice in run.notices:
                    self._watcher.warn(say(notice))
            if self._trigger.is_rerun:  # or running a failed job again would turn it green
                names += receipt.already_stored
        if not names and not self._outcome.errors:
            self._findings.skipped = "there is no new result file"
        return names

    def _gate(self, names: list[str], config: Config, source: str, tip: str | None) -> None:
        """Decide on the newest of these runs in each series."""
        entries: list[Accept] = []
        with self._noting_errors():
            entries = read_acceptances(self._project.root)
        if tip and self._outcome.is_preview:
            entries = without_deleted(entries, self._git, source, tip)
        catalog = Catalog(self._project, config)
        new = [summary for summary in catalog.select(revisions=True) if summary.id in names]
        newest = {(summary.run.suite, summary.series): summary.id for summary in new}
        for name in newest.values():
            with self._noting_errors():
                self._decide(name, entries, config, tip)

    def _decide(self, name: str, entries: list[Accept], config: Config, tip: str | None) -> None:
        catalog = Catalog(self._project, config)
        ruling = Gate(catalog).rule(name, None, None, dry_run=False)[-1]
        for entry in in_force(entries, ruling, catalog, self._git, tip):
            if ruling.standing.good:
                break
            cases = cases_of(entry, ruling, config.suite(entry.suite).renamed_cases)
            if cases or entry.cases is None:
                catalog = Catalog(self._project, config)  # with what has just been stored
                ruling = Gate(catalog).accept(name, entry.why, entry.by, cases)
        self._findings.add_run(make_report(ruling, catalog), catalog)
        baseline = self._findings.baselines.get(name)
        ours, theirs = ruling.summary.run.commit, baseline.run.commit if baseline else None
        if self._outcome.is_preview or not (ours and theirs) or self._findings.newer_commit:
            return
        if self._git.is_ancestor(ours, theirs) and not self._git.is_ancestor(theirs, ours):
            self._findings.newer_commit = theirs
            self._watcher.warn(f"the baseline is of a later commit, {theirs[:8]}, than this run.")

    def _report(self) -> None:
        outcome, trigger, findings = self._outcome, self._trigger, self._findings
        outcome.reports = findings.reports
        findings.errors = [mask_text(str(error), self._config.privacy) for error in outcome.errors]
        prefix = self._git.ask("rev-parse", "--show-prefix") or ""
        name = f"pull-{trigger.pull_number}" if trigger.pull_number else findings.commit[:8]
        outcome.acceptance = acceptance_for(outcome.reports)
        outcome.acceptance_file = findings.acceptance_file = f"{prefix}accepted/{name}.toml"
        findings.is_preview = outcome.is_preview
        outcome.markdown = write_report(findings)
        if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
            with Path(summary).open("ab") as file:
                file.write(outcome.markdown.encode())
        if trigger.pull_number is None or trigger.is_fork or trigger.is_dependabot:
            return
        marker = f"<!-- evalpress {digest(prefix)[:8]} -->"  # one for each project of a repository
        try:
            # With nothing to say, an earlier comment is corrected and no new one is started.
            GitHub().comment(
                trigger.pull_number,
                trigger.commit,
                f"{marker}\n{outcome.markdown}",
                may_start=not findings.is_empty,
            )
        except UserError as error:
            self._watcher.warn(f"the pull request has no comment: {error}")

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self._outcome.errors.append(error)
        except OSError as error:
            self._outcome.errors.append(path_error(error))
