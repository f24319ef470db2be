"""What never reaches `runs/`: secrets, home folders, and whatever the config keeps private."""

from generator.privacy.protection import mask_record, mask_text, protect
from generator.privacy.report import Report
from generator.privacy.withholding import withhold

__all__ = ["Report", "mask_record", "mask_text", "protect", "withhold"]
