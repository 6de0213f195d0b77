"""The release gate: one module a rule kind, and waivers."""
