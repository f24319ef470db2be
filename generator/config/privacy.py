"""`[privacy]`: what is masked or withheld on the way in."""

from generator.config.base import Section


class PrivacyConfig(Section):
    pass
