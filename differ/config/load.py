"""Finds and reads the configuration file."""

import os
import re
from pathlib import Path

from differ.config.settings import Config
from differ.decoding import decode
from differ.errors import ConfigError

_DIFFER_KEY = re.compile(r"""^\s*["']?differ["']?\s*=""", re.MULTILINE)


def find_config(path: str | os.PathLike[str] | None = None) -> Path | None:
    """`path`, else `$DIFFER_CONFIG`, else `differ.toml`, else a `config.toml` that is differ's."""
    named = path or os.environ.get("DIFFER_CONFIG")
    if named:
        return Path(named)
    if (own := Path("differ.toml")).is_file():
        return own
    # Hugo and Cargo use this name too. Searching the text, not the parsed file, lets a syntax
    # error in our file be reported while one in theirs is ignored.
    shared = Path("config.toml")
    try:
        return shared if _DIFFER_KEY.search(decode(shared.read_bytes(), "replace")) else None
    except OSError:
        return None


def load_config(path: str | os.PathLike[str] | None = None) -> Config:
    """The configuration that `find_config` finds, or the defaults if there is none."""
    file = find_config(path)
    if file is None:
        return Config()
    import tomllib

    from msgspec import inspect

    from differ.config.validate import Validator

    try:
        table = tomllib.loads(decode(file.read_bytes()))
    except OSError as error:
        hint = "Check the path, or write a configuration with `differ init`."
        raise ConfigError(f"Cannot read the configuration {file}: {error.strerror}", hint) from None
    except UnicodeError as error:
        raise ConfigError(f"{file} is not UTF-8: {error}", "Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{file} is not valid TOML: {error}", "Mend that line.") from None
    validator = Validator(file.parent)
    config: Config = validator.convert(table, inspect.type_info(Config))
    if count := len(validator.problems):
        summary = f"{file} has {count} mistake{'s' if count > 1 else ''}:"
        raise ConfigError(summary, details=validator.problems)
    return config
