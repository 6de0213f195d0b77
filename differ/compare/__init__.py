"""Pairs the files of two graphs, finds moves, and compares their edges."""
