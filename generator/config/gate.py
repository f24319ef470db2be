"""`[gate]`: what fails the job."""

from generator.config.base import Section


class GateConfig(Section):
    pass
