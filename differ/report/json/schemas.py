"""JSON Schemas, made from the very types that are encoded and decoded."""

import msgspec

from differ.config.file import ConfigFile
from differ.report.json import answers
from differ.report.json.breaks import BreaksRecord
from differ.report.json.build import BuildRecord
from differ.report.json.check import CheckRecord
from differ.report.json.diff import DiffRecord
from differ.report.json.encoding import document
from differ.report.json.notes import NotesRecord
from differ.store.graph_json import GraphRecord

RECORD_TYPES: dict[str, type] = {
    "config": ConfigFile,
    "graph": GraphRecord,
    "diff": DiffRecord,
    "watch": BuildRecord,
    "check": CheckRecord,
    "notes": NotesRecord,
    "breaks": BreaksRecord,
    "log": answers.LogRecord,
    "why": answers.WhyRecord,
    "dependents": answers.DependentsRecord,
    "history": answers.HistoryRecord,
    "status": answers.StatusRecord,
    "undelivered": answers.UndeliveredRecord,
    "verify": answers.VerifyRecord,
}


def schema(name: str) -> str:
    """Returns the JSON Schema of the record of that name."""
    body = msgspec.json.schema(RECORD_TYPES[name], schema_hook=lambda _: {"type": "string"})
    return document({"$schema": "https://json-schema.org/draft/2020-12/schema", **body})
