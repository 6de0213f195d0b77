"""The `differ schema` command. A schema is made from the very type that is encoded or decoded."""

import click
import msgspec

from differ.cli.options import project_options
from differ.cli.output import print_result
from differ.config.validate import ConfigFile
from differ.report import queries, store
from differ.report.breaks import BreaksRecord
from differ.report.build import BuildRecord
from differ.report.check import CheckRecord
from differ.report.diff_json import DiffRecord
from differ.report.formats.json import document
from differ.report.notes_json import NotesRecord
from differ.report.weight_json import WeightRecord
from differ.store.graph_json import GraphRecord

RECORD_TYPES: dict[str, type] = {
    "config": ConfigFile,
    "graph": GraphRecord,
    "diff": DiffRecord,
    "watch": BuildRecord,
    "check": CheckRecord,
    "notes": NotesRecord,
    "breaks": BreaksRecord,
    "weight": WeightRecord,
    "log": store.LogRecord,
    "why": queries.WhyRecord,
    "dependents": queries.DependentsRecord,
    "history": queries.HistoryRecord,
    "status": store.StatusRecord,
    "undelivered": store.UndeliveredRecord,
    "verify": store.VerifyRecord,
}


@click.command("schema")
@click.argument("name", type=click.Choice(list(RECORD_TYPES)))
@project_options
def schema_command(name: str, **_: object) -> None:
    """Print the JSON Schema of a command's JSON, or of the configuration.

    \b
    Example:
      differ schema diff
    """
    print_result(schema(name), "json")


def schema(name: str) -> str:
    """Returns the JSON Schema of the record of that name."""
    body = msgspec.json.schema(RECORD_TYPES[name], schema_hook=lambda _: {"type": "string"})
    return document({"$schema": "https://json-schema.org/draft/2020-12/schema", **body})
