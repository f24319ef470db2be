"""The command line as a shell meets it: consoles, pipes, completion and start-up."""

import json
import os
import subprocess
import sys

import pytest

from evalpress import __version__
from evalpress.schema import Result
from tests.support import make_run, store

COMMAND = [sys.executable, "-m", "evalpress"]
CONSOLES = {
    "ascii": {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    "windows": {"PYTHONIOENCODING": "cp1252"},
}
EMPTY_BARS = {"ascii": "░".encode(), "windows": b"."}  # the C locale is taken for UTF-8
HEAVY = {"httpx", "jinja2", "numpy", "openpyxl", "pandas", "sacrebleu"}


def shell(*arguments, **variables):
    done = subprocess.run([*COMMAND, *arguments], env=os.environ | variables, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done


def test_version(evalpress):
    assert evalpress("--version").stdout == f"evalpress, version {__version__}\n"


@pytest.mark.parametrize(
    ("typed", "meant"), [(["ingets"], "'ingest'"), (["list", "--jsn"], "--json")]
)
def test_a_mistyped_word_gets_a_suggestion(evalpress, typed, meant):
    assert meant in evalpress(*typed, code=2).stderr.partition("Did you mean")[2]


def test_colour_is_for_terminals_that_want_it(evalpress):
    store(make_run("PF"))
    coloured = {"color": True, "env": {"NO_COLOR": ""}}
    assert "\x1b[" in evalpress("show", **coloured).stdout
    assert "\x1b[" in evalpress("show", "nothing", code=2, **coloured).stderr
    assert "\x1b[" not in evalpress("show").stdout
    plain = {"color": True, "env": {"NO_COLOR": "1"}}
    assert "\x1b[" not in evalpress("show", **plain).stdout
    assert "\x1b[" not in evalpress("show", "nothing", code=2, **plain).stderr


@pytest.mark.parametrize("command", ["list", "show"])
def test_text_cannot_steer_the_terminal(evalpress, command):
    text = "a\x1b]0;title\x07\x9b2J\u202eb"
    store(make_run([Result(id=text, status="error", error=text)], model=text, suite=text))
    printed = evalpress(command, color=True, env={"NO_COLOR": "1"}).stdout
    assert "title" in printed
    assert not set(printed) & set("\x1b\x07\x9b\u202e")


@pytest.mark.parametrize("console", CONSOLES)
def test_a_console_that_is_not_utf8(evalpress, console):
    case = {"id": "日本語 ✓", "output": "ação", "passed": False}
    evalpress.write("relatório de maio/in.json", {"model": "模型", "cases": [case]})
    variables = CONSOLES[console]
    shell("ingest", "relatório de maio", "--suite", "avaliação", **variables)
    assert EMPTY_BARS[console] * 20 in shell("show", **variables).stdout
    shown = json.loads(shell("show", "--json", **variables).stdout)
    assert (shown["suite"], shown["model"]) == ("avaliação", "模型")
    assert "日本語 ✓".encode() in shell("export", "--suite", "avaliação", **variables).stdout


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe otherwise")
@pytest.mark.parametrize("command", ["show", "export"])
def test_a_closed_pipe_is_quiet_and_is_not_a_failed_gate(evalpress, command):
    store(make_run("PF"))
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, command], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_path_that_cannot_be_written_is_one_message(evalpress):
    evalpress.write("taken", "")
    assert evalpress("export", "-o", "taken/out.csv", code=2).stderr.startswith("error: taken")


def completions(evalpress, line):
    words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    printed = evalpress(prog_name="evalpress", env={"_EVALPRESS_COMPLETE": "bash_complete"} | words)
    return [entry.partition(",")[2] for entry in printed.stdout.splitlines() if entry]


def test_tab_completes_commands_options_runs_and_suites(evalpress):
    run = store(make_run("P", suite="Ação"))
    evalpress.write("suites/shop.yaml", "cases: []")
    assert completions(evalpress, "evalpress ing") == ["ingest"]
    assert completions(evalpress, "evalpress show --j") == ["--json"]
    assert completions(evalpress, "evalpress show ") == ["latest", run.id]
    assert completions(evalpress, "evalpress list --suite ") == ["Ação", "shop"]


def test_tab_is_silent_about_a_damaged_history(evalpress):
    evalpress.write("runs/chat/broken.json", "{")
    assert completions(evalpress, "evalpress list --suite ") == []


@pytest.mark.parametrize("name", ["bash", "zsh", "fish"])
def test_each_shell_gets_its_script(evalpress, name):
    script = evalpress(prog_name="evalpress", env={"_EVALPRESS_COMPLETE": f"{name}_source"})
    assert f"_EVALPRESS_COMPLETE={name}_complete" in script.stdout


@pytest.mark.parametrize(
    ("command", "unused"),
    [
        ("--help", HEAVY | {"pydantic", "babel", "yaml"}),
        ("list", HEAVY | {"yaml"}),
        ("gate", HEAVY | {"yaml"}),
    ],
)
def test_a_light_command_imports_nothing_heavy(evalpress, command, unused):
    store(make_run("PF"), make_run("PP", day=2))
    report = shell(command, PYTHONPROFILEIMPORTTIME="1").stderr.decode()
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "click" in imported
    assert imported & unused == set()
