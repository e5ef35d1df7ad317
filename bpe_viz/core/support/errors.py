"""The errors that are shown to users as they are."""


class BpeVizError(ValueError):
    """Bad input. The message names the cause in one plain sentence or two."""

    def __reduce__(self) -> tuple[object, ...]:
        # The default calls __init__ with the message alone, and a subclass may take more.
        return _without_init, (type(self), self.args), vars(self)


def _without_init(kind: type[BpeVizError], args: tuple[object, ...]) -> BpeVizError:
    return kind.__new__(kind, *args)


class SettingsError(BpeVizError):
    """A setting that cannot work; `field` lets a form show the message beside it."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class Cancelled(Exception):
    """The user stopped a job."""
