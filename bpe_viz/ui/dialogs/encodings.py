"""A list of encodings, beside some of a file's text as the chosen one reads it."""

import codecs

from PySide6.QtWidgets import QFrame, QListWidget

from bpe_viz.core.text.spelling import printable
from bpe_viz.files.decoding import encoding_name, known_encoding, text_with_lf
from bpe_viz.ui.dialogs.common import code_box
from bpe_viz.ui.widgets.labels import named
from bpe_viz.ui.widgets.layouts import row

_LINES = 14
# Encodings are listed by their script, since few people know their file's encoding by name.
_SCRIPTS = {
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "euc_jp": "Japanese",
    "iso2022_jp": "Japanese",
    "iso2022_kr": "Korean",
    "iso8859-1": "Western",
    "iso8859-15": "Western",
    "mac-roman": "Western",
    "cp850": "Western",
    "iso8859-2": "Central European",
    "iso8859-5": "Cyrillic",
    "koi8-r": "Russian",
    "koi8-u": "Ukrainian",
    "cp866": "Cyrillic",
    "iso8859-7": "Greek",
    "utf-16-le": "Unicode",
    "utf-16-be": "Unicode",
}


class EncodingChooser(QFrame):
    """Its `encoding` is None for strict UTF-8, in which damaged bytes are an error."""

    def __init__(self, excerpt: bytes, chosen: str | None, offers_strict_utf8: bool) -> None:
        super().__init__()
        self.setObjectName("bare")
        self._excerpt = excerpt
        titles: dict[str | None, str] = {None: "UTF-8"} if offers_strict_utf8 else {}
        titles["utf-8"] = "UTF-8, with \ufffd for damaged bytes"
        titles |= {name: f"{script} ({encoding_name(name)})" for name, script in _SCRIPTS.items()}
        chosen = chosen and known_encoding(chosen)
        titles.setdefault(chosen, encoding_name(chosen or "utf-8"))
        self._encodings = list(titles)
        self.names = named(QListWidget(), "Encoding")
        self.names.addItems(list(titles.values()))
        self.preview = code_box("The text in that encoding", lines=_LINES)
        self.names.setFixedHeight(self.preview.maximumHeight())
        self.setLayout(row((self.names, 2), (self.preview, 3), spacing=10))
        self.names.currentRowChanged.connect(self._show_preview)
        self.names.setCurrentRow(self._encodings.index(chosen))

    @property
    def encoding(self) -> str | None:
        return self._encodings[self.names.currentRow()]

    def _show_preview(self) -> None:
        # An incremental decoder holds back a character that the excerpt cuts in two.
        decoder = codecs.getincrementaldecoder(self.encoding or "utf-8")("replace")
        try:
            text = decoder.decode(self._excerpt)
        except UnicodeError:  # a few codecs cannot replace what they do not understand
            text = "The file cannot be read in this encoding."
        lines = text_with_lf(text).replace("\t", "    ").split("\n")
        self.preview.show_text("\n".join(map(printable, lines)))
