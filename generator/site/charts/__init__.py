"""Charts as inline SVG. Nothing heavy is imported unless a chart is missing from the cache."""

from generator.site.charts.cache import draw
from generator.site.charts.reliability import Bin, Reliability
from generator.site.charts.scatter import Dot, Scatter
from generator.site.charts.trend import Event, Line, Point, Trend

__all__ = ["Bin", "Dot", "Event", "Line", "Point", "Reliability", "Scatter", "Trend", "draw"]
