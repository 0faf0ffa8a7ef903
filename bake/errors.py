"""Why a model cannot be baked, where, and how to cure it."""

EXPORT_AGAIN = "Export or download the model again"


class BakeError(ValueError):
    def __init__(self, place: str, cause: str, cure: str = EXPORT_AGAIN) -> None:
        super().__init__(place, cause, cure)
        self.place, self.cause, self.cure = place, cause, cure

    def __str__(self) -> str:
        text = f"{self.cause}. {self.cure}."
        return f"{self.place}: {text}" if self.place else text

    def within(self, outer: object) -> "BakeError":
        """The same error, placed inside a file."""
        place = ": ".join(filter(None, (str(outer), self.place)))
        return BakeError(place, self.cause, self.cure)
