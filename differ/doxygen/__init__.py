"""Finds a Doxygen output's live files and reads the include graph from them."""
