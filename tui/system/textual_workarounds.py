"""Where Textual needs help."""

import codecs
import sys
from functools import partial


def tolerate_invalid_keys() -> None:
    """Its input thread dies on a byte that is not UTF-8, such as é from a Latin-1 terminal."""
    if sys.platform != "win32":
        from textual.drivers import linux_driver

        def lenient(encoding: str) -> object:
            return partial(codecs.getincrementaldecoder(encoding), errors="ignore")

        vars(linux_driver)["getincrementaldecoder"] = lenient
