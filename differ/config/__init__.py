"""The configuration file: its sections, and loading it."""
