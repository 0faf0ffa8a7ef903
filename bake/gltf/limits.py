"""How large a model may be. docs/baking.md lists these."""

from engine_runtime.errors import InputError

FILE_BYTES = 2**32 - 1  # All that a GLB's header can count.
JSON_BYTES = 2**30
JSON_DEPTH = 200
ITEMS = 2_000_000  # In each top-level list: nodes, accessors and so on.
DECODED_BYTES = 2**33  # All accessors and compressed views together.
EXPANSION = 2_000  # Decoded bytes for each stored byte, beyond the first 64 MiB.
INSTANCES = 5_000_000
PICTURED_TRIANGLES = 50_000_000  # With every instance, for a billboard or the HTML report.
COORDINATE = 1e8  # Areas are squared in float32.


def at_most(limit: float, amount: float, what: str, place: str = "") -> None:
    if amount > limit:
        cause = f"It has {amount:,.0f} {what}; the limit is {limit:,.0f}"
        raise InputError(place, cause, "Split the model, or export it again if it is damaged")
