"""The daemon: events, readiness, the loop and delivery."""
