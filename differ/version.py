"""differ's own version. Asking the installed metadata for it would take 30 ms."""

VERSION = "0.3.0"
