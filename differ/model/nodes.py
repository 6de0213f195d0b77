"""A *node* is a string: a file's path, or an external's spelling in angle brackets (`<vector>`)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

Adjacency = Mapping[str, Sequence[str]]  # the targets of each file's edges


class Edge(NamedTuple):
    source: str
    target: str


def external(spelling: str) -> str:
    """Returns the node of a header outside the project."""
    return f"<{spelling}>"


def is_external(node: str) -> bool:
    return node[:1] == "<" and node[-1] == ">"


def bare(node: str) -> str:
    """Returns a path as it is, or an external without its brackets."""
    return node[1:-1] if is_external(node) else node


def project_node(path: str) -> str:
    """Returns the node of a project file. One named like an external gets `./` to stay distinct."""
    return f"./{path}" if is_external(path) else path


def project_path(node: str) -> str:
    """Returns the path that `project_node` made the node from."""
    return node[2:] if node.startswith("./") and is_external(node[2:]) else node
