"""Snapshots: the database and graph JSON."""

FILE_NAME = "differ.db"
