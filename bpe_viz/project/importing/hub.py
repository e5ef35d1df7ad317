"""Tokenizer files from the Hugging Face Hub, through its client and its cache."""

import io
import logging
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError, Cancelled
from bpe_viz.core.support.progress import Progress
from bpe_viz.files.network import causes, why_failed
from bpe_viz.files.source import too_large
from bpe_viz.formats.common import companion
from bpe_viz.formats.common.config import CHAT, CONFIG_FILES, MODEL, OTHER_CHATS, SETTINGS
from bpe_viz.formats.table import MAIN_FILES
from bpe_viz.project.importing import hub_headers
from bpe_viz.project.importing.downloads import check_allowed, host_of, is_offline
from bpe_viz.project.importing.hub_address import HubAddress, endpoint

GPT2 = "hf:openai-community/gpt2"
_BESIDE = (*CONFIG_FILES, MODEL)
_PARTLY_CACHED = (
    "Only its main files are on this computer, so it was opened from those alone. Open it once "
    "with downloads allowed, to get the repository's settings too."
)
_PAIRS = (("merges.txt", "vocab.json"), ("vocab.bpe", "encoder.json"))


def host() -> str:
    return host_of(endpoint())


def _file_sets(address: HubAddress) -> list[tuple[str, ...]]:
    """List the sets of files that could make the tokenizer, the best first."""
    names = [address.file] if address.file else MAIN_FILES
    return [next((pair for pair in _PAIRS if name in pair), (name,)) for name in names]


def seems_cached(address: HubAddress) -> bool:
    """Look into the client's cache without importing the client, which would stall a menu."""
    variable = os.environ.get
    home = variable("HF_HOME") or os.path.join(
        variable("XDG_CACHE_HOME", "~/.cache"), "huggingface"
    )
    root = (
        variable("HF_HUB_CACHE") or variable("HUGGINGFACE_HUB_CACHE") or os.path.join(home, "hub")
    )
    folder = Path(
        os.path.expandvars(os.path.expanduser(root)),
        "models--" + address.repository.replace("/", "--"),
    )
    try:
        named = folder / "refs" / address.revision
        commit = named.read_text("ascii") if named.exists() else address.revision
        files = folder / "snapshots" / commit / address.folder
        paths = [files / names[0] for names in _file_sets(address)]
        return any(path.is_file() for path in (*paths, hub_headers.cache_path(address)))
    except (OSError, ValueError):
        return False


def fetch(address: HubAddress, progress: Progress, online: bool) -> tuple[Path, tuple[str, ...]]:
    """Return the main file, with the others beside it, and notices.

    Other programs share the cache and fetch only what they need. So it is trusted only if it
    also knows, of every file that could change the ids, whether the repository has it.
    """
    progress.report(f"Looking for {address}")
    from huggingface_hub import try_to_load_from_cache

    def cached(name: str) -> object:
        """Return a path, a mark for a file known to be absent, or None if that is not known."""
        path = address.path_of(name)
        return try_to_load_from_cache(address.repository, path, revision=address.revision)

    try:
        if (header := hub_headers.cache_path(address)).is_file():
            return header, ()
        beside = () if hub_headers.is_a_model(address) else _BESIDE
        unknown = [name for name in beside if not cached(name)]
        for names in _file_sets(address):
            paths = [cached(name) for name in names]
            if not all(isinstance(path, str) for path in paths):
                unknown += names[:1] if None in paths[:1] or isinstance(paths[0], str) else ()
            elif not unknown or (f"hf:{address}" == GPT2 and not online):
                return Path(str(paths[0])), ()
            elif not is_offline():
                break
            else:
                return Path(str(paths[0])), (_PARTLY_CACHED,) if SETTINGS in unknown else ()
    except ValueError:
        raise BpeVizError(f"hf:{address} is not a repository's name.") from None
    check_allowed(str(address), host(), online)
    return _download(address, progress), ()


def _use_system_trust() -> None:
    """The client makes its connection once, so it is made here, with the system's certificates.

    One that the caller has set up already stays as it is.
    """
    import ssl

    import truststore
    from huggingface_hub import get_session

    if ssl.SSLContext is not truststore.SSLContext:
        truststore.inject_into_ssl()
        try:
            get_session()
        finally:
            truststore.extract_from_ssl()


def _is_absent(error: BaseException) -> bool:
    """Tell whether a file is missing. The Hub says so, but a mirror may answer with a bare 404."""
    from huggingface_hub import errors

    wider = errors.RepositoryNotFoundError, errors.RevisionNotFoundError
    chain = list(causes(error))
    responses = (getattr(cause, "response", None) for cause in chain)
    is_404 = any(response is not None and response.status_code == 404 for response in responses)
    return is_404 and not any(isinstance(cause, wider) for cause in chain)


