"""What the user typed, kept when something else takes its place."""

from dataclasses import dataclass

from bpe_viz.reading.document import Document


@dataclass(eq=False)
class Typed:
    text: str
    document: Document | None  # None for the try-it field
    worth_a_question: bool  # before the window closes on it


class TypingHistory:
    def __init__(self) -> None:
        self.corpus: Typed | None = None  # what the fields hold now, if it was typed
        self.try_it: Typed | None = None
        self.replaced: list[Typed] = []  # oldest first

    @property
    def current(self) -> list[Typed]:
        return [typed for typed in (self.corpus, self.try_it) if typed and typed.text.strip()]

    def note_corpus(self, document: Document) -> None:
        self.corpus = Typed(document.held or document.raw, document, worth_a_question=True)

    def note_try_it(self, text: str) -> None:
        self.try_it = Typed(text, None, worth_a_question=False)

    def retire_corpus(self) -> list[Typed]:
        """Call before the corpus is replaced. Gives what was kept."""
        typed, self.corpus = self.corpus, None
        return self._keep(typed)

    def retire_try_it(self) -> list[Typed]:
        typed, self.try_it = self.try_it, None
        return self._keep(typed)

    def _keep(self, typed: Typed | None) -> list[Typed]:
        if typed is None or not typed.text.strip():
            return []
        self.replaced = [*(other for other in self.replaced if other.text != typed.text), typed]
        return [typed]

    def was_saved(self, document: Document, try_it: str | None = None) -> None:
        for typed in (*self.current, *self.replaced):
            if typed.text == (document.held or document.raw if typed.document else try_it):
                typed.worth_a_question = False

    def let_go(self) -> None:
        """The user chose to discard what the fields hold."""
        for typed in self.current:
            typed.worth_a_question = False
