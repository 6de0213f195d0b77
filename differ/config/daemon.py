"""The tables that configure the store and the daemon."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta

from differ.config.section import Name, Section


class StoreSettings(Section, frozen=True):
    path: Path = Path("snapshots")


class WatchSettings(Section, frozen=True):
    settle: Annotated[float, Meta(ge=0)] = 1.0
    marker: Name | None = None


class SinkSettings(Section, frozen=True):
    name: Name
