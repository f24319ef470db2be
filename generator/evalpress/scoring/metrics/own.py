"""Metrics that are plain functions: a project's own, and those that another package offers."""

import inspect
import math
from collections.abc import Callable
from copy import deepcopy
from importlib.metadata import EntryPoint
from typing import Any, SupportsFloat

from evalpress.config.scoring import MetricConfig
from evalpress.errors import UserError
from evalpress.phrases import phrase
from evalpress.plugins import broken_plugin, load_plugin
from evalpress.resources import ProjectDir
from evalpress.schema import Scorer, digest
from evalpress.scoring.meaning import by_name
from evalpress.scoring.measured import Exchange, Metric, ScorerError
from evalpress.scoring.project_code import described, find_function, project_code

_OF_THE_TURN = ("output", "expected", "input")
_OF_THE_RESULT = ("context", "tool_calls", "metadata", "result")


def own_metric(name: str, settings: MetricConfig, project: ProjectDir) -> Metric:
    """Return the metric whose function the config names."""
    try:
        function, source = find_function(settings.function or "", project)
        version = settings.version or digest(source)[:8]
        scorer = Scorer(
            signature=f"{name}|{settings.function}|version:{version}",
            direction=settings.direction or "higher",
            scale=settings.scale,
            definition=settings.definition
            or _summary(function)
            or phrase("metric.own", name=settings.function),
        )
        return _as_metric(name, function, scorer, project)
    except UserError as error:
        place = f"scoring.metrics.{name}"
        raise UserError(error.cause, file=project.config_file, place=place, fix=error.fix) from None


def plugin_metric(entry: EntryPoint, project: ProjectDir) -> Metric:
    """Return another package's metric. Its function may have a `direction` and a `scale`."""
    function = load_plugin(entry)
    direction = getattr(function, "direction", None)
    try:
        scorer = Scorer(
            signature=f"{entry.name}|{entry.value}|version:{entry.dist and entry.dist.version}",
            scale=getattr(function, "scale", None),
            definition=_summary(function) or None,
            direction=direction or "higher",
        )
        if not direction:
            scorer = by_name(entry.name, scorer)
        return _as_metric(entry.name, function, scorer, project)
    except (UserError, ValueError, TypeError) as error:
        raise broken_plugin(entry, error) from None


def _summary(function: Callable[..., Any]) -> str:
    return (inspect.getdoc(function) or "").partition("\n")[0]


def _as_metric(
    name: str, function: Callable[..., Any], scorer: Scorer, project: ProjectDir
) -> Metric:
    wanted = _parameters(function)

    def measure(exchange: Exchange) -> float | None:
        arguments = {key: _argument(key, exchange) for key in wanted}
        try:
            with project_code(project):
                value = function(**arguments)
        except (Exception, SystemExit) as error:
            raise ScorerError(f"the metric {name} raised {described(error)}") from None
        return None if value is None else _number(name, value, scorer.scale)

    return Metric(scorer, measure, per_turn=any(key in _OF_THE_TURN for key in wanted))


def _parameters(function: Callable[..., Any]) -> list[str]:
    """The arguments that the function asks for by name."""
    known = (*_OF_THE_TURN, *_OF_THE_RESULT)
    parameters = inspect.signature(function).parameters.values()
    for one in parameters:
        needed = one.default is one.empty and one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)
        if needed and one.name not in known:
            raise UserError(
                f"the function's parameter {one.name!r} is not one that evalpress can give",
                fix=f"Name its parameters from: {', '.join(known)}.",
            )
    if any(one.kind is one.VAR_KEYWORD for one in parameters):
        return list(known)
    return [one.name for one in parameters if one.name in known]


def _argument(key: str, exchange: Exchange) -> object:
    if key in _OF_THE_TURN:
        return getattr(exchange, key)
    # A copy: what the function does to it must not reach the stored run.
    return deepcopy(exchange.result if key == "result" else getattr(exchange.result, key))


def _number(name: str, value: object, scale: tuple[float, float] | None) -> float:
    try:
        number = float(value) if isinstance(value, SupportsFloat) else math.nan
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise ScorerError(f"the metric {name} returned {repr(value)[:60]}, which is not a number")
    if scale and not scale[0] <= number <= scale[1]:
        raise ScorerError(
            f"the metric {name} returned {number:g}, outside its scale of "
            f"{scale[0]:g} to {scale[1]:g}"
        )
    return number
