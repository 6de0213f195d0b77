"""JSON for programs. The records here are also the source of the JSON Schemas."""
