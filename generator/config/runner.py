"""`[run]`, `[targets.<name>]` and `[judge]`: what `evalpress run` asks, and how."""

from generator.config.base import Section


class RunConfig(Section):
    pass


class TargetConfig(Section):
    pass


class JudgeConfig(Section):
    pass
