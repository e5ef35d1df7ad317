"""Texts on which an export must give the ids of the tokenizer that it was made from."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import regex

from bpe_viz.core.text.splitting import SPACE_MARK, longest_first
from bpe_viz.core.text.words import spread
from bpe_viz.core.tokenizer.snapshot import Snapshot

Encode = Callable[[str], Sequence[int]]

_TOKENS, _NEWEST_TOKENS, _SPECIALS, _LONGEST_TOKEN = 400, 100, 12, 100
_IN_A_TEXT = 12
# Each of these has told two splits, two normalizers or two kinds of unknown token apart.
_AWKWARD = (
    "The cat's DON'T we'LL stop.\n\nNext, 1234567 + 3.14 = x/y\n",
    " one  two   three\t\ttab\r\nline ",
    "café cafe\u0301 İI ß ΟΔΟΣ ﬁ Ａ ² a\xa0b",
    "中文 한글 か\u3099 ｶﾞ привет 🦊🦊 a🦊",
    "<0x41> ##a #",
    " ",
    "\n",
)


def _token_texts(snapshot: Snapshot) -> list[str]:
    """Pick tokens from all over the vocabulary, and from its end, where new tokens are."""
    ids = list(snapshot.ordinary())
    chosen = dict.fromkeys([*spread(ids, _TOKENS), *ids[-_NEWEST_TOKENS:]])
    texts = (snapshot.model.text_of(id)[:_LONGEST_TOKEN].decode(errors="ignore") for id in chosen)
    return [text.replace(SPACE_MARK, " ") for text in texts]


def _special_texts(snapshot: Snapshot) -> Iterator[str]:
    """Yield texts with special tokens, user-defined pieces, and what is normalized into one."""
    kept = (text for s in snapshot.vocabulary.normalizer.steps for text in getattr(s, "kept", ()))
    texts = list(dict.fromkeys([*(special.text for special in snapshot.specials), *kept]))
    chosen = dict.fromkeys([*texts[:_SPECIALS], *spread(texts, _SPECIALS), *texts[-2:]])
    for text in chosen:
        yield from (text, f"the{text}cat", f"a {text} b", f"{text}{text}s", f" {text}\n{text}  ")
        yield f"{text.upper()} {text.lower()}"
    yield "".join(chosen)


@dataclass(frozen=True, eq=False)
class Proof:
    snapshot: Snapshot
    corpus: Sequence[str] = ()  # some of the text that it was trained on
    excused: tuple[str, ...] = ()  # tokens that the target's library must treat differently

    def _texts(self) -> Iterator[str]:
        yield from _AWKWARD
        yield from _special_texts(self.snapshot)
        for words in (_token_texts(self.snapshot), self.corpus):
            for start in range(0, len(words), _IN_A_TEXT):
                yield from (gap.join(words[start : start + _IN_A_TEXT]) for gap in ("", " "))

    @cached_property
    def expected(self) -> dict[str, list[int]]:
        texts = self._texts()
        return {t: self.snapshot.pipeline.encode_ids(t) for t in texts if not self._is_excused(t)}

    def _is_excused(self, text: str) -> bool:
        spellings = text, self.snapshot.vocabulary.normalizer.normalized(text)
        return bool(self.excused) and any(map(longest_first(self.excused).search, spellings))

    def are_tied(self, ours: Sequence[int], theirs: Sequence[int]) -> bool:
        """Libraries round their sums differently, and so may pick either of two equal paths."""
        model = self.snapshot.model
        if not model.scores:
            return False
        unscored = [Counter(id for id in ids if id not in model.scores) for ids in (ours, theirs)]
        spelled = [b"".join(model.tokens.get(id, b"") for id in ids) for ids in (ours, theirs)]
        first, second = (sum(model.scores.get(id, 0) for id in ids) for ids in (ours, theirs))
        is_close = abs(first - second) <= 1e-6 * (100 + abs(first))
        return unscored[0] == unscored[1] and spelled[0] == spelled[1] and is_close

    def _differs(self, text: str, ours: list[int], encode: Encode) -> bool:
        theirs = list(encode(text))
        return theirs != ours and not self.are_tied(ours, theirs)

    def counterexample(self, encode: Encode) -> str | None:
        """Return a short text that gets other ids, or None if all agree."""
        for text, ids in self.expected.items():
            if self._differs(text, ids, encode):
                words = sorted(regex.findall(r"\s*\S+", text), key=len)[:200]
                ours = self.snapshot.pipeline.encode_ids
                return next((w for w in words if self._differs(w, ours(w), encode)), text)
        return None
