"""Weighs the candidate failures against each other."""

from logtui.model.failure import Failure
from logtui.model.tree import Tree


def judge(tree: Tree, failures: list[Failure]) -> list[Failure]:
    """The candidates that count. Each comes, and goes, with its `group` filled in."""
    return failures
