"""A plan in the making: first what the user says, then the suite's last plan, then guesses."""

from collections.abc import Iterable

from evalpress.errors import UserError, did_you_mean
from evalpress.files.column_names import key_of
from evalpress.formats.base import Choice, Reading, flags_for
from evalpress.formats.homemade import names
from evalpress.formats.homemade.table import Column, Table
from evalpress.formats.homemade.values import READERS
from evalpress.schema.plan import Plan

# What a plan says about the file as a whole. Every other field names a column.
LAYOUT = ("cases", "models", "model_columns", "metric_name", "metric_value", "percent")
_OWN_NAMES = ("metrics.", "dimensions.", "reasons.")
_SYNONYMS = {"started_at": "date", "question": "input", "answer": "output"}
_UNITS = {"latency_ms": "ms", "latency_s": "s"}
_ESSENTIAL = names.ASKED | names.ANSWERED


def matching_plan(plans: Iterable[Plan], table: Table) -> Plan | None:
    """Return the first plan that was made for these columns.

    An `error` or a metric may come and go. The texts may not: what `answer` means depends on
    whether there is also a `model_answer`.
    """
    for plan in plans:
        before, now = set(plan.columns), table.top.keys()
        texts = {plan.fields.get(name) for name in ("id", "input", "expected", "output", "passed")}
        is_essential = any(name in texts or key_of(name) in _ESSENTIAL for name in before ^ now)
        if not is_essential and bool(before) == bool(now) and len(before & now) * 2 >= len(before):
            return plan
    return None


class Mapping:
    def __init__(
        self,
        table: Table,
        reading: Reading,
        earlier: Plan | None,
        columns: dict[str, Column] | None = None,
    ) -> None:
        """`columns` are those that may be guessed at, if not all of the table's."""
        self.table, self.reading, self.earlier = table, reading, earlier
        self.fields: dict[str, Column] = {}
        self.rest = dict(table.columns if columns is None else columns)  # not claimed by a field
        self.settled: set[str] = set()  # the fields that are not to be guessed
        self.known: set[str] = set()  # the earlier plan's metadata and metrics, not guessed again
        self.unit: str | None = None  # of the latency column
        self.percent = ((earlier or Plan()).fields | reading.hints).get("percent")
        self._follow_the_user()
        if earlier:
            self._follow_the_plan(earlier)

    def claim(self, name: str, column: Column) -> None:
        self.fields[name] = column
        for source in column.sources or (column.name,):
            self.rest.pop(source, None)

    def release(self, name: str) -> None:
        column = self.fields.pop(name)
        self.rest[column.name] = column

    def guessed(self, name: str) -> Column | None:
        return None if name in self.settled else self.fields.get(name)

    def is_open(self, name: str) -> bool:
        return name not in self.fields and name not in self.settled

    def spare(self) -> list[Column]:
        """Return the columns whose meaning is still to be guessed."""
        return [column for name, column in self.rest.items() if name not in self.known]

    def assume(self, assumption: str, otherwise: Choice) -> None:
        self.reading.remarks.append(
            f"assumed that {assumption}; if not, add {flags_for(otherwise)}"
        )

    def plan_fields(self) -> dict[str, str]:
        """Return the fields as --map takes them. An empty column proves nothing, so is left out."""
        fields = {}
        for name, column in self.fields.items():
            if column.values or name in self.settled:
                with_unit = f"latency_{self.unit}" if name == "latency" and self.unit else name
                fields[with_unit] = column.name
        if self.percent is not None:
            fields["percent"] = self.percent
        return fields | dict.fromkeys(sorted(self.settled - self.fields.keys()), "")

    def _follow_the_user(self) -> None:
        for given, spelling in self.reading.hints.items():
            name = _SYNONYMS.get(given, given)
            if name in LAYOUT:
                continue
            if name not in READERS and not name.startswith(_OWN_NAMES):
                usual = sorted([*READERS, *LAYOUT])
                listed = f"The fields are: {', '.join(usual)}, metrics.NAME."
                raise UserError(
                    f"no field is called {given!r}", fix=did_you_mean(given, usual) or listed
                )
            columns = list(self.table.columns)
            alike = next((n for n in columns if key_of(n) == key_of(spelling)), spelling)
            is_there = self._settle(name, spelling) or self._settle(name, alike)
            if not is_there and given in self.reading.mapping:
                listed = f"The columns are: {', '.join(columns[:40])}."
                cause = f"--map {given}={spelling}: there is no such column"
                raise UserError(cause, fix=did_you_mean(spelling, columns) or listed)

    def _follow_the_plan(self, earlier: Plan) -> None:
        taken = {column.name for column in self.fields.values()}
        has_own_verdict = not self.settled.isdisjoint(("passed", "points"))
        sides = self.settled & {"expected", "output"}
        # A verdict that compared two columns is dropped when the user replaces one of them.
        replaced = {earlier.fields.get(side) for side in sides} - taken
        self.known.update(earlier.metadata)
        for name, spelling in earlier.fields.items():
            field = "latency" if name in _UNITS else name
            given = self.fields.get(field)
            if name in _UNITS and given and given.name == spelling and not self.unit:
                self.unit = _UNITS[name]
            is_stale = name == "passed" and not replaced.isdisjoint(spelling.split(" equals "))
            if name in LAYOUT or (name == "points" and has_own_verdict) or is_stale:
                continue
            if field in self.settled or spelling in taken:
                if self.plan_fields().get(name) != spelling and name in (
                    *names.CASE_FIELDS,
                    *_UNITS,
                ):
                    self.reading.remarks.append(
                        f"the suite's earlier runs were read with {name}={spelling}, and stay so"
                    )
            elif name.startswith(_OWN_NAMES):
                self.known.add(spelling)
            else:
                self._settle(name, spelling)

    def _settle(self, name: str, spelling: str) -> bool:
        """Give a field this column, or none. Return False if the file has no such column."""
        field = "latency" if name in _UNITS else name
        if spelling:
            if (column := self.table.column(spelling)) is None:
                return False
            self.claim(field, column)
            self.unit = _UNITS.get(name, self.unit)
        self.settled.add(field)
        return True
