"""What was typed in Try it outlives its window, without a project and without a question."""

import json
from contextlib import suppress
from pathlib import Path

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.formats.fields import take_list
from bpe_viz.project.atomic import write_file
from bpe_viz.project.paths import user_folder
from bpe_viz.reading.literals import parse_json

_MOST_KEPT = 5  # so that one window's text does not push out another's


def _file() -> Path:
    return user_folder("state") / "try-it.json"


def kept_texts() -> list[str]:
    """Return the texts that windows were closed with, newest first. A cleared one is empty."""
    try:
        texts = take_list(parse_json(_file().read_text("utf-8")), "texts", str)
    except (OSError, ValueError):
        return []
    return [text.encode(errors="replace").decode()[: limits.TRY_IT_CHARACTERS] for text in texts]


def keep_text(text: str) -> None:
    """A folder that cannot be written must not keep a window open."""
    kept = list(dict.fromkeys([text, *kept_texts()]))[:_MOST_KEPT]
    with suppress(OSError, BpeVizError):
        _file().parent.mkdir(parents=True, exist_ok=True)
        write_file(_file(), json.dumps({"texts": kept}).encode())
