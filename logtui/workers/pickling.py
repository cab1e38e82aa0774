"""Pickles what passes between logtui and its workers: the parsers, and a folded tree."""

import io
import pickle
from collections import defaultdict
from typing import Any, NamedTuple

from numpy.typing import NDArray

from logtui.model.containers import JournalDict, JournalList
from logtui.model.journal import Column, Journal
from logtui.model.lines import Lines
from logtui.model.tree import ROOT, Tree


class Folded(NamedTuple):
    tree: Tree  # without its lines, and fit only to be grafted
    broken: dict[str, str]
    notices: dict[str, None]


def pack(message: object) -> bytes:
    file = io.BytesIO()
    _Packer(file, pickle.HIGHEST_PROTOCOL).dump(message)
    return file.getvalue()


class _Packer(pickle.Pickler):
    """It goes by type, so a new field of the tree needs nothing here."""

    def reducer_override(self, value: Any) -> Any:
        match value:
            case Lines():
                return type(None), ()
            case Tree():
                value.counts(ROOT)  # rolls them up, so that the copy need not
            case defaultdict():
                return dict, (dict(value),)
            case Column():
                return _column, (value.array,)
            case JournalDict():
                return JournalDict, (Journal(), dict(value))
            case JournalList():
                return JournalList, (Journal(), list(value))
            case type(__name__="Configured"):  # it is made at run time, so it cannot be imported
                return _configured, (vars(value)["formats"],)
        return NotImplemented


def _configured(formats: Any) -> type:
    from logtui.parsers.custom import parser_for

    return parser_for(formats)


def _column(array: NDArray[Any]) -> Column:
    column = Column(Journal(), array.dtype)
    column.array, column.cells = array, array.data
    return column
