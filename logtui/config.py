"""Finds and reads the TOML file in which users describe their own log formats."""

import os
import sys

from logtui.parsers.engine.setup import Format, Setup
from logtui.parsers.registry import BUILT_IN
from logtui.parsers.text.envelope import plain
from logtui.sources.errors import InputError

LOCAL_FILE = ".logtui.toml"
# The current folder may be a stranger's clone. Real files are a few kilobytes.
MAX_CONFIG_BYTES = 256 * 1024


class ConfigError(InputError):
    """One line that names the file, and the key where there is one."""


def load_setup(path: str | None) -> Setup:
    """The built-in parsers, with those of `path`, `./.logtui.toml` or the user's own file."""
    if path is None:
        path = next(filter(os.path.isfile, (LOCAL_FILE, user_file())), None)
        if path is None:
            return BUILT_IN

    import tomllib

    from logtui.parsers.custom import parser_for
    from logtui.parsers.custom_format import Mistake, read_formats

    try:
        with open(path, "rb") as file:
            data = file.read(MAX_CONFIG_BYTES + 1)
        if len(data) > MAX_CONFIG_BYTES:
            raise Mistake(f"is larger than {MAX_CONFIG_BYTES // 1024} KiB")
        formats = read_formats(tomllib.loads(data.decode("utf-8-sig")))
    except OSError as error:
        problem = error.strerror or "cannot be read"
    except Mistake as error:
        problem = str(error)
    except (ValueError, RecursionError) as error:
        problem = f"is not valid TOML: {error}"
    else:
        own = Format(parser_for(formats))
        return BUILT_IN._replace(formats=(own, *BUILT_IN.formats), config_file=plain(path))
    raise ConfigError(plain(f"{path}: {problem}"))


def user_file() -> str:
    if sys.platform == "win32":
        usual = os.environ.get("APPDATA") or "~/AppData/Roaming"
    elif sys.platform == "darwin":
        usual = "~/Library/Application Support"
    else:
        usual = "~/.config"
    folder = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser(usual)
    return os.path.join(folder, "logtui", "config.toml")
