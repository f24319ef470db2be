"""The help and docs/cli.md say what the commands really take."""

import itertools
import shlex

import click
import pytest

from tests.cli.reference import PAGE, commands, examples, page

every_command = pytest.mark.parametrize("name", commands())


def test_the_reference_is_up_to_date():
    assert PAGE.read_text("utf-8") == page(), "run: python -m tests.cli.reference"


@every_command
def test_help_shows_examples_of_the_command(evalpress, name):
    assert f"evalpress {name}" in evalpress(name, "--help").stdout.partition("Examples:")[2]


@every_command
def test_every_option_is_explained(name):
    options = [param for param in commands()[name].params if isinstance(param, click.Option)]
    assert [option.name for option in options if not option.help] == []


@every_command
def test_examples_use_only_commands_and_options_that_exist(name):
    known = commands()
    lines = [shlex.split(line, comments=True) for line in examples(known[name])]
    calls = [words[words.index("evalpress") + 1 :] for words in lines if "evalpress" in words]
    assert calls
    for called, *words in calls:
        flags = {flag for p in known[called].params for flag in (*p.opts, *p.secondary_opts)}
        own = itertools.takewhile(lambda word: word not in ("|", "||", "&&", ">"), words)
        assert {word.partition("=")[0] for word in own if word.startswith("--")} <= flags
