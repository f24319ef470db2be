"""`evalpress.toml`: all of it optional."""

import re
import tomllib
from pathlib import Path
from tomllib import TOMLDecodeError

from pydantic import Field, ValidationError

from evalpress.config.base import Section
from evalpress.config.privacy import PrivacyConfig
from evalpress.config.runner import JudgeConfig, RunConfig, TargetConfig
from evalpress.config.scoring import ScoringConfig
from evalpress.config.sections import (
    GateConfig,
    HistoryConfig,
    IngestConfig,
    LeaderboardConfig,
    Price,
    SiteConfig,
    SuiteConfig,
)
from evalpress.errors import UserError, key_path
from evalpress.resources import ProjectDir, read_text

# Patterns for a line that isn't TOML, each with its fix. The first that matches is given.
_COMMON_MISTAKES = {
    r"^\s*```": "Delete the ``` lines that came with the copied text.",
    r"=\s*\[?\s*[“”‘’]": 'Use straight quotes ("), not curly ones.',
    r"^[^\"']*\xa0": "It has a no-break space, as copied text does: type the spaces again.",
    r'"[^"]*\\': "Put text with backslashes in single quotes, as in 'C:\\prompts\\shop.md'.",
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true and false in lower case.",
    r"=\s*\d+,\d": "Write decimals with a point, as in 0.15.",
    r"^\s*[\w.-]+:\s": "Write key = value, not key: value.",
    r"^[^=]*=\s*(?!true|false)[^\W\d]": 'Put text in quotes, as in title = "Support chat".',
    r"^\s*\[?[^=\"'#]*[^\s\w.=\"'#\[\]-]": 'Put a name with other signs in quotes: "gemma2:2b".',
}
_EXAMPLES = {
    "base_url": '"https://example.org/evals/"',
    "home_url": '"https://example.org/" or "/"',
    "repository": '"https://github.com/you/chat"',
    "commit_url": '"https://github.com/you/chat/commit/{commit}"',
    "accent": '"#0b6bcb"',
    "api_key_env": '"OPENAI_API_KEY", the name of a variable and not the key itself',
}
_CAUSES = {
    "missing": "this key is required",
    "string_type": "this must be text, in quotes",
    "list_type": "this must be a list, in square brackets",
    "model_type": "this must be a table of keys",
    "dict_type": "this must be a table of keys",
}


class Config(Section):
    site: SiteConfig = Field(default_factory=SiteConfig)
    history: HistoryConfig = Field(default_factory=HistoryConfig)
    suites: dict[str, SuiteConfig] = Field(default_factory=dict)
    leaderboard: LeaderboardConfig = Field(default_factory=LeaderboardConfig)
    prices: dict[str, Price] = Field(default_factory=dict)
    ingest: IngestConfig = Field(default_factory=IngestConfig)
    privacy: PrivacyConfig = Field(default_factory=PrivacyConfig)
    scoring: ScoringConfig = Field(default_factory=ScoringConfig)
    gate: GateConfig = Field(default_factory=GateConfig)
    run: RunConfig = Field(default_factory=RunConfig)
    targets: dict[str, TargetConfig] = Field(default_factory=dict)
    judge: JudgeConfig | None = None

    def suite(self, name: str) -> SuiteConfig:
        return self.suites.get(name) or SuiteConfig()


def load_config(project: ProjectDir) -> Config:
    """Return the project's config, or the defaults if it has none."""
    path = project.config_file
    config = parse_config(read_text(path), path) if path.exists() else Config()
    if project.host_url and not config.site.base_url:
        site = config.site.model_copy(update={"base_url": project.host_url})
        return config.model_copy(update={"site": site})
    return config


def parse_config(text: str, path: Path) -> Config:
    """Return the config in this text. `path` is only for errors."""
    try:
        return Config.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise _not_toml(error, text, path) from None
    except ValidationError as error:
        raise _not_valid(error, path) from None


def _not_toml(error: TOMLDecodeError, text: str, path: Path) -> UserError:
    where = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(where[1]) - 1 if where else -1][:500]
    fixes = (fix for mistake, fix in _COMMON_MISTAKES.items() if re.search(mistake, line))
    return UserError(f"not valid TOML: {error}", file=path, fix=next(fixes, "Fix that line."))


def _not_valid(error: ValidationError, path: Path) -> UserError:
    """No value is repeated: one may be a secret, and the message may go to a public log."""
    first = error.errors()[0]
    location = [part for part in first["loc"] if part != "[key]"]
    place, key = key_path(location), location[-1] if location else None
    cause = _CAUSES.get(first["type"]) or first["msg"].removeprefix("Value error, ")
    if first["type"] == "string_pattern_mismatch" and key in _EXAMPLES:
        cause = f"this must look like {_EXAMPLES[str(key)]}"
    elif first["type"] == "list_type" and isinstance(first["input"], dict):
        cause = f"this is a list of tables, so each starts with [[{place}]]"
    return UserError(cause, file=path, place=place, fix="Fix that key.")