def _mark_absent(address: HubAddress, main: Path, names: list[str]) -> None:
    """Note missing files in the client's cache.

    The client only does so when the Hub itself answers.
    """
    commit = main.parents[address.path_of(main.name).count("/")]
    for name in names:
        mark = commit.parents[1] / ".no_exist" / commit.name / address.path_of(name)
        with suppress(OSError):  # then the next opening asks again
            mark.parent.mkdir(parents=True, exist_ok=True)
            mark.touch()


def _other_chats(address: HubAddress) -> list[str]:
    from huggingface_hub import HfApi, errors

    folder, api = address.path_of(OTHER_CHATS), HfApi(endpoint())
    try:
        files = list(api.list_repo_tree(address.repository, folder, revision=address.revision))
    except errors.HfHubHTTPError as error:
        if error.response.status_code not in (403, 404, 405, 501):  # a mirror need not list files
            raise
        return []
    names = (file.path.removeprefix(f"{folder}/") for file in files if file.path.startswith(folder))
    return [f"{OTHER_CHATS}/{name}" for name in names if name.endswith(".jinja")]


def _check_reachable(address: HubAddress) -> None:
    """Try one request first, since a download retries for long before it reports a failure."""
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url

    path = address.path_of(_file_sets(address)[0][0])
    url = hf_hub_url(address.repository, path, revision=address.revision, endpoint=endpoint())
    try:
        get_hf_file_metadata(url, endpoint=endpoint())
    except errors.HfHubHTTPError as error:
        if not _is_absent(error):
            raise


def _download(address: HubAddress, progress: Progress) -> Path:
    from huggingface_hub import errors, hf_hub_download

    from bpe_viz.files.progress_bar import tqdm

    class Reporter(tqdm):  # type: ignore[type-arg]
        monitor_interval = 0

        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            self.n += int(n or 0)
            if max(self.n, self.total or 0) > limits.STORED_FILE:
                raise too_large(f"The tokenizer of {address}", limits.STORED_FILE)
            progress.report(f"Downloading {address}", int(self.n), int(self.total or 0))

    absent: list[str] = []

    def download(name: str) -> Path | None:
        progress.check()
        try:
            path = hf_hub_download(
                address.repository,
                address.path_of(name),
                revision=address.revision,
                endpoint=endpoint(),
                tqdm_class=Reporter,
            )
        except (errors.HfHubHTTPError, errors.LocalEntryNotFoundError) as error:
            if not _is_absent(error):
                raise
            absent.append(name)
            return None
        return Path(path)

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # we word the failures
    try:
        _use_system_trust()
        _check_reachable(address)
        if hub_headers.is_a_model(address):
            return hub_headers.download(address, progress)
        for name in _BESIDE:  # first, so that a cancelled download never looks complete
            download(name)
        for name in _other_chats(address) if CHAT not in absent else ():
            download(name)
        for main, *others in _file_sets(address):
            if (path := download(main)) and all(map(download, others)):
                download(main + companion.ENDING)
                _mark_absent(address, path, absent)
                return path
    except (BpeVizError, Cancelled):
        raise
    except Exception as error:  # the client's HTTP library, and so its errors, vary by version
        raise BpeVizError(f"{address} {_problem(error, address)}") from None
    if address.file:
        raise BpeVizError(f"{address} was not found: that file or its partner is missing.")
    raise BpeVizError(
        f"{address} has no tokenizer.json, no vocab.json with merges.txt, and no other tokenizer "
        "file. Check the name. If they are in a subfolder, add /FOLDER to it."
    )


def _problem(error: Exception, address: HubAddress) -> str:
    from huggingface_hub import errors

    chain = list(causes(error))
    responses = (getattr(cause, "response", None) for cause in chain)
    response = next((each for each in responses if each is not None), None)
    status = response.status_code if response is not None else 0
    if any(isinstance(cause, errors.OfflineModeIsEnabled) for cause in chain):
        return "has not been downloaded, and HF_HUB_OFFLINE keeps the Hub's client offline."
    if response is not None and status == 401 and "authorization" in response.request.headers:
        return (
            f"could not be downloaded: {host()} refused your access token. Renew it with "
            "`hf auth login`, or correct HF_TOKEN."
        )
    if isinstance(error, errors.GatedRepoError):
        return f"is gated. Accept its terms on {host()}, then run `hf auth login`."
    if isinstance(error, errors.RevisionNotFoundError):
        return f"was not found: the repository has no branch, tag or commit {address.revision!r}."
    if isinstance(error, errors.RepositoryNotFoundError):
        return f"was not found on {host()}. Check the name; it may also be private."
    if isinstance(error, OSError) and error.strerror and not status:
        return f"could not be stored: {error.strerror.lower()}."
    return f"could not be downloaded: {why_failed(error, endpoint(), host(), status)}"
