"""The commands that change the history."""

import gc
import json
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evalpress.cli.common import OWN_PROCESS, open_project, run_ids, suites
from evalpress.cli.publishing import DEFAULT_OUT, build_site
from evalpress.cli.terminal.console import out_json, warn

if TYPE_CHECKING:
    from evalpress.project import Project

_COUNT = click.IntRange(min=1)


def _pairs(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    for pair in given:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} is not FIELD=COLUMN, as in expected=answer.")
    return {pair.partition("=")[0].strip(): pair.partition("=")[2].strip() for pair in given}


def _is_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


@click.command("ingest")
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False))
@click.option("--suite", shell_complete=suites, help="The suite's name.")
@click.option("--model", help="The model or system that answered.")
@click.option("--date", help="When it ran: 2026-05-21, or 2026-05-21T14:03:00Z.")
@click.option(
    "--format", metavar="NAME", type=str.lower, help="Read as this format instead of detecting it."
)
@click.option(
    "--map",
    multiple=True,
    callback=_pairs,
    metavar="FIELD=COLUMN",
    help="Which column or nested path holds a field. Repeatable.",
)
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read 03/04/2026.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="How to read 1,234.")
@click.option("--variant", help="A prompt tried side by side with others.")
@click.option("--commit", help="The commit that was evaluated.")
@click.option("--branch", help="Its branch.")
@click.option("--prompt-version", help="The prompt's version.")
@click.option("--dataset-version", help="The version of the cases.")
@click.option("--dry-run", is_flag=True, help="Show the first cases, and store nothing.")
@click.option("--build", "then_build", is_flag=True, help="Then build the site into public/.")
def ingest(paths: tuple[str, ...], dry_run: bool, then_build: bool, **flags: Any) -> None:
    """Add result files, or folders of them, to runs/.

    The format is detected by content. A file that is already stored adds nothing. The path `-`
    stands for stdin.

    \b
    Examples:
      evalpress ingest results.json
      evalpress ingest results.json --build
      python evaluate.py | evalpress ingest - --suite faq --model small-v2
      evalpress ingest logs/ --suite support-chat
      evalpress ingest sheet.csv --map expected=answer --map output=reply --dry-run
    """
    if dry_run and then_build:
        raise click.UsageError("--dry-run stores nothing, so it doesn't go with --build.")
    gc.set_threshold(200_000)  # imports and runs make many objects, and hardly any garbage
    work = partial(_ingest, open_project(), paths, dry_run, flags)
    if then_build and click.get_current_context().obj == OWN_PROCESS and sys.platform == "linux":
        _while_the_build_loads(work)
    else:
        work()
    if then_build:
        build_site(DEFAULT_OUT)


def _ingest(
    project: "Project", paths: tuple[str, ...], dry_run: bool, flags: dict[str, Any]
) -> None:
    from evalpress.catalog import Catalog
    from evalpress.cli.terminal.receipts import print_ingest
    from evalpress.resources import ProjectDir

    sources = [sys.stdin.buffer if path == "-" else path for path in dict.fromkeys(paths)]
    ask = None
    if "-" not in paths and _is_terminal():
        from evalpress.cli.terminal.questions import ask_how_to_read

        ask = partial(ask_how_to_read, ProjectDir(project.root), project.config, not dry_run)
    receipts = project.iter_ingest(*sources, dry_run=dry_run, ask=ask, **flags)
    catalog = Catalog(ProjectDir(project.root), project.config)
    if not print_ingest(receipts, catalog, dry_run=dry_run):
        raise click.exceptions.Exit(2)


def _while_the_build_loads(work: Callable[[], None]) -> None:
    """Do the work in a child process, and end the command if it fails.

    Meanwhile this process imports the build, which takes about as long. Any thread that a user's
    metric starts ends with the child, so the build can still fork.
    """
    child = os.fork()
    if child == 0:
        work()
        raise click.exceptions.Exit(0)
    from evalpress.site.build import preload

    preload()
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if code:
        raise click.exceptions.Exit(code if code > 0 else 128 - code)  # negative for a signal


