"""The include graph and everything computed from it. No I/O."""
