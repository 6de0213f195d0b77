"""The configuration of one project."""

from collections.abc import Iterator
from typing import Literal

from msgspec import field

from differ.analysis.spelling import Conventions, spelling_problem
from differ.config.configurations import ConfigurationSettings
from differ.config.daemon import SinkSettings, StoreSettings, WatchSettings
from differ.config.places import ConfiguredPlace
from differ.config.web import WebSettings
from differ.cpp.platform import Platform
from differ.errors import ConfigError
from differ.paths import is_external
from differ.rules.rule import Rule
from differ.rules.waivers import Waiver
from differ.tables import ConfigTable, Glob, Mistake, Name, RawTable, list_at, text_at
from differ.wording import suggest


class SourceSettings(ConfigTable, frozen=True):
    """Where the Doxygen output or the sources are, and how to read their paths."""

    path: ConfiguredPlace | None = None
    layout: Literal["single", "releases"] = "single"
    strip: tuple[Name, ...] = ()
    public: tuple[Glob, ...] = ()
    ignore: tuple[Glob, ...] = ()
    url: str | None = None
    releases: tuple[Name, ...] = ()  # globs for the subfolders that are no branches
    include: tuple[Name, ...] = ()  # the -I folders of plain sources

    @classmethod
    def problems(cls, table: RawTable) -> Iterator[Mistake]:
        scheme, colon, _ = text_at(table, "url").partition("/")[0].partition(":")
        if colon and scheme not in ("http", "https", "file"):
            yield Mistake("url", "must start with https://, http:// or file://, or be relative")


class CheckSettings(ConfigTable, frozen=True):
    """`repository` maps the leading folders of graph paths to those of repository paths."""

    baseline: Name | None = None
    strict: bool = False
    defaults: bool | None = None  # left out, the default rules run where no rule is written
    repository: dict[str, str] = field(default_factory=dict)


class InterfaceSettings(ConfigTable, frozen=True):
    """`own` are externals that belong to the project. `spelling` has a template for each glob."""

    own: tuple[Glob, ...] = ()
    spelling: dict[str, Name] = field(default_factory=dict)

    @classmethod
    def problems(cls, table: RawTable) -> Iterator[Mistake]:
        for number, glob in enumerate(list_at(table, "own"), 1):
            if isinstance(glob, str) and glob and not is_external(glob.removeprefix("!")):
                yield Mistake(f"own[{number}]", f'an external is written "<{glob}>"')
        spelling = table.get("spelling")
        for glob, template in spelling.items() if isinstance(spelling, dict) else ():
            if problem := isinstance(template, str) and spelling_problem(glob, template):
                yield Mistake(f'spelling."{glob}"', problem)

    @property
    def conventions(self) -> Conventions:
        return Conventions(self.spelling, self.own)


class Config(ConfigTable, frozen=True):
    """All of the settings. `Config()` is what differ uses without a file."""

    differ: Literal[1] = 1
    source: SourceSettings = SourceSettings()
    store: StoreSettings = field(default_factory=StoreSettings)
    watch: WatchSettings = WatchSettings()
    check: CheckSettings = CheckSettings()
    components: dict[str, tuple[Glob, ...]] = field(default_factory=dict)
    rules: tuple[Rule, ...] = field(default=(), name="rule")
    waivers: tuple[Waiver, ...] = field(default=(), name="waiver")
    sinks: tuple[SinkSettings, ...] = field(default=(), name="sink")
    configurations: tuple[ConfigurationSettings, ...] = field(default=(), name="configuration")
    interface: InterfaceSettings = field(default_factory=InterfaceSettings)
    web: WebSettings = WebSettings()

    def read_configurations(self) -> list[Platform]:
        return [settings.read() for settings in self.configurations]

    def read_configuration(self, name: str) -> Platform:
        by_name = {settings.name: settings for settings in self.configurations}
        if name not in by_name:
            advice = suggest(name, by_name) if by_name else "none is declared"
            raise ConfigError(
                f'No configuration is called "{name}"; {advice}',
                "Declare one in differ.toml, as [[configuration]] with a name and a define list.",
            )
        return by_name[name].read()
