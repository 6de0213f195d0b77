"""The configuration of one project."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import field

from differ.config.daemon import SinkSettings, StoreSettings, WatchSettings
from differ.config.gate import CheckSettings, gate_problems
from differ.rules.kinds import AnyRule
from differ.rules.waivers import Waiver
from differ.tables import Glob, Mistake, Name, RawTable, Table, list_at, text_at


class SourceSettings(Table, frozen=True):
    """Where the Doxygen output is, and how to read its paths."""

    path: Path | None = None
    layout: Literal["single", "releases"] = "single"
    strip: tuple[Name, ...] = ()
    public: tuple[Glob, ...] = ()
    ignore: tuple[Glob, ...] = ()
    url: str | None = None

    @classmethod
    def problems(cls, table: RawTable) -> Iterator[Mistake]:
        scheme, colon, _ = text_at(table, "url").partition("/")[0].partition(":")
        if colon and scheme not in ("http", "https", "file"):
            yield Mistake("url", "must start with https://, http:// or file://, or be relative")


class Config(Table, frozen=True):
    """A whole configuration file. `Config()` is what differ uses without one."""

    differ: Literal[1] = 1
    source: SourceSettings = SourceSettings()
    store: StoreSettings = field(default_factory=StoreSettings)
    watch: WatchSettings = WatchSettings()
    check: CheckSettings = CheckSettings()
    components: dict[str, tuple[Glob, ...]] = field(default_factory=dict)
    rules: tuple[AnyRule, ...] = field(default=(), name="rule")
    waivers: tuple[Waiver, ...] = field(default=(), name="waiver")
    sinks: tuple[SinkSettings, ...] = field(default=(), name="sink")

    @classmethod
    def problems(cls, table: RawTable) -> Iterator[Mistake]:
        yield from gate_problems(table)
        labels = [text_at(sink, "name") or text_at(sink, "kind") for sink in list_at(table, "sink")]
        for number, label in enumerate(labels, 1):
            if label and label in labels[: number - 1]:
                message = f'another sink is called "{label}"; give it a name'
                yield Mistake(f"sink[{number}].name", message)
