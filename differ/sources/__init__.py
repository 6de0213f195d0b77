"""From a SOURCE, as commands and the API take it, to a graph."""
