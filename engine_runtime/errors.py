"""What is wrong with a user's input, where, and how to cure it."""

from dataclasses import dataclass
from typing import Literal

type Severity = Literal["error", "warning"]


def _describe(place: str, cause: str, cure: str) -> str:
    sentences = " ".join(f"{part.rstrip('.')}." for part in (cause, cure) if part)
    return f"{place}: {sentences}" if place else sentences


class InputError(ValueError):
    """Input that cannot be used. `code` names the rule that refused it, where the rules do."""

    def __init__(self, place: str, cause: str, cure: str, code: str = "") -> None:
        super().__init__(place, cause, cure, code)
        self.place, self.cause, self.cure, self.code = place, cause, cure, code

    def __str__(self) -> str:
        return _describe(self.place, self.cause, self.cure)

    def within(self, outer: object) -> "InputError":
        """The same error, placed inside a file or an object."""
        place = f"{outer}: {self.place}" if self.place else str(outer)
        return InputError(place, self.cause, self.cure, self.code)


def out_of_memory(place: str = "") -> InputError:
    cure = "Close other programs, or use a smaller terrain, fewer instances or smaller textures"
    return InputError(place, "There is not enough memory", cure)


@dataclass(frozen=True)
class Problem:
    """A fault that does not stop the rest of a level from being read or played."""

    severity: Severity
    place: str
    cause: str
    cure: str
    subject: str = ""  # The id of the thing to select, if there is one.
    others: tuple[str, ...] = ()  # Further places that have the same fault.

    @classmethod
    def of(
        cls, error: InputError, severity: Severity = "error", *, place: str = "", subject: str = ""
    ) -> "Problem":
        """`place`, if given, stands in for the error's own."""
        return cls(severity, place or error.place, error.cause, error.cure, subject)

    def __str__(self) -> str:
        return _describe(self.place, self.cause, self.cure)
