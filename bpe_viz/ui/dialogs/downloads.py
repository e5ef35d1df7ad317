"""The questions that come before a download."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from bpe_viz.controller.files.importer import Importer, PendingDownload
from bpe_viz.project.importing import hub
from bpe_viz.project.importing.downloads import is_offline
from bpe_viz.project.importing.hub_address import PREFIX
from bpe_viz.ui.dialogs.common import Dialog
from bpe_viz.ui.widgets.appearance import stored_list, stored_settings
from bpe_viz.ui.widgets.controls import button, field
from bpe_viz.ui.widgets.labels import label

_ALLOWED_HOSTS = "download-hosts"


def allowed_hosts() -> list[str]:
    return stored_list(_ALLOWED_HOSTS)


def _allow(host: str) -> None:
    stored_settings().setValue(_ALLOWED_HOSTS, list(dict.fromkeys([*allowed_hosts(), host])))


def consent_dialog(parent: QWidget, name: str, host: str) -> Dialog:
    """Ask before a download. Enter and Space cancel, since this may open during typing."""
    dialog = Dialog(parent, f"Download from {host}?")
    why = label(
        f"The tokenizer of {name} is not on this computer. It is downloaded once, and none of "
        f"your text is sent. After a yes, later downloads from {host} start without a question.",
        wrap=True,
    )
    dialog.lay_out(why, buttons=[button("Download", dialog.accept)], enter_closes=True)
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
    """Ask for a repository. The dialog names the host, so Download is also the consent."""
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
    start = button(verb, dialog.closing(done))
    dialog.lay_out(label(why, wrap=True), name, buttons=[start])
    start.setEnabled(False)
    name.textChanged.connect(lambda text: start.setEnabled(bool(text.strip())))
    name.setFocus()
    return dialog
