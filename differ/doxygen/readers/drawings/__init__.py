"""Reads Graphviz pictures of the include graph: maps, `.dot` files and SVG."""
