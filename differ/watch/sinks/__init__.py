"""The places that reports go to, one module a kind."""
