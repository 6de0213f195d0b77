"""Finds and reads the configuration file."""

import os
import re
from pathlib import Path

from msgspec.structs import asdict, replace

from differ.config.places import PLAIN, place_named
from differ.config.settings import Config
from differ.encoding import decode
from differ.errors import ConfigError
from differ.files import SETTINGS_MIB, read_limited
from differ.wording import count

_DIFFER_KEY = re.compile(r"""^\s*["']?differ["']?\s*=""", re.MULTILINE)


def find_config(path: str | os.PathLike[str] | None = None) -> Path | None:
    """Returns `path`, else `$DIFFER_CONFIG`, else `differ.toml`, else differ's `config.toml`."""
    named = path or os.environ.get("DIFFER_CONFIG")
    if named:
        return Path(named)
    if (own := Path("differ.toml")).is_file():
        return own
    # Hugo and Cargo use this name too. Searching the text, not the parsed file, lets a syntax
    # error in our file be reported while one in theirs is ignored.
    shared = Path("config.toml")
    try:
        text = decode(read_limited(shared, SETTINGS_MIB), "replace")
    except OSError:
        return None
    return shared if _DIFFER_KEY.search(text) else None


def load_config(path: str | os.PathLike[str] | None = None) -> Config:
    """Returns the configuration that `find_config` finds, or the defaults if there is none."""
    file = find_config(path)
    if file is None:
        return Config()
    import tomllib

    from msgspec import inspect

    from differ.config.validate import ConfigFile, Validator

    try:
        table = tomllib.loads(decode(read_limited(file, SETTINGS_MIB)))
    except OSError as error:
        hint = "Check the path, or write a configuration with `differ init`."
        raise ConfigError(f"Cannot read the configuration {file}: {error.strerror}", hint) from None
    except UnicodeError as error:
        raise ConfigError(f"{file} is not UTF-8: {error}", "Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{file} is not valid TOML: {error}", "Mend that line.") from None
    validator = Validator(file.parent)
    stated = validator.convert(table, inspect.type_info(ConfigFile))
    if validator.problems:
        summary = f"{file} has {count(len(validator.problems), 'mistake')}:"
        raise ConfigError(summary, details=validator.problems)
    return _with_baseline_beside(Config(**asdict(stated)), file.parent)


def _with_baseline_beside(config: Config, folder: Path) -> Config:
    """Takes `check.baseline` for a path from the file's folder, if there is anything at that path.

    Otherwise it stays as it is, since it may name a snapshot or a git revision.
    """
    baseline = config.check.baseline
    if baseline is None or baseline.startswith("@"):
        return config
    if baseline.startswith(PLAIN) and "://" not in baseline:
        beside = str(place_named(baseline, folder))
        return replace(config, check=replace(config.check, baseline=beside))
    beside = str(folder / os.path.expanduser(baseline))
    if not os.path.lexists(beside):
        return config
    return replace(config, check=replace(config.check, baseline=beside))
