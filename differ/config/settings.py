"""The configuration of one project."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import field

from differ.config.daemon import SinkSettings, StoreSettings, WatchSettings
from differ.config.gate import CheckSettings, RuleSettings, Waiver, gate_problems
from differ.config.section import Glob, Name, Section


class SourceSettings(Section, frozen=True):
    """Where the Doxygen output is, and how to read its paths."""

    path: Path | None = None
    layout: Literal["single", "releases"] = "single"
    strip: tuple[Name, ...] = ()
    public: tuple[Glob, ...] = ()
    ignore: tuple[Glob, ...] = ()
    url: str | None = None

    def problems(self) -> Iterator[tuple[str, str]]:
        scheme, colon, _ = (self.url or "").partition("/")[0].partition(":")
        if colon and scheme not in ("http", "https", "file"):
            yield "url", "must start with https://, http:// or file://, or be relative"


class Config(Section, frozen=True):
    """A whole configuration file. `Config()` is what differ uses without one."""

    differ: Literal[1] = 1
    source: SourceSettings = SourceSettings()
    store: StoreSettings = field(default_factory=StoreSettings)
    watch: WatchSettings = WatchSettings()
    check: CheckSettings = CheckSettings()
    components: dict[str, tuple[Glob, ...]] = field(default_factory=dict)
    rules: tuple[RuleSettings, ...] = field(default=(), name="rule")
    waivers: tuple[Waiver, ...] = field(default=(), name="waiver")
    sinks: tuple[SinkSettings, ...] = field(default=(), name="sink")

    def problems(self) -> Iterator[tuple[str, str]]:
        yield from gate_problems(self.rules, self.waivers)
        labels = [sink.label for sink in self.sinks]
        for number, label in enumerate(labels, 1):
            if label in labels[: number - 1]:
                yield f"sink[{number}].name", f'another sink is called "{label}"; give it a name'
