"""`evalpress show`: one run's scoreboard."""

import click

from generator.cli import _complete
from generator.cli._console import out, out_json


@click.command("show")
@click.argument("name", metavar="[RUN]", default="latest", shell_complete=_complete.run_ids)
@click.option("--full", is_flag=True, help="Print every row of a long section.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every result.")
def command(name: str, full: bool, as_json: bool) -> None:
    """Show a run's scoreboard.

    RUN is an id, a unique prefix of one, or `latest` (the default).

    \b
    Examples:
      evalpress show latest
      evalpress show 20260521-1403 --json
    """
    from generator.analysis.timeline import find_run, load_timelines
    from generator.cli._layout import for_console
    from generator.cli._records import result_record, run_record
    from generator.cli._scoreboard import scoreboard
    from generator.config import load_config
    from generator.history import History
    from generator.resources import Project

    project = Project()
    config, history = load_config(project), History(project)
    suites = load_timelines(history, config)
    summary = find_run(suites, name)
    run = history.file(summary.run).load()
    if as_json:
        results = [result_record(result, run, config) for result in run.cases]
        out_json({**run_record(summary, suites[run.suite]), "results": results})
        return
    for line in scoreboard(run, summary, suites[run.suite], full=full):
        out(for_console(line.text), fg=line.colour, bold=line.bold)
