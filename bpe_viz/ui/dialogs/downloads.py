"""The menu entries that can download, and the question before a host's first download."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget

from bpe_viz.controller.files.importer import Importer, PendingDownload
from bpe_viz.controller.session import Session
from bpe_viz.project.importing import hub
from bpe_viz.project.importing.downloads import is_offline
from bpe_viz.project.importing.hub_address import PREFIX
from bpe_viz.project.importing.opening import WELL_KNOWN
from bpe_viz.ui.dialogs.base import Act, Dialog
from bpe_viz.ui.widgets.appearance import stored_list, stored_settings
from bpe_viz.ui.widgets.controls import field, menu_item
from bpe_viz.ui.widgets.labels import label

_ALLOWED_HOSTS = "download-hosts"


def allowed_hosts() -> list[str]:
    return stored_list(_ALLOWED_HOSTS)


def _allow(host: str) -> None:
    stored_settings().setValue(_ALLOWED_HOSTS, list(dict.fromkeys([*allowed_hosts(), host])))


def marked(importer: Importer, remote: str, title: str) -> str:
    return f"{title} (download)" if importer.would_download(remote) else title


# In both menus, whatever comes and goes is below the entries that can download.


def fill_open_menu(session: Session, from_file: Act, from_hub: Act, menu: QMenu) -> None:
    importer, library = session.importer, session.workspace.library
    for remote, name in WELL_KNOWN.items():
        menu_item(menu, marked(importer, remote, name), partial(importer.use, remote))
    menu_item(menu, "From Hugging Face (download)…", from_hub)
    menu_item(menu, "From a file…", from_file)
    if loaded := [entry for entry in library.entries if entry.tokenizer]:
        menu.addSeparator()
        for entry in (None, *loaded):
            title = entry.name if entry else "Your run"
            menu_item(menu, title, partial(library.activate, entry), entry is library.active)


def fill_compare_menu(session: Session, from_file: Act, from_hub: Act, menu: QMenu) -> None:
    importer, library = session.importer, session.workspace.library
    menu_item(menu, "Pin this run", session.workspace.pin_run)
    for remote, name in WELL_KNOWN.items():
        title = marked(importer, remote, f"Add {name}")
        menu_item(menu, title, partial(importer.use, remote, show=False))
    menu_item(menu, "Add from Hugging Face (download)…", from_hub)
    menu_item(menu, "Add from a file…", from_file)
    menu.addSeparator()
    for entry in (None, *library.entries):
        title, compared = entry.name if entry else "Your run", entry in library.compared
        menu_item(menu, title, partial(library.compare, entry, not compared), compared)
    if library.entries:
        menu.addSeparator()
        for entry in library.entries:
            menu_item(menu, f"Remove {entry.name}", partial(library.remove, entry))


def consent_dialog(parent: QWidget, name: str, host: str) -> Dialog:
    """Accepted means yes. Enter and Space cancel: it may open under a hand on the keys."""
    dialog = Dialog(parent, f"Download from {host}?")
    why = label(
        f"The tokenizer of {name} is not on this computer. It is downloaded once, and none of "
        f"your text is sent. After a yes, later downloads from {host} start without a question.",
        wrap=True,
    )
    dialog.lay_out(why, buttons={"Cancel": dialog.reject, "Download": dialog.accept})
    return dialog


class DownloadConsent(QObject):
    """Asks about one host at a time. The answer holds for all that waits for that host."""

    def __init__(self, window: QWidget, importer: Importer) -> None:
        super().__init__(window)
        self._window = window
        self._waiting: list[PendingDownload] = []
        importer.needs_consent.connect(self._request)

    def _request(self, download: PendingDownload) -> None:
        if download.host in allowed_hosts():
            download.start()
            return
        self._waiting.append(download)
        if len(self._waiting) == 1:
            self._ask()

    def _ask(self) -> None:
        first = self._waiting[0]
        dialog = consent_dialog(self._window, first.name, first.host)
        dialog.accepted.connect(partial(self._answered, first.host, agreed=True))
        dialog.rejected.connect(partial(self._answered, first.host, agreed=False))
        dialog.open()

    def _answered(self, host: str, *, agreed: bool) -> None:
        answered = [download for download in self._waiting if download.host == host]
        self._waiting = [download for download in self._waiting if download.host != host]
        if agreed:
            _allow(host)
            for download in answered:
                download.start()
        if self._waiting:
            self._ask()


def hub_dialog(parent: QWidget, fetch: Callable[[str], object]) -> Dialog:
    """It names the host, so its Download is a yes to that host."""
    dialog, host, offline = Dialog(parent, "Open from Hugging Face"), hub.host(), is_offline()
    name = field("Repository", "OWNER/NAME, or the address of its page")

    def done() -> None:
        if not offline:
            _allow(host)
        fetch(PREFIX + name.text().strip().removeprefix(PREFIX))

    verb = "Download"
    why = f"Only the repository's tokenizer is downloaded, from {host}. It is kept for next time."
    if offline:
        verb, why = "Open", "BPE_VIZ_OFFLINE forbids downloads. One made earlier can be opened."
    dialog.lay_out(label(why, wrap=True), name, buttons={verb: dialog.closing(done)})
    dialog.buttons[verb].setEnabled(False)
    name.textChanged.connect(lambda text: dialog.buttons[verb].setEnabled(bool(text.strip())))
    name.setFocus()
    return dialog
