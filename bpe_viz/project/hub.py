"""Tokenizer files from the Hugging Face Hub, through its client and its cache."""

import io
import logging
import os
from pathlib import Path
from typing import Any

import regex

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError, Cancelled
from bpe_viz.core.monitor import Monitor
from bpe_viz.project.downloads import check_allowed, host_of
from bpe_viz.reading.source import too_large

PREFIX = "hf:"
GPT2 = "hf:openai-community/gpt2"
_FILE_SETS = (("tokenizer.json",), ("merges.txt", "vocab.json"))


def _endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def host() -> str:
    return host_of(_endpoint())


def seems_cached(repository: str) -> bool:
    """A glance at the client's cache, for a label: importing the client would stall a menu."""
    variable = os.environ.get
    home = variable("HF_HOME") or os.path.join(
        variable("XDG_CACHE_HOME", "~/.cache"), "huggingface"
    )
    cache = (
        variable("HF_HUB_CACHE") or variable("HUGGINGFACE_HUB_CACHE") or os.path.join(home, "hub")
    )
    folder = Path(
        os.path.expandvars(os.path.expanduser(cache)), "models--" + repository.replace("/", "--")
    )
    try:
        revision = (folder / "refs" / "main").read_text("ascii")
        return (folder / "snapshots" / revision / "tokenizer.json").is_file()
    except (OSError, ValueError):
        return False


def fetch(repository: str, monitor: Monitor, online: bool) -> Path:
    """The cached file if there is one. The network is used only if there is not."""
    if not regex.fullmatch(r"(?a)\w[\w.-]*(?:/\w[\w.-]*)?", repository):
        raise BpeVizError(f"hf:{repository} is not a repository's name. Write hf:OWNER/NAME.")
    monitor.report(f"Looking for {repository}")
    from huggingface_hub import try_to_load_from_cache

    try:
        for names in _FILE_SETS:
            cached = [try_to_load_from_cache(repository, name) for name in names]
            if all(isinstance(path, str) for path in cached):
                return Path(str(cached[0]))
            if cached[0] is None:  # never asked for, as opposed to known to be absent
                break
    except ValueError:
        raise BpeVizError(f"hf:{repository} is not a repository's name.") from None
    check_allowed(repository, host(), online)
    return _download(repository, monitor)


def _download(repository: str, monitor: Monitor) -> Path:
    from huggingface_hub import errors, hf_hub_download

    from bpe_viz.project.progress_bar import tqdm

    class Reporter(tqdm):  # type: ignore[type-arg]
        monitor_interval = 0

        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            self.n += int(n or 0)
            if max(self.n, self.total or 0) > limits.STORED_FILE:
                raise too_large(f"The tokenizer of {repository}", limits.STORED_FILE)
            monitor.report(f"Downloading {repository}", int(self.n), int(self.total or 0))

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # we word the failures
    problem = "has no tokenizer.json, and no vocab.json with merges.txt."
    for names in _FILE_SETS:
        try:
            paths = [
                hf_hub_download(repository, name, endpoint=_endpoint(), tqdm_class=Reporter)
                for name in names
            ]
            return Path(paths[0])
        except (BpeVizError, Cancelled):
            raise
        except errors.GatedRepoError:
            problem = f"is gated. Accept its terms on {host()}, then run `hf auth login`."
        except errors.RepositoryNotFoundError:
            problem = f"was not found on {host()}. Check the name; it may also be private."
        except errors.RemoteEntryNotFoundError:
            continue
        except Exception as error:  # the client's HTTP library, and so its errors, vary by version
            status = getattr(getattr(error.__cause__ or error, "response", None), "status_code", 0)
            problem = "could not be downloaded. Are you offline?"
            if status:
                problem = f"could not be downloaded: the server answered {status}."
            elif isinstance(error, OSError) and error.strerror:
                problem = f"could not be stored: {error.strerror.lower()}."
        break
    raise BpeVizError(f"{repository} {problem}")