def _settings(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    """A value is JSON where that reads back as it was typed, so `3` is a number and `1.10` text."""
    settings: dict[str, Any] = {}
    for pair in pairs:
        name, has_value, text = pair.partition("=")
        if not name.strip() or not has_value:
            raise click.BadParameter("write it as KEY=VALUE, such as top_k=3")
        try:
            value = json.loads(text)
            written = json.dumps(value, allow_nan=False)
        except (ValueError, RecursionError):
            value = written = text
        settings[name.strip()] = text if isinstance(value, float) and written != text else value
    return settings


@click.command("run")
@click.argument("suite", shell_complete=suites)
@click.option("--target", metavar="NAME", help="Which of the config's [targets] to ask.")
@click.option(
    "--url", metavar="URL", help="The address to ask. A bare host keeps the target's path."
)
@click.option("--model", "models", metavar="NAME", multiple=True, help="One run for each.")
@click.option(
    "--prompt",
    "prompt_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file with the system prompt.",
)
@click.option("--prompt-version", help="By default, the prompt file's name and a hash of it.")
@click.option("--variant", help="Names a prompt that is tried side by side with others.")
@click.option(
    "--set",
    "settings",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_settings,
    help="Record a setting. If the target's body has this key, it is also sent.",
)
@click.option("--cases", "cases_url", metavar="URL", help="Take the cases from a published CSV.")
@click.option(
    "--injection",
    type=click.IntRange(1, 10_000),
    metavar="N",
    help="Ask N generated injection cases instead, as the suite SUITE-injection.",
)
@click.option("--seed", type=int, help="For the model's sampling and the generated cases.")
@click.option("--repeat", type=_COUNT, default=1, metavar="N", help="Ask each case N times.")
@click.option("--only", metavar="NAME", multiple=True, help="An id, category, tag or id pattern.")
@click.option("--limit", type=_COUNT, metavar="N", help="Ask only the first N cases.")
@click.option("--confirm", is_flag=True, help="Ask a newly failing case once more.")
@click.option("--resume", is_flag=True, help="Ask only what an unfinished run left unanswered.")
@click.option("--judge/--no-judge", default=None, help="On by default if the config has a [judge].")
@click.option("--concurrency", type=click.IntRange(1, 256), metavar="N", help="Calls at a time.")
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SECONDS",
    help="The longest that one answer may take.",
)
@click.option("--commit", help="Of the code under test. By default, from the CI host or git.")
@click.option("--branch", help="Of the code under test. By default, from the CI host or git.")
@click.option("--json", "as_json", is_flag=True, help="Print the runs as `list --json` does.")
def run(as_json: bool, **options: Any) -> None:
    """Ask a chat the cases of suites/SUITE.yaml, score the answers and store the run.

    With no target in evalpress.toml, --url is the base of an OpenAI-compatible API, and its key
    is OPENAI_API_KEY. Failed cases still exit 0: `evalpress gate` decides on those.

    \b
    Examples:
      evalpress run shop --url http://localhost:11434/v1 --model llama3.2 --model gemma3
      evalpress run shop --url "$DEPLOY_URL" --confirm
      evalpress run shop --set top_k=3 --set index=2026-05
      evalpress run shop --injection 40 --seed 202605
    """
    from evalpress.cli.terminal.scoreboard import print_scoreboard

    with redirect_stdout(sys.stderr):  # a Python target may print
        runs = open_project().run_suite(**options)
    if as_json:
        out_json(runs)
        return
    for stored in runs:
        click.echo()
        print_scoreboard(stored, full=False)


@click.command("check")
@click.argument("names", metavar="[SUITE]...", nargs=-1, shell_complete=suites)
def check(names: tuple[str, ...]) -> None:
    """Validate the config and the suites, and test the checker.

    Each case's `must_pass` and `must_fail` answers are scored; no model is asked. SUITE is a name
    or a path, and the default is every suite in suites/. Exit 1: an example got the wrong verdict.
    Exit 2: a file is not valid. What would break the deploy gets a warning.

    \b
    Examples:
      evalpress check
      evalpress check support-chat
    """
    from evalpress.cli.terminal.findings import print_checks

    project = open_project()
    checks = print_checks(project.iter_check(*names))
    for problem in project.deploy_problems():
        warn(problem)
    if any(found.error for found in checks):
        raise click.exceptions.Exit(2)
    if not all(found.passed for found in checks):
        raise click.exceptions.Exit(1)


