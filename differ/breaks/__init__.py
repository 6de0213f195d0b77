"""Predicts what an upgrade of a library breaks in the code that uses it."""
