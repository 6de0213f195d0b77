"""Reads C and C++ files themselves, with no Doxygen: a project's, or a compiler's own."""
