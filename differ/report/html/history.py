"""The history page: the snapshots, and charts of how the graph has changed."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from differ.analysis.measures import Measures
from differ.report.html.templating import fill
from differ.store.snapshot import Snapshot, utc_name

_WIDTH = 400
_HEIGHT = 110
_HEADERS = 4


class Point(NamedTuple):
    snapshot: Snapshot
    measures: Measures
    report: tuple[str, str] | None  # its file's name, and its verdict


class _Series(NamedTuple):
    name: str
    dots: list[tuple[float, float, str]]
    last: int | None


def render(points: Sequence[Point]) -> str:
    heaviest = list(points[-1].measures.heaviest)[:_HEADERS] if points else []
    charts: dict[str, dict[str, list[int | None]]] = {
        "Files": {"": [point.snapshot.files for point in points]},
        "Edges": {"": [point.snapshot.edges for point in points]},
        "Cycles": {"": [point.measures.cycles for point in points]},
        "Heaviest public headers, by how many headers they reach": {
            header: [point.measures.heaviest.get(header) for point in points] for header in heaviest
        },
    }
    names = [point.snapshot.name for point in points]
    drawn = [_chart(title, series, names) for title, series in charts.items() if series and points]
    return fill(
        "history.html", points=points, charts=drawn, utc_name=utc_name, width=_WIDTH, height=_HEIGHT
    )


def _chart(
    title: str, series: Mapping[str, Sequence[int | None]], names: Sequence[str]
) -> dict[str, object]:
    known = [value for values in series.values() for value in values if value is not None]
    low, high = min(known, default=0), max(known, default=0)

    def dot(position: int, value: int) -> tuple[float, float, str]:
        x = position / (len(names) - 1) if len(names) > 1 else 0.5
        y = (high - value) / (high - low) if high > low else 0.5
        return round(x * _WIDTH, 1), round(y * _HEIGHT, 1), f"{names[position]}: {value:,}"

    lines = [
        _Series(
            name, [dot(n, value) for n, value in enumerate(values) if value is not None], values[-1]
        )
        for name, values in series.items()
    ]
    return {"title": title, "low": low, "high": high, "lines": lines}
