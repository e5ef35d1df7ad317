"""Recognising the files that bpe-viz writes, which are no part of a folder's corpus."""

import codecs
import re
from pathlib import Path

from bpe_viz.formats import merge_files, table

_HEAD_BYTES = 4096
_PROJECT = re.compile(rb'\s*\{\s*"format":\s*"bpe-viz-project"')
_LOCK_NAME = re.compile(r"[0-9a-f]{16}\.lock(?:\.rmlock)?")
_MERGES = re.compile(merge_files.SIGNATURE)
_VOCABULARY = re.compile(rb'\s*\{\s*"(?:[^"\\]|\\.)+":\s*\d+\s*,')
_PICTURE = rb"<\?xml[^>]*>\s*<svg.*<desc>Made with bpe-viz</desc>"
_EXPORTS = [*(format.signature for format in table.FORMATS.values()), _PICTURE]
_ANY_EXPORT = re.compile(b"|".join(_EXPORTS), re.DOTALL)


def _head(path: Path, data: bytes = b"") -> bytes:
    if data:
        return data[:_HEAD_BYTES].removeprefix(codecs.BOM_UTF8)
    try:
        with open(path, "rb", buffering=0) as stream:
            return stream.read(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8)
    except OSError:  # reading it as corpus will say why
        return b""


def is_own_file(path: Path, with_exports: bool, data: bytes = b"") -> bool:
    """Recognise a project, an autosave or its lock, and with `with_exports` an export too.

    `data` is the file's content, if the caller has it.
    """
    if path.suffix.lower() == ".bpeviz" or _LOCK_NAME.fullmatch(path.name):
        return True
    head = _head(path, data)
    return bool(_PROJECT.match(head)) or (with_exports and is_export(path, head))


def is_export(path: Path, head: bytes | None = None) -> bool:
    """Recognise an export by its content, since it can have any name."""
    if path.name == "chat_template.jinja":  # which can hold any text
        return is_export(path.with_name("tokenizer_config.json"))
    head = _head(path) if head is None else head
    if path.name.endswith("vocab.json") and _VOCABULARY.match(head):
        # By itself it could be a table of word counts.
        merges = path.with_name(path.name.removesuffix("vocab.json") + "merges.txt")
        return merges.is_file() and bool(_MERGES.match(_head(merges)))
    return bool(_ANY_EXPORT.match(head))
