"""The errors that are shown to users as they are."""


class BpeVizError(ValueError):
    """Bad input. The message names the cause in one plain sentence or two."""


class SettingsError(BpeVizError):
    """A setting that cannot work; `field` lets a form show the message beside it."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class Cancelled(Exception):
    """The user stopped a job."""
