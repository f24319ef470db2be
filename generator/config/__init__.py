"""`evalpress.toml`: all of it optional, one module a section."""

import tomllib

from pydantic import Field, ValidationError

from generator.config.base import Section
from generator.config.gate import GateConfig
from generator.config.ingest import IngestConfig
from generator.config.privacy import PrivacyConfig
from generator.config.runner import JudgeConfig, RunConfig, TargetConfig
from generator.config.scoring import ScoringConfig
from generator.config.site import SiteConfig
from generator.config.suite import HistoryConfig, Price, SuiteConfig
from generator.errors import UserError, key_path
from generator.resources import Project, read_text


class Config(Section):
    site: SiteConfig = Field(default_factory=SiteConfig)
    history: HistoryConfig = Field(default_factory=HistoryConfig)
    suites: dict[str, SuiteConfig] = Field(default_factory=dict)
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


def load_config(project: Project) -> Config:
    path = project.config_file
    if not path.exists():
        return Config()
    try:
        return Config.model_validate(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"not valid TOML: {error}", file=path, fix="Mend that line.") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(
            first["msg"].removeprefix("Value error, "),
            file=path,
            place=key_path(first["loc"]),
            fix="Mend or remove that key; docs/configuration.md lists them all.",
        ) from None
