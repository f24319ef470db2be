"""The command line: it parses arguments, calls `Project`, and prints through `terminal/`.

A command imports what it prints with when it runs, so `--help` and light commands start quickly.
"""

import atexit
import gc
import io
import os
import sys
import traceback
from typing import Any

import click

from evalpress import __version__
from evalpress.cli import adding, deciding, deploying, publishing, reading
from evalpress.cli.common import OWN_PROCESS
from evalpress.cli.terminal.console import report_error
from evalpress.errors import UserError, did_you_mean, path_error

_CRASHED = 70  # EX_SOFTWARE


class Commands(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        is_mistyped = cmd_name not in self.commands and not ctx.resilient_parsing
        if is_mistyped and (hint := did_you_mean(cmd_name, self.commands)):
            ctx.fail(f"No such command {cmd_name!r}. {hint}")
        return self.commands.get(cmd_name)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        is_own_process = not args and "args" not in kwargs
        if is_own_process and sys.getfilesystemencoding() == "ascii":
            # Neither `ação.csv` nor `--suite ação` can be spelt, and only a new process fixes that.
            os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
        if is_own_process:
            gc.set_threshold(50_000)  # records and pages make many objects, and few cycles
            atexit.register(gc.freeze)  # or Python would collect them all just before it ends
            kwargs["obj"] = OWN_PROCESS
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace")  # the console may not be UTF-8
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        if os.environ.get("NO_COLOR"):
            ctx.color = False
        # Exit code 1 means that the gate failed, so neither click nor a crash may use it.
        try:
            return super().invoke(ctx)
        except UserError as error:
            report_error(error)
        except BrokenPipeError:
            # Python flushes stdout once more at exit, and would complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(141)
        except OSError as error:
            report_error(path_error(error))
        except (KeyboardInterrupt, click.Abort):
            ctx.exit(130)
        except click.exceptions.Exit:
            raise
        except click.ClickException as error:
            error.show()
        except Exception:
            traceback.print_exc()
            click.echo(
                "This is a bug in evalpress. Please report it, with the lines above.", err=True
            )
            ctx.exit(_CRASHED)
        raise click.exceptions.Exit(2)


@click.group(
    cls=Commands,
    commands=[
        *adding.COMMANDS,
        *reading.COMMANDS,
        *deciding.COMMANDS,
        *publishing.COMMANDS,
        *deploying.COMMANDS,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="evalpress")
def main() -> None:
    """Turn evaluation results into a static site.

    \b
    Examples:
      evalpress ingest results.json
      evalpress serve
      evalpress init --host github-pages

    \b
    Tab completion, in bash (zsh_source and fish_source work too):
      eval "$(_EVALPRESS_COMPLETE=bash_source evalpress)"
    """
