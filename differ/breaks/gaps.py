"""Keeps count of what the prediction could not see, and says so."""

import os
from collections import Counter
from collections.abc import Iterator

from differ import notices
from differ.breaks.sources import shown
from differ.breaks.upgrade import Upgrade
from differ.cpp.options import Options
from differ.cpp.platform import unknown_options
from differ.cpp.walk import Walks
from differ.errors import CodeError
from differ.notices import Notice
from differ.wording import some


class Gaps:
    def __init__(self, upgrade: Upgrade) -> None:
        self._upgrade = upgrade
        self.judged: set[str] = set()
        self.users: set[str] = set()  # the units that include the library
        self.copies: list[str] = []
        self._unread: Counter[str] = Counter()
        self._lost: Counter[str] = Counter()
        self._unknown_options: Counter[str] = Counter()
        self._parts: set[str] = set()
        self._without_listing: set[str] = set()

    def note(self, unit: str, options: Options, walks: Walks) -> None:
        self._unknown_options.update(unknown_options(options))
        self.judged.add(unit)
        files = self._upgrade.old.graph.files
        if any(node in files for node in walks.old.targets):
            self.users.add(unit)
        entries = {*walks.old.borrowed.values(), *walks.new.borrowed.values()}
        self._parts.update(each.line for each in entries if self._upgrade.borrowed.is_own(each))
        before, after = walks.old.foreign_headers, walks.new.foreign_headers
        self._unread.update(after)
        self._lost.update(before - walks.new.targets.keys())
        for release, walk in zip((self._upgrade.old, self._upgrade.new), walks, strict=True):
            read = (each.node for each in walk.programs if not each.is_users)
            self._without_listing.update(path for path in read if release.names[path].from_index)

    def warnings(self, unbuilt: list[str]) -> Iterator[Notice]:
        """Yields a warning for each kind of gap, or raises if no unit was judged.

        `unbuilt` are the sources in the user's folders that the database leaves out.
        """
        sources = self._upgrade.sources
        skipped = sources.skipped | {
            path: "nested too deeply" for path, file in sources.files.items() if file.is_too_deep
        }
        reasons = [f"{shown(path)} ({why})" for path, why in sorted(skipped.items())]
        if not self.judged:
            why = some(reasons, notices.NAMED) or "they are all headers of the library itself"
            raise CodeError(
                f"No unit could be judged: {why}.", "Name the files or folders of your own code."
            )
        if not self.users:
            yield self._unused()
        if reasons:
            yield notices.skipped_file(reasons)
        if unbuilt:
            yield notices.not_in_database(list(map(shown, unbuilt)))
        if self.copies:
            yield notices.library_copy(list(map(shown, self.copies)))
        if self._unknown_options:
            yield notices.unknown_option(_commonest_first(self._unknown_options))
        yield from self._of_headers()

    def _of_headers(self) -> Iterator[Notice]:
        if self._parts:
            yield notices.library_part(sorted(self._parts))
        if self._unread:
            yield notices.unread_header(_commonest_first(self._unread))
        if self._lost:
            yield notices.unread_loss(_commonest_first(self._lost))
        if self._without_listing:
            yield notices.no_listing(sorted(self._without_listing))

    def _unused(self) -> Notice:
        old = self._upgrade.old
        spellings = sorted(filter(None, map(old.spelling, old.names))) or sorted(old.names)
        return notices.library_unused(spellings[0])


def _commonest_first(nodes: Counter[str]) -> list[str]:
    ranked = sorted(nodes, key=lambda node: (-nodes[node], node))
    return [shown(node) if os.path.isabs(node) else node for node in ranked]
