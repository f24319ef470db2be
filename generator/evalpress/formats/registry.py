"""Which reader a file goes to."""

import traceback
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from evalpress.errors import UserError, did_you_mean
from evalpress.files.source import Source
from evalpress.formats.base import Format, NotResults, Reading
from evalpress.formats.homemade import HOMEMADE_FORMATS, RUN_FILE
from evalpress.formats.stored import STORED
from evalpress.schema import Draft, Origin
from evalpress.schema.base import first_error
from evalpress.scoring.meaning import choose_headline, explain_metrics

# What a reader raises when a value is absent or can't be read.
_BAD_DATA = (LookupError, ValueError, ArithmeticError, RecursionError)
# A reader checks a value's type before using it, so these are its own mistakes.
_READER_BUGS = (TypeError, AttributeError)
_DAMAGED = (
    "If it was edited or cut short, export it again; if it is of another kind, give --format."
)


_OWN_KEYS = {*Draft.model_fields, "$schema"}


@cache
def formats() -> dict[str, Format]:
    """The most particular first: the home-made readers take any JSON or table."""
    from evalpress.formats.tools import TOOL_FORMATS

    ordered = (STORED, *TOOL_FORMATS, *_plugin_formats(), *HOMEMADE_FORMATS)
    return {format.name: format for format in ordered}


def _plugin_formats() -> list[Format]:
    from evalpress.plugins import broken_plugin, load_plugin, plugins

    found = []
    for entry in plugins("formats").values():
        format = load_plugin(entry)
        if not isinstance(format, Format):
            raise broken_plugin(entry, "it is not an evalpress.formats.base.Format")
        found.append(format)
    return found


def _is_plain_run_file(source: Source) -> bool:
    """No tool writes only our own keys, so the tools' readers needn't even be loaded."""
    return RUN_FILE.detect(source) and source.json.keys() <= _OWN_KEYS


def format_named(name: str) -> Format:
    if name not in formats():
        known = f"The formats are: {', '.join(formats())}."
        raise UserError(f"unknown format {name!r}", fix=did_you_mean(name, formats()) or known)
    return formats()[name]


def detect_format(source: Source) -> Format:
    if source.suffix in (".xls", ".ods", ".numbers", ".parquet") and b"\0" in source.data[:4096]:
        raise UserError(f"{source.suffix} files can't be read", fix="Save it as XLSX or CSV.")
    if not source.is_zip and (not source.text or source.text.isspace()):
        raise UserError("the file is empty", fix="Export it again.")
    if _is_plain_run_file(source):
        return RUN_FILE
    for format in formats().values():
        try:
            if format.detect(source):
                return format
        except (*_BAD_DATA, *_READER_BUGS):
            continue
    raise source.json_fault or _unknown(source)


def is_companion(source: Source) -> bool:
    if _is_plain_run_file(source):
        return False
    try:
        return any(format.is_companion(source) for format in formats().values())
    except (*_BAD_DATA, *_READER_BUGS):
        return False


def main_file(folder: Path) -> Path | None:
    """Return the file that stands for this whole folder, if it is a Harbor job's or trial's."""
    if not (file := folder / "result.json").is_file():
        return None
    from evalpress.formats.tools.harbor import owns

    return file if owns(folder) else None


def read_drafts(source: Source, format: Format, reading: Reading) -> list[Draft]:
    """Every run in the file. Whatever is wrong with it comes out as a `UserError`."""
    try:
        drafts = format.read(source, reading)
    except ValidationError as error:
        cause, place = first_error(error)
        raise UserError(cause, place=place, fix=_DAMAGED) from None
    except _READER_BUGS as error:
        raise source.json_fault or _reader_bug(format, error) from error
    except _BAD_DATA as error:
        detail = f"it has no {error}" if isinstance(error, KeyError) else str(error)
        cause = f"not a well-formed {format.name} file: {detail[:200]}"
        raise source.json_fault or UserError(cause, fix=_DAMAGED) from None
    if reading.mapping and format not in HOMEMADE_FORMATS and not format.uses_map:
        reading.remarks.append(
            f"--map is not used for {format.name} files; to read this one as home-made, "
            "add --format json, jsonl, csv or xlsx"
        )
    for draft in drafts:
        draft.origin = draft.origin or Origin(format=format.name)
        draft.origin.file = draft.origin.file or source.path.name
        explain_metrics(draft)
        draft.headline = draft.headline or choose_headline(draft)
    return drafts


def _reader_bug(format: Format, error: Exception) -> UserError:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{Path(frame.filename).name}, line {frame.lineno}"
    return UserError(
        f"a bug in the {format.name} reader stopped it ({type(error).__name__} at {where})",
        fix="Your file may well be sound. Please report this, with the file if you can share it.",
    )


def _unknown(source: Source) -> UserError:
    if source.suffix in (".json", ".jsonl") and not source.is_zip:
        cause = f"not valid JSON: it starts with {source.text.lstrip()[:20]!r}"
        return UserError(cause, place="line 1", fix="Delete what comes before the first { or [.")
    cause = "not a result file of any known format"
    fix = f"The formats are: {', '.join(formats())}."
    if source.suffix == ".xml" and source.text.rstrip().endswith(">"):  # complete, so not damaged
        return NotResults(cause, fix=fix)
    return UserError(cause, fix=fix)
