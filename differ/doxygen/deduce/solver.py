"""Puts the facts to one map, and adds to them what the map makes of them."""

import marshal
from functools import cached_property
from hashlib import blake2b
from itertools import compress, count
from operator import ne

from differ.doxygen.deduce import rules
from differ.doxygen.deduce.bits import Sources
from differ.doxygen.deduce.matched import MatchedDrawing
from differ.doxygen.deduce.rules import Boxes, Inference, Order


class MapSolver:
    """Works one map. An *edge* here leads away from the root, whichever way the includes go."""

    def __init__(self, matched: MatchedDrawing, view: Sources, keeps_inferences: bool) -> None:
        self.matched = matched
        self._view = view
        # The root's children are the first boxes: at least so many, and at most so many.
        self.min_direct = matched.min_direct
        self.max_direct = matched.max_direct
        self._applied = self.min_direct, self.max_direct
        self._root = view.bits.bit[matched.owner]
        self._named = matched.bits_of_files(view.bits) | self._root
        view.in_maps |= self._named
        self._last_turn: object = None
        self._last_facts: object = None
        self._keeps_inferences = keeps_inferences
        self._earlier = matched.inferences if keeps_inferences else {}
        matched.inferences = {}

    @property
    def has_open_children(self) -> bool:
        return self.matched.is_ordered and (
            self.min_direct < self.max_direct or self._applied != (self.min_direct, self.max_direct)
        )

    def children_come_first(self) -> bool:
        """A proven child proves all before it, and one that is ruled out, all after it.

        Returns whether that told anything new.
        """
        matched, view = self.matched, self._view
        owner = matched.owner
        for position in range(self.min_direct, self.max_direct):
            if file := matched.files[position]:
                if not view.facts.may(owner, file):
                    self.max_direct = position
                    break
                if file in view.facts.proven[owner]:
                    self.min_direct = position + 1
        least, most = self._applied
        self._applied = self.min_direct, self.max_direct
        for file in filter(None, matched.files[self.max_direct : most]):
            view.bar(self._root, file)
        for file in filter(None, matched.files[least : self.min_direct]):
            view.prove(owner, file)
        if matched.drawing.root and None not in matched.files[: self.max_direct]:
            view.bar_nameless(owner)
        return self._applied != (least, most)

    def _state(self) -> object:
        """Returns a value that differs once anything that bears on this map has been learned."""
        changes = self._view.changes
        own = sum(filter(None, map(changes.get, self.matched.named)))
        return own + changes[self.matched.owner], self.min_direct, self.max_direct

    @property
    def has_open_edge(self) -> bool:
        among_boxes = self._view.has_open_edge(self._named, self._named ^ self._root)
        return among_boxes or self.has_open_children

    def take_turn(self) -> bool:
        """Applies the dear rules, and tells whether they found anything."""
        view = self._view
        state = self._state()
        if state == self._last_turn:
            return False
        self._last_turn = state
        named, within = self.matched.named, self._named.__and__
        possible = list(map(within, map(view.possible.__getitem__, named)))
        proven = list(map(within, map(view.proven.__getitem__, named)))
        nameless = [each.never_to_nameless & self._named for each in (view, view.opposite)]
        # Each set only shrinks or only grows, so the sums change if any does.
        facts = sum(possible), sum(proven), nameless, self.min_direct, self.max_direct
        if facts == self._last_facts:
            return False  # what was learned is about other boxes
        self._last_facts = facts
        if self._keeps_inferences:
            key = blake2b(marshal.dumps((possible, proven, facts), 2), digest_size=16).digest()
            if key not in self._earlier:
                self._earlier[key] = rules.inferences(self._order, self._boxes(possible, proven))
            found = self.matched.inferences[key] = self._earlier[key]
        else:
            found = rules.inferences(self._order, self._boxes(possible, proven))
        for inference in found:
            self._apply(inference)
        return bool(found)

    @cached_property
    def _order(self) -> Order:
        """The map's boxes as bits. A nameless one may be any file, so it has a spare bit."""
        matched, bits = self.matched, self._view.bits
        spare = map(bits.spare, count())
        own = [bits.bit[file] if file else next(spare) for file in matched.files]
        return Order(matched.drawing, matched.has_rows, self._root, own)

    def _boxes(self, possible: list[int], proven: list[int]) -> Boxes:
        matched, view, root, bits = self.matched, self._view, self._root, self._order.bits
        positions = list(compress(count(), matched.files))
        open_positions = set(compress(positions, map(ne, possible, proven)))
        sources, certain = possible, proven
        if nameless := view.bits.spare(len(bits) - len(possible)) - view.bits.spare(0):
            to_nameless = self._named & ~view.never_to_nameless | nameless | root
            from_named_only = view.opposite.never_to_nameless
            sources, certain = list(map(to_nameless.__xor__, bits)), [0] * len(bits)
            for position, may, does in zip(positions, possible, proven, strict=True):
                sources[position] = may if bits[position] & from_named_only else may | nameless
                certain[position] = does
        if matched.is_ordered:
            sources[self.max_direct :] = map((~root).__and__, sources[self.max_direct :])
            certain[: self.min_direct] = map(root.__or__, certain[: self.min_direct])
            open_positions.update(range(self.min_direct, self.max_direct))
        return Boxes(self._named, sources, certain, open_positions)

    def _apply(self, inference: Inference) -> None:
        position, sources, exists = inference
        if sources & self._root and self.matched.is_ordered:
            if exists:
                self.min_direct = max(self.min_direct, position + 1)
            else:
                self.max_direct = min(self.max_direct, position)
        if (end := self.matched.files[position]) and (starts := sources & self._named):
            if exists:
                self._view.prove(next(self._view.bits.among(starts)), end)
            else:
                self._view.bar(starts, end)
