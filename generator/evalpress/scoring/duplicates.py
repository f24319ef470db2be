"""Deduplication: the groups that the answers formed, against the annotated ones."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from evalpress.schema import Choice, Ratio, digest

GROUPS_RIGHT = "dedupe_groups"
RATES = ("dedupe_precision", "dedupe_recall", "dedupe_f1", GROUPS_RIGHT)


def group_of(annotated: str, key: list[Any]) -> Choice:
    """Both are stored as hashes: only equality matters, and a key is often a name or an e-mail."""
    from evalpress.scoring.terms import fold  # slow to import, and a build needs only the rest

    predicted = digest([fold(str(part)) for part in key])[:12] if key else None
    return Choice(expected=digest(fold(annotated))[:12], predicted=predicted)


class Grouping:
    """The cases of a run, by id. An answer that gave no key is a group of its own."""

    def __init__(self, groups: Mapping[str, Choice]) -> None:
        self._of = {
            case: (group.expected, group.predicted or f"alone {case}")
            for case, group in sorted(groups.items())
        }
        self._annotated: dict[str, list[str]] = {}
        self._formed: dict[str, list[str]] = {}
        for case, (annotated, formed) in self._of.items():
            self._annotated.setdefault(annotated, []).append(case)
            self._formed.setdefault(formed, []).append(case)

    def ratios(self) -> Iterator[tuple[str, dict[str, Ratio]]]:
        """A pair counts at its later case and a group at its first, so the sums are the run's."""
        sizes, seen = Counter(self._of.values()), Counter[object]()
        for case, (annotated, formed) in self._of.items():
            # The earlier cases that share both its groups, the annotated one and the formed one.
            keys = [(annotated, formed), (annotated, None), (None, formed)]
            right, due, merged = (seen[key] for key in keys)
            seen.update(keys)
            size = sizes[annotated, formed]
            is_exact = len(self._annotated[annotated]) == len(self._formed[formed]) == size
            counts = {
                "dedupe_precision": (right, merged),
                "dedupe_recall": (right, due),
                "dedupe_f1": (2 * right, merged + due),
                GROUPS_RIGHT: (int(is_exact), int(due == 0)),
            }
            yield case, {name: Ratio(part=p, whole=w) for name, (p, w) in counts.items() if w}

    def false_merges(self) -> list[list[list[str]]]:
        """Each group that was formed from several annotated ones, in those parts."""
        return self._divided(self._formed, 0)

    def missed_duplicates(self) -> list[list[list[str]]]:
        """Each annotated group that the answers split, in its parts."""
        return self._divided(self._annotated, 1)

    def _divided(self, groups: dict[str, list[str]], side: int) -> list[list[list[str]]]:
        divided = []
        for members in groups.values():
            parts: dict[str, list[str]] = {}
            for case in members:
                parts.setdefault(self._of[case][side], []).append(case)
            if len(parts) > 1:
                divided.append(list(parts.values()))
        return divided
