"""The formats in which CI services take findings."""
