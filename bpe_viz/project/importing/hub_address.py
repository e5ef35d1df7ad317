"""The ways to name a tokenizer on the Hugging Face Hub, and the one that we store."""

import os
from dataclasses import dataclass
from urllib.parse import quote, unquote

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.formats.common.config import CONFIG_FILES
from bpe_viz.formats.table import SUFFIXES
from bpe_viz.project.importing.downloads import host_of

PREFIX = "hf:"
_HOSTS = ("huggingface.co", "www.huggingface.co", "hf.co")
_NAME = r"\w[\w.-]*"
_REPOSITORY = rf"(?P<repository>(?a:{_NAME}(?:/{_NAME})?))"
_REVISION = r"(?P<revision>refs/(?:pr|convert)/[^/]+|[^/]+)"
_PATH = r"(?:/(?P<path>[^@]+))?"
_PAGE = regex.compile(rf"{_REPOSITORY}(?:/(?:tree|blob|resolve|raw)/{_REVISION}{_PATH})?")
_SPEC = regex.compile(
    rf"(?=[^/@]+(?:@|\Z)|{_NAME}/{_NAME}(?:[/@]|\Z)){_REPOSITORY}(?:@{_REVISION}{_PATH}|{_PATH}(?:@(?P<revision>.+))?)"
)
_FILE_SUFFIXES = (*SUFFIXES, ".bpe", ".gz", ".jinja")


def endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


@dataclass(frozen=True)
class HubAddress:
    repository: str
    revision: str = "main"
    folder: str = ""
    file: str = ""  # without one, the folder's main file

    def __str__(self) -> str:
        revision = "" if self.revision == "main" else "@" + quote(self.revision, safe="")
        path = "/".join(filter(None, (self.folder, self.file)))
        if path and "/" not in self.repository:  # or the path would read as the name
            revision = revision or "@main"
        return self.repository + revision + (f"/{path}" if path else "")

    def path_of(self, name: str) -> str:
        return f"{self.folder}/{name}" if self.folder else name


def is_web_address(spec: str) -> bool:
    return spec.lower().startswith(("http://", "https://", *(f"{host}/" for host in _HOSTS)))


def parse(spec: str) -> HubAddress:
    """A pasted address only names the repository: files always come from `endpoint()`."""
    text = spec.removeprefix(PREFIX).strip()
    if is_web_address(text):
        found = _PAGE.fullmatch(_page_of(text))
    else:
        found = _SPEC.fullmatch(text.removeprefix("//").rstrip("/"))
    parts = unquote(found["path"]).split("/") if found and found["path"] else []
    revision = unquote(found["revision"] or "main") if found else ""
    if not found or any(
        part in ("", ".", "..") or regex.search(r"[\\:\x00-\x1f]", part)
        for part in [*parts, *revision.split("/")]
    ):
        raise BpeVizError(
            f"{spec} is not a repository's name. Write hf:OWNER/NAME, and @REVISION or /FOLDER "
            "after it if needed."
        )
    file = parts.pop() if parts and parts[-1].endswith(_FILE_SUFFIXES) else ""
    if file in (*CONFIG_FILES, "config.json"):
        file = ""
    return HubAddress(found["repository"], revision, "/".join(parts), file)


def _page_of(address: str) -> str:
    """Return the part of the address that follows the host."""
    address = regex.split(r"[?#]", address)[0].rstrip("/").removesuffix(".git")
    if address.startswith(endpoint() + "/"):
        page = address.removeprefix(endpoint() + "/")
    elif host_of(address) in _HOSTS:
        page = address.split("://", 1)[-1].partition("/")[2]
    else:
        raise BpeVizError(
            f"{host_of(address)} is not the Hugging Face Hub. Download the file, then open it."
        )
    if page.startswith(("datasets/", "spaces/")):
        raise BpeVizError("That address is of a data set or a Space. Give a model's.")
    return page
