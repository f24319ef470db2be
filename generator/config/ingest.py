"""`[ingest]`: how files are read."""

from generator.config.base import Section


class IngestConfig(Section):
    pass
