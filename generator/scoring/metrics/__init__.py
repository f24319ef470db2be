"""Metrics: against a reference, of choices and structured answers, and a project's own."""

from generator.scoring.measured import Measured
from generator.scoring.metrics.catalogue import RATE_NAMES, check_names, known_names
from generator.scoring.metrics.keys import MetricKeys
from generator.scoring.metrics.meter import Meter

__all__ = ["RATE_NAMES", "Measured", "Meter", "MetricKeys", "check_names", "known_names"]
