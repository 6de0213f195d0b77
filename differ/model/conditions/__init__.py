"""The conditions of `#if` lines: their syntax, their logic, and their value under macros."""
