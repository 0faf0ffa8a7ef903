"""`fieldwalk schema`: print the JSON Schema of level.json."""

import click

from engine_runtime.records.text import format_json
from engine_runtime.storage import level_schema
from fieldwalk.console import Outcome, reports_outcome


@click.command("schema")
@reports_outcome
def command() -> Outcome:
    """Print the JSON Schema of level.json."""
    schema = level_schema()
    return Outcome(schema, format_json(schema).rstrip())
