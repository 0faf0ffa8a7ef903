"""One property of every item of a Blender collection, to and from an array.

Blender copies a buffer whole only if its format letter is that of the property's C type, and
otherwise makes a Python object of each number. So the property chooses the type, not the caller.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def column(items: Any, name: str, width: int = 1, kind: type | None = None) -> NDArray[Any]:
    """As (count, width). `kind` converts the result, which is otherwise as Blender holds it."""
    values: NDArray[Any] = np.empty(len(items) * width, _c_type(items, name))
    items.foreach_get(name, values)
    return values.astype(kind or values.dtype, copy=False).reshape(-1, width)


def set_column(items: Any, name: str, values: ArrayLike) -> None:
    """The values may have any shape and any type of number."""
    items.foreach_set(name, np.ascontiguousarray(values, _c_type(items, name)).ravel())


def _c_type(items: Any, name: str) -> type:
    if not len(items):
        return np.float32
    stored = items[0].bl_rna.properties[name]
    if stored.type == "INT" and stored.subtype == "UNSIGNED":
        return np.uintc
    return {"FLOAT": np.float32, "BOOLEAN": np.bool_}.get(stored.type, np.intc)
