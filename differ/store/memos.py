"""The values that the daemon keeps in the store, as JSON.

This is the standard library's JSON, since it keeps a file name that is not UTF-8 as it is.
"""

import json
from typing import TypeVar

import msgspec

from differ.store.database import DamagedStoreError
from differ.store.store import Store

_Value = TypeVar("_Value")


def encode_memo(value: object) -> bytes:
    """Returns the bytes for `Transaction.remember`."""
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":")).encode()


def decode_memo(store: Store, memo: bytes, kind: type[_Value]) -> _Value | None:
    """Returns the value of one of `Store.memos`. Raises unless it is of that kind, or None."""
    try:
        value = json.loads(memo)
        return None if value is None else msgspec.convert(value, kind)
    except (ValueError, msgspec.ValidationError):
        raise DamagedStoreError(store.database.path, "a memo cannot be read") from None
