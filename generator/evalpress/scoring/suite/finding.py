"""Which files of `suites/` are suites."""

import re
from pathlib import Path

from evalpress.files.values import snake_case
from evalpress.resources import ProjectDir

# When several share a name, the first gives the settings and all give cases.
SUFFIXES = (".yaml", ".yml", ".json", ".jsonl", ".csv", ".tsv", ".xlsx")
_NAMING_KEY = re.compile(
    r"(?:cases_from|expected_schema|input_fixture)\"?:(\s*\[[^\]]*|[^\n,}]*(?:\n\s*- [^\n:]*$)*)",
    re.MULTILINE,
)
_FIRST_FOLDER = re.compile(r"(?<![\w.-])([\w.-]++)/(?=[\w./-]*\.(?:jsonl?|ya?ml|[ct]sv)\b)")
_COMMENT = re.compile(r"(?<!\S)#.*")


def suite_names(project: ProjectDir) -> list[str]:
    """Return the suites, without what another names as its schemas, fixtures or cases."""
    tops: set[Path] = set()
    named: set[str] = set()
    for path in suite_files(project.suites, "**/*"):
        top = project.suites / path.relative_to(project.suites).parts[0]
        tops.add(top)
        named.update(name for name in _named_in(path) if name != top.name)
    suites = [top for top in tops if top.name not in named and not top.name.startswith(".")]
    return sorted({top.name if top.is_dir() else top.stem for top in suites})


def suite_files(folder: Path, pattern: str) -> list[Path]:
    """Without hidden files, and the lock files that Excel keeps beside an open workbook."""
    return sorted(
        path
        for path in folder.glob(pattern)
        if path.suffix.lower() in SUFFIXES and path.name[0] not in ".~" and path.is_file()
    )


def _named_in(path: Path) -> list[str]:
    """Only names matter here, so a fault in the file is left for its reader to report."""
    text = "" if path.suffix.lower() == ".xlsx" else path.read_text("utf-8", errors="replace")
    text = _COMMENT.sub("", text)
    values = " ".join(_NAMING_KEY.findall(text))
    return re.findall(r"[\w.-]+", values) + _FIRST_FOLDER.findall(text)


def suite_paths(project: ProjectDir, name: str) -> list[Path]:
    """A run file can choose the name, so it is compared with the folder's and never joined."""
    files = suite_files(project.suites, "*")
    folders = [path for path in project.suites.glob("[!.]*") if path.is_dir()]
    for spelling in (str, _loose):
        if found := [path for path in files if spelling(path.stem) == spelling(name)]:
            return sorted(found, key=lambda path: SUFFIXES.index(path.suffix.lower()))
        if found := [path for path in folders if spelling(path.name) == spelling(name)]:
            return found[:1]
    return []


def _loose(name: str) -> str:
    """`Support chat` finds `support-chat.yaml`, on any file system."""
    return snake_case(name) or name
