"""The public face of a tokenizer: text to ids and back, at any step of a vocabulary."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.encoding import BaseTokenizer, Encoding, ExternalTokenizer, encode_only
from bpe_viz.core.tokenizer.snapshot import Snapshot, as_snapshot
from bpe_viz.formats.chat.conversation import Conversation
from bpe_viz.formats.chat.encoding import encode_chat


class Tokenizer:
    """Special tokens, a normalizer, a split and a model.

    Get one from `Run.tokenizer` or `load`; the constructor is internal. The examples here use:

    >>> tokenizer = train("aaabdaaabac", Settings(merges=3, specials=["<s>"])).tokenizer()
    """

    def __init__(self, inner: BaseTokenizer, corpus: Sequence[str] = ()) -> None:
        self._inner, self._corpus = cast(Snapshot | ExternalTokenizer, inner), corpus

    def __repr__(self) -> str:
        detail = "encode-only" if self._inner.limitation else f"{self.step:,} merges"
        return f"<Tokenizer: {self.vocab_size:,} tokens, {detail}>"

    def _exact(self, otherwise: str) -> Snapshot:
        if isinstance(self._inner, ExternalTokenizer):
            raise BpeVizError(encode_only("This tokenizer", self._inner.limitation, otherwise))
        return self._inner

    @property
    def step(self) -> int:
        """How many merges it applies."""
        return self._exact("it has no steps").step

    @property
    def vocab_size(self) -> int:
        """Base symbols + merged tokens + special tokens."""
        return self._inner.size

    @property
    def merges(self) -> list[tuple[bytes, bytes]]:
        """The two halves of each merge, in the order they apply."""
        snapshot = self._exact("its merges are not known")
        tokens = snapshot.vocabulary.tokens
        return [(tokens[left], tokens[right]) for left, right, _ in snapshot.merges]

    @property
    def specials(self) -> dict[str, int]:
        """The id of each special token, by its text."""
        if isinstance(self._inner, ExternalTokenizer):
            return self._inner.special_ids
        return {special.text: special.id for special in self._inner.specials}

    @property
    def old_ids(self) -> list[int] | None:
        """For a tokenizer from `shrink`, the id that each token had before. Otherwise None."""
        snapshot = as_snapshot(self._inner)
        return list(snapshot.vocabulary.old_ids) or None if snapshot else None

    def at_step(self, step: int) -> "Tokenizer":
        """A smaller tokenizer.

        Args:
            step: How many of the merges it keeps.

        >>> tokenizer.at_step(1).merges
        [(b'a', b'a')]
        """
        return Tokenizer(self._exact("it has no steps").earlier(step), self._corpus)

    def token(self, id: int) -> bytes:
        """A token's bytes, with an end-of-word marker spelled as its text.

        Args:
            id: The token's id.

        >>> tokenizer.token(258)
        b'aaab'
        """
        return self._inner.token(id)

    def encode(
        self,
        text: str,
        *,
        special: bool = True,
        longest_match: bool = False,
        template: bool = False,
    ) -> list[int]:
        """A text's ids.

        Args:
            text: Any text.
            special: If false, the text of a special token is ordinary text.
            longest_match: Take the longest token each time, in place of the model's own rule.
            template: Add the tokens that the model expects around a text, such as `[CLS]`.

        >>> tokenizer.encode("aaab<s>")
        [258, 259]
        """
        return ids_of(self, checked_text(text), special, longest_match, template)

    def encode_with_spans(
        self,
        text: str,
        *,
        special: bool = True,
        longest_match: bool = False,
        template: bool = False,
    ) -> Encoding:
        """The ids, and for each its token and the code points of the text that it touches.

        Args:
            text: Any text.
            special: As in `encode`.
            longest_match: As in `encode`.
            template: As in `encode`. Its tokens have empty spans, at the text's two ends.

        >>> encoding = tokenizer.encode_with_spans("aaabc")
        >>> encoding.tokens, encoding.spans
        ([b'aaab', b'c'], [(0, 4), (4, 5)])
        """
        snapshot = self._exact("it gives ids without spans")
        pipeline = snapshot.longest_match if longest_match else snapshot.pipeline
        found = pipeline.encode(checked_text(text), special)
        if template:
            added, end = snapshot.template, len(text)
            before, after = [(0, 0)] * len(added.before), [(end, end)] * len(added.after)
            found = Encoding(added.around(found.ids), [*before, *found.spans, *after])
        tokens = {id: snapshot.token(id) for id in set(found.ids)}
        vars(found)["tokens"] = [tokens[id] for id in found.ids]
        return found

    def encode_chat(
        self,
        messages: Sequence[Mapping[str, Any]] | Mapping[str, Any],
        *,
        tools: Sequence[Mapping[str, Any]] | None = None,
        add_generation_prompt: bool | None = None,
        chat_template: str | None = None,
        **variables: Any,
    ) -> list[int]:
        """A chat's ids, as transformers' `apply_chat_template` gives them.

        The model's chat template runs in a sandbox, in another process. A doubled BOS, or a special
        token that is typed in a message, is said through `logging`.

        Args:
            messages: Each has a `role` and its `content`. As with `encode --chat`, this may also be
                a mapping with the key `messages` and any of the arguments below.
            tools: A JSON schema for each tool that the model may call.
            add_generation_prompt: End where the assistant's answer begins. This is the default.
            chat_template: The name of one of the model's templates. By default it is `tool_use` if
                there are tools and such a template, and otherwise `default`.
            variables: More variables for the template, such as `enable_thinking=False`.

        >>> from pathlib import Path
        >>> save(tokenizer, "model", "transformers")
        >>> _ = Path("model/chat_template.jinja").write_text("<s>{{ messages[0].content }}")
        >>> load("model").encode_chat([{"role": "user", "content": "aaab"}])
        [259, 258]
        """
        options = {
            "tools": tools,
            "add_generation_prompt": add_generation_prompt,
            "chat_template": chat_template,
        }
        given = dict(messages) if isinstance(messages, Mapping) else {"messages": messages}
        given |= {name: value for name, value in options.items() if value is not None}
        chat = encode_chat(chatting(self), Conversation.of(given | variables), Progress())
        for warning in chat.warnings:
            logging.getLogger("bpe_viz").warning("%s", warning)
        return chat.ids

    def show(self, text: str) -> object:
        """A text's tokens to look at: coloured in a notebook, and between bars in a terminal.

        Args:
            text: Any text.

        >>> tokenizer.show("aaab c")
        aaab|·|c
        """
        from bpe_viz.web.notebook import ShownTokens  # only this needs the page

        return ShownTokens(self._inner, self.encode(text))

    def decode(self, ids: Iterable[int]) -> str:
        """The text of some ids. Bytes that form no whole character become U+FFFD.

        Args:
            ids: Ids of this tokenizer.

        >>> tokenizer.decode([258, 99])
        'aaabc'
        """
        return self._inner.decode(ids, as_text=True).decode("utf-8", "replace")

    def decode_bytes(self, ids: Iterable[int]) -> bytes:
        r"""The bytes of some ids, whether or not they form whole characters.

        Args:
            ids: Ids of this tokenizer.

        >>> tokenizer.decode_bytes([256, 195])
        b'aa\xc3'
        """
        return self._inner.decode(ids)


def checked_text(text: str) -> str:
    if not isinstance(text, str):
        raise BpeVizError(f"Only text can be encoded, not {type(text).__name__}.")
    return text


def ids_of(
    tokenizer: Tokenizer,
    text: str,
    special: bool,
    longest_match: bool,
    template: bool,
    progress: Progress | None = None,
) -> list[int]:
    """Do the work of `Tokenizer.encode`. The command line calls this, to show progress."""
    inner = tokenizer._inner
    if isinstance(inner, ExternalTokenizer) and not longest_match:
        encode = inner.encode_in_template if template else inner.encode_ids
        return encode(text, special)
    snapshot = tokenizer._exact("longest match cannot take the place of its model")
    if longest_match:
        ids = snapshot.longest_match.encode_ids(text, special)
    else:
        ids = snapshot.encode_ids(text, special, progress)
    return snapshot.template.around(ids) if template else ids


def inner_of(tokenizer: Tokenizer) -> BaseTokenizer:
    return tokenizer._inner


def has_spans(tokenizer: Tokenizer) -> bool:
    return isinstance(tokenizer._inner, Snapshot)


def snapshot_of(tokenizer: Tokenizer) -> Snapshot:
    """Return the snapshot behind a public tokenizer, or refuse an encode-only one."""
    return tokenizer._exact("it cannot be saved or converted")


def chatting(tokenizer: Tokenizer) -> Snapshot:
    """Return the snapshot that encodes a chat, or refuse an encode-only tokenizer."""
    return tokenizer._exact("its chat template cannot be applied")


def corpus_of(tokenizer: Tokenizer) -> Sequence[str]:
    """Return some of the words that a tokenizer was trained on, to try an export with."""
    return tokenizer._corpus