@click.command("rescore")
@click.argument("names", metavar="[SUITE|RUN]...", nargs=-1, shell_complete=suites)
@click.option("--suite", shell_complete=suites, help="Only the runs of this suite.")
@click.option("--dry-run", is_flag=True, help="Print what would flip, and store nothing.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def rescore(names: tuple[str, ...], suite: str | None, dry_run: bool, as_json: bool) -> None:
    """Apply today's suites to the stored answers, and print what flips.

    The chat is not asked again; the judge is, for a new or changed rubric. A run whose scoring
    changes gets a revision, and keeps its old pages; the site says that the checker changed. A
    withheld answer keeps its verdict. The default is every run that has a suite file, so that a
    series stays comparable.

    \b
    Examples:
      evalpress rescore --dry-run
      evalpress rescore support-chat
      evalpress rescore latest --json
    """
    from evalpress.cli.terminal.rescoring import print_rescoring

    chosen = (*names, suite) if suite else names
    rescored = open_project().iter_rescore(*chosen, dry_run=dry_run)
    print_rescoring(rescored, dry_run=dry_run, as_json=as_json)


@click.command("judge")
@click.argument("names", metavar="[RUN]...", nargs=-1, shell_complete=run_ids)
@click.option("--suite", shell_complete=suites, help="Judge every run of this suite.")
@click.option(
    "--known",
    metavar="SUITE",
    shell_complete=suites,
    help="Judge this suite's known-wrong and known-right answers instead, and store nothing.",
)
@click.option("--url", metavar="URL", help="The base of the judge's OpenAI-compatible API.")
@click.option("--model", metavar="NAME", help="The judge's model.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def judge(
    names: tuple[str, ...],
    suite: str | None,
    known: str | None,
    url: str | None,
    model: str | None,
    as_json: bool,
) -> None:
    """Ask a model for its opinion of the answers in stored runs, by default the latest.

    The opinions are stored beside the run, and never change the checker's verdicts. The judge is
    the [judge] of evalpress.toml, or else --url and --model, with the key in OPENAI_API_KEY.

    \b
    Examples:
      evalpress judge
      evalpress judge --suite shop --url http://localhost:11434/v1 --model qwen3
      evalpress judge --known shop
    """
    from evalpress.cli.terminal.findings import print_judged, print_known_answers

    if known and (names or suite):
        raise click.UsageError("--known judges no stored run, so it takes no RUN or --suite.")
    if known:
        show = out_json if as_json else print_known_answers
        show(open_project().judge_known(known, url=url, model=model))
    else:
        show_all = out_json if as_json else print_judged
        show_all(open_project().judge(*names, suite=suite, url=url, model=model))


@click.command("agree")
@click.argument("suite", required=False, shell_complete=suites)
@click.option(
    "--metric",
    "names",
    multiple=True,
    metavar="NAME",
    help="bleu, rouge1, rouge2, rougeL, bertscore or similarity; repeat it for several. "
    "By default BLEU, ROUGE and any of the others that the suite was scored with.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with each turn's values.")
def agree(suite: str | None, names: tuple[str, ...], as_json: bool) -> None:
    """Measure each model's answers against every other's, and against the guideline.

    It takes the latest run of each model of SUITE, or of every suite, and stores the values
    beside the runs. The models page then shows them as matrices.

    \b
    Examples:
      evalpress agree
      evalpress agree legal-questions --metric bertscore
    """
    from evalpress.cli.terminal.findings import print_agreement

    show = out_json if as_json else print_agreement
    show(open_project().agree(suite, metrics=names))


@click.command("remove")
@click.argument("name", metavar="RUN", shell_complete=run_ids)
@click.option("--why", help="A reason, shown on the run's pages.")
@click.option("--dry-run", is_flag=True, help="Print the ids that would go, and remove nothing.")
def remove(name: str, why: str | None, dry_run: bool) -> None:
    """Withdraw a run: delete its text, and keep its addresses.

    Every revision of the run goes, with the files beside it and the cache. Its pages then say
    that it was withdrawn, and its source can't be ingested again by accident. Git still holds
    whatever was committed.

    \b
    Examples:
      evalpress remove latest --dry-run
      evalpress remove 20260521-1403 --why "It held a customer's address."
    """
    from evalpress.cli.terminal.receipts import print_removal

    print_removal(open_project().remove(name, why=why, dry_run=dry_run), dry_run=dry_run)


COMMANDS = [ingest, run, check, rescore, judge, agree, remove]
