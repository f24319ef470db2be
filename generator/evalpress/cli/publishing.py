"""The commands that make and show the site."""

from pathlib import Path
from typing import Any

import click

from evalpress.cli.common import open_project
from evalpress.cli.terminal.console import Terminal, report_error, show_build_progress
from evalpress.errors import UserError
from evalpress.resources import ProjectDir

DEFAULT_OUT = Path("public")

out_option = click.option(
    "--out",
    type=click.Path(path_type=Path),
    default=DEFAULT_OUT,
    show_default=True,
    help="The folder for the site. Files there that evalpress did not write are left alone.",
)


@click.command("init")
@click.option(
    "--host",
    type=click.Choice(["netlify", "github-pages", "none"]),
    help="Where the site is published. The default is the config's host, or netlify.",
)
@click.option(
    "--results",
    metavar="PATH",
    help="Only publish the files that another tool leaves in this file or folder.",
)
@click.option(
    "--suite",
    metavar="NAME",
    help="The suite that each deploy is asked. The default is all of suites/.",
)
@click.option(
    "--into",
    metavar="FOLDER",
    help="Publish in this folder of a site that you have, as in website/evals.",
)
@click.option(
    "--history",
    type=click.Choice(["branch", "main"]),
    help="Where the deploy records runs. The default is a branch of their own, but on Netlify "
    "the main branch.",
)
@click.option(
    "--install-from",
    metavar="URL|WHEEL",
    help="Where the deploy gets evalpress. The default is where this copy came from.",
)
def init(**options: Any) -> None:
    """Write a config, a starter suite and the deploy files.

    It overwrites nothing: a file that is already there is kept.

    \b
    Examples:
      evalpress init --host netlify
      evalpress init --host github-pages --results results/
      evalpress init --host github-pages --into website/evals
    """
    from evalpress.cli.terminal.receipts import print_init

    print_init(open_project().init(**options))


@click.command("build")
@out_option
def build(out: Path) -> None:
    """Build the site from the runs in runs/.

    Only the pages that changed are made again. If the build fails, the last site stays whole.

    \b
    Examples:
      evalpress build
      evalpress build --out website/static/evals
    """
    build_site(out)


def build_site(out: Path) -> None:
    from evalpress.cli.terminal.receipts import print_build

    report = open_project().build(out, progress=show_build_progress, in_process=True)
    print_build(report, out)


@click.command("serve")
@out_option
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="The port on 127.0.0.1; 0 takes any free one.",
)
def serve(out: Path, port: int) -> None:
    """Build the site, preview it on this machine, and rebuild on change.

    \b
    Examples:
      evalpress serve
      evalpress serve --port 8080
    """
    from evalpress.cli.terminal.receipts import print_build
    from evalpress.site import preview

    def build_and_report() -> bool:
        try:
            print_build(open_project().build(out, progress=show_build_progress), out)
        except UserError as error:
            report_error(error)
            return False
        return True

    if not preview.serve(ProjectDir(), out, port, build_and_report, Terminal()):
        raise click.exceptions.Exit(2)


COMMANDS = [init, build, serve]
