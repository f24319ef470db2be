"""`[scoring]`: own metrics, and the settings of the built-in ones."""

from generator.config.base import Section


class ScoringConfig(Section):
    pass
