"""Chooses between outputs of different builds that stand in one place.

`below` finds the outputs inside another's folder, `difference` tells whether two are of one build,
`recency` tells which is the later, and `choice` reads that one or refuses.
"""
