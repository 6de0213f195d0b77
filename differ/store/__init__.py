"""Snapshots: the database and graph JSON."""
