"""A run's settings, as our files store them."""

from typing import Any

from bpe_viz.core.tokenizer.settings import Settings

# In the order they are written. Each is a public field of `Settings`, so none can be renamed.
_STORED_SETTINGS = (
    "alphabet",
    "split",
    "pattern",
    "end_of_word",
    "attach_marker",
    "tie",
    "byte_order",
    "merges",
    "vocab_size",
    "min_count",
    "specials",
)


# Written only where they are not the default.
_LATER_SETTINGS = (
    "algorithm",
    "score",
    "normalize",
    "split_digits",
    "max_token_length",
    "byte_fallback",
    "coverage",
    "base",
    "bos",
    "eos",
    "pad",
    "pad_to",
    "max_line_bytes",
)

OLD_LINE_LIMIT = 4192  # bytes


def _later_settings(settings: Settings) -> list[str]:
    usual = Settings()
    return [name for name in _LATER_SETTINGS if getattr(settings, name) != getattr(usual, name)]


def settings_to_json(settings: Settings) -> dict[str, Any]:
    names = (*_STORED_SETTINGS, *_later_settings(settings))
    stored = {name: getattr(settings, name) for name in names}
    return stored if settings.base is None else stored | {"base": str(settings.base)}


def settings_from_json(stored: dict[str, Any]) -> Settings:
    names = (*_STORED_SETTINGS, *_LATER_SETTINGS)
    return Settings(**{name: stored[name] for name in names if name in stored})


def upgraded_settings(stored: dict[str, Any]) -> dict[str, Any]:
    """Return what the settings in a file of version 1 or 2 mean today.

    Under the `sentencepiece` split, such a run always skipped long lines.
    """
    if stored.get("split") != "sentencepiece":
        return stored
    return {"max_line_bytes": OLD_LINE_LIMIT} | stored
