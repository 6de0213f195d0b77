"""How soon the next request may go. A server that is busy is so for every thread."""

import threading
import time

_FIRST_GAP = 0.02  # seconds between two requests, once a server has said that they are too many
_LONGEST_GAP = 2.0
_EASING = 0.99  # of the gap, with each answer


class Pace:
    def __init__(self) -> None:
        self.answers = 0
        self._lock = threading.Lock()
        self._next_turn = 0.0
        self._paused_until = 0.0
        self._gap = 0.0

    def wait_for_turn(self) -> float:
        """Takes the next turn, and returns the seconds until then."""
        with self._lock:
            now = time.monotonic()
            turn = max(self._next_turn, self._paused_until, now)
            self._next_turn = turn + self._gap
            return turn - now

    def note_answer(self) -> None:
        with self._lock:
            self.answers += 1
            self._gap *= _EASING

    def pause(self, seconds: float, is_too_fast: bool) -> None:
        with self._lock:
            now = time.monotonic()
            # The requests that were under way together count as one.
            if is_too_fast and now >= self._paused_until:
                self._gap = min(max(self._gap * 2, _FIRST_GAP), _LONGEST_GAP)
            self._paused_until = max(self._paused_until, now + seconds)
