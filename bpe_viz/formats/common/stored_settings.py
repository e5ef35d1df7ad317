"""`Settings` as our own tokenizer files and project files store them."""

from typing import Any

from bpe_viz.core.tokenizer.settings import SETTINGS, Settings

OLD_LINE_LIMIT = 4192  # bytes
# The first version of the format had these. A later one is left out at its default.
_ALWAYS_WRITTEN = (
    "alphabet", "split", "pattern", "end_of_word", "attach_marker", "tie", "byte_order", "merges",
    "vocab_size", "min_count", "specials",
)  # fmt: skip


def settings_to_json(settings: Settings) -> dict[str, Any]:
    usual = Settings()
    stored = {
        each.stored_as: getattr(settings, name)
        for name, each in SETTINGS.items()
        if each.stored_as in _ALWAYS_WRITTEN or getattr(settings, name) != getattr(usual, name)
    }
    return stored if settings.base is None else stored | {"base": str(settings.base)}


def settings_from_json(stored: dict[str, Any], preset: str = "default") -> Settings:
    """Read the settings that are stored. The others are those of the preset."""
    names = {each.stored_as: name for name, each in SETTINGS.items()}
    return Settings.preset(preset, **{names[key]: stored[key] for key in stored if key in names})


def upgraded_settings(stored: dict[str, Any]) -> dict[str, Any]:
    """Return what the settings in a file of version 1 or 2 mean today.

    Under the `sentencepiece` split, such a run always skipped long lines.
    """
    if stored.get("split") != "sentencepiece":
        return stored
    return {"max_line_bytes": OLD_LINE_LIMIT} | stored
