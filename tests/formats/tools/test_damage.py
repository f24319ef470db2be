"""A cut or altered file is stored or refused in words: it never ends in a traceback."""

import json
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from evalpress.cli import main
from evalpress.formats.tools import TOOL_FORMATS
from tests.formats.tools.support import FIXTURES, as_text
from tests.formats.tools.synthetic import SYNTHETIC

EXAMPLES = settings(max_examples=10)
REAL = {
    "promptfoo": "promptfoo/shop.json",
    "promptfoo lines": "promptfoo/shop.jsonl",
    "inspect": "inspect/shop.json",
    "inspect archive": "inspect/shop.eval",
    "inspect agent": "inspect/agent.eval",
    "pydantic-evals": "pydantic-evals/shop.json",
    "junit": "junit/shop.xml",
    "deepeval": "deepeval/shop.json",
    "deepeval returned": "deepeval/returned.json",
    "lm-eval": "lm-eval/group/*",
}
FOLDERS = {
    name: {path.name: path.read_bytes() for path in sorted(FIXTURES.glob(pattern))}
    for name, pattern in REAL.items()
} | {
    name: {file: as_text(file, content).encode() for file, content in make().items()}
    for name, make in SYNTHETIC.items()
}
OF_JSON = [name for name, files in FOLDERS.items() if ".json" in next(iter(files))]
ODD = [
    None,
    True,
    -1,
    0,
    0.5,
    1e308,
    10**30,
    float("nan"),
    "",
    " ",
    "x",
    "\ud800",
    [],
    {},
    [[]],
    [{}],
]
ODD += [[None], {"x": None}, "9999-12-31T23:59:59-12:00"]


def survives(files):
    with TemporaryDirectory() as root, chdir(root):
        for name, data in files.items():
            Path("out", name).parent.mkdir(parents=True, exist_ok=True)
            Path("out", name).write_bytes(data)
        result = CliRunner().invoke(main, ["ingest", "out"], catch_exceptions=False)
        assert result.exit_code in (0, 2)
        named = [name for name in files if f"{Path('out', name)}: " in result.stderr]
        assert result.exit_code == 0 or named, f"the message names no file:\n{result.stderr}"
        assert "a bug in" not in result.output
        assert CliRunner().invoke(main, ["list", "--json"], catch_exceptions=False).exit_code == 0


def test_every_reader_is_tried():
    assert {format.name for format in TOOL_FORMATS} <= FOLDERS.keys()


@pytest.mark.parametrize("folder", FOLDERS)
@EXAMPLES
@given(data=st.data())
def test_bytes_cut_off_or_changed(folder, data):
    files = FOLDERS[folder]
    name = data.draw(st.sampled_from(list(files)))
    at = data.draw(st.integers(0, len(files[name])))
    rest = data.draw(st.none() | st.binary(max_size=3))
    tail = b"" if rest is None else rest + files[name][at + 1 :]
    survives(files | {name: files[name][:at] + tail})


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            if key not in ("changes", "call"):  # most of an Inspect log, and never read
                yield from places(value[key])


@pytest.mark.parametrize("folder", OF_JSON)
@EXAMPLES
@given(random=st.randoms(use_true_random=True))
def test_values_removed_or_of_another_type(folder, random):
    files = FOLDERS[folder]
    name = random.choice([name for name in files if ".json" in name])
    parts = files[name].splitlines() if name.endswith(".jsonl") else [files[name]]
    documents = [json.loads(part) for part in parts]
    found = list(places(documents))
    for holder, key in random.sample(found, random.randint(1, len(found) // 20 + 2)):
        if isinstance(holder, dict) and random.random() < 0.25:
            del holder[key]
        else:
            holder[key] = random.choice(ODD)
    survives(files | {name: "\n".join(map(json.dumps, documents)).encode()})
