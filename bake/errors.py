"""The error for a model that is not as glTF says it must be."""

from engine_runtime.errors import InputError


def damaged(place: str, cause: str) -> InputError:
    return InputError(place, cause, "Export or download the model again")
