"""The run file, and any other JSON or table that lists cases or totals.

`case_detection` finds the rows, and `reshape` makes each one case. `infer` makes the plan, from
the user's flags, the suite's last plan and guesses. `apply` reads the rows by it, and `evidence`
checks it against what they gave.
"""

from functools import partial

from evalpress.files.source import Source
from evalpress.formats.base import Format
from evalpress.formats.homemade.head import is_sidecar
from evalpress.formats.homemade.reader import read_json, read_sheet
from evalpress.formats.homemade.run_file import is_run_file


def _is_workbook(source: Source) -> bool:
    return source.is_zip and (b"xl/workbook" in source.data or source.suffix == ".xlsx")


def _is_delimited(source: Source, delimiters: str) -> bool:
    start = "" if source.is_zip else source.text[:4096].lstrip()
    if source.suffix in (".csv", ".tsv") and not start.startswith("<"):
        return any(mark in start for mark in delimiters)
    is_other = source.suffix in (".json", ".jsonl") or start.startswith(("<", "{", "[", "%PDF"))
    return not is_other and "\0" not in start and any(mark in start for mark in delimiters)


def _is_tsv(source: Source) -> bool:
    return _is_delimited(source, "\t") and "\t" in source.text.lstrip("\n").partition("\n")[0]


RUN_FILE = Format("run", lambda source: is_run_file(source.json), read_json)
HOMEMADE_FORMATS = [
    RUN_FILE,
    Format("json", lambda source: source.json is not None, read_json, is_sidecar),
    Format("jsonl", lambda source: source.json_lines is not None, read_json),
    Format("xlsx", _is_workbook, read_sheet),
    Format("tsv", _is_tsv, read_sheet),
    Format("csv", partial(_is_delimited, delimiters=",;|\t"), read_sheet),
]
