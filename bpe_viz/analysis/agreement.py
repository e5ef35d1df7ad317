"""Whether two tokenizers give the same ids, and if not, the shortest text that shows it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Literal, TypeAlias, cast

from bpe_viz.analysis import probes
from bpe_viz.analysis.documents import batches, blocks_of
from bpe_viz.analysis.meanings import stands_for
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import SEPARATOR, Corpus
from bpe_viz.core.text.counting.blocks import cut_safely, word_cuts
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.specials import overlaps
from bpe_viz.core.text.splitting import SPACE_MARK, Splitter
from bpe_viz.core.tokenizer.encoding import BaseTokenizer, ExternalTokenizer
from bpe_viz.core.tokenizer.models.from_scores import contested_texts
from bpe_viz.core.tokenizer.snapshot import Snapshot, as_snapshot

Stage: TypeAlias = Literal["specials", "normalize", "split", "model", "ids", "template"]

# What it means that two tokenizers part at a stage, as a sentence for users.
EXPLANATIONS: dict[Stage | None, str] = {
    "specials": "They do not find the same special tokens in it.",
    "normalize": "Their normalizers change it in different ways.",
    "split": "They split it into different words.",
    "model": "Their models cut the same word into different tokens.",
    "ids": "They cut it into the same tokens, but give those different ids.",
    "template": "Their templates put different tokens around a text.",
    None: "One of them is encode-only, so the stage at which they part is not known.",
}
_BATCH = 50_000  # characters
_PASSAGE = 1 << 16  # bytes of a long document that are tried as one text
_CANDIDATES = 5  # of the texts that differ in one batch, this many are shortened
_MOST_TRIES = 600  # for shortening one text


@dataclass(frozen=True, kw_only=True)
class Example:
    """A text to which two tokenizers give different ids.

    Attributes:
        text: The shortest such text that was found.
        first: Its ids under the first tokenizer.
        second: Its ids under the second.
        stage: Where they part: `specials`, `normalize`, `split`, `model`, `ids` (the same tokens
            with other ids) or `template` (then the ids include the template's). None if one of
            them is encode-only, so that its stages cannot be seen.
    """

    text: str
    first: list[int]
    second: list[int]
    stage: Stage | None


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """What `verify` found. It is true if the two agree.

    Attributes:
        example: A text that gets different ids, or None if there is none among those tried.
        texts: How many texts were tried.
        notes: Sentences about what the ids do not show, such as chat templates that differ.
    """

    example: Example | None
    texts: int
    notes: tuple[str, ...] = ()

    @property
    def agree(self) -> bool:
        """Whether every text that was tried got the same ids from both."""
        return self.example is None

    def __bool__(self) -> bool:
        return self.agree


def agreement(
    first: BaseTokenizer, second: BaseTokenizer, corpora: Sequence[Corpus], progress: Progress
) -> Agreement:
    """Try texts made from both vocabularies, and then the corpora, until some text differs."""
    first, second = _as_handed_out(first), _as_handed_out(second)
    quiet, found, tried = progress.without_progress(), list[str](), 0

    def differs(text: str) -> bool:
        return first.encode_ids(text, progress=quiet) != second.encode_ids(text, progress=quiet)

    def search(texts: Iterable[str]) -> None:
        nonlocal tried
        for batch in batches(texts, _BATCH):
            progress.check()
            tried += len(batch)
            if first.encode_batch(batch, quiet) != second.encode_batch(batch, quiet):
                differing = islice(filter(differs, sorted(batch, key=len)), _CANDIDATES)
                found.extend(_shortened(text, differs) for text in differing)
                return

    for texts in _probes(first, second, progress):
        search(texts)
        if any(len(text) <= 1 for text in found):
            break
    for corpus in corpora:
        if not found:
            search(_passages(corpus, progress))
    if found:
        text = min(found, key=lambda text: (len(text), not text.strip()))
        ids = first.encode_ids(text), second.encode_ids(text)
        stage = _stage(first, second, text, *ids)
        example: Example | None = Example(text=text, first=ids[0], second=ids[1], stage=stage)
    else:
        example = _template_example(first, second)
    return Agreement(example=example, texts=tried, notes=tuple(_notes(first, second, example)))


def _as_handed_out(tokenizer: BaseTokenizer) -> BaseTokenizer:
    snapshot = as_snapshot(tokenizer)
    return snapshot.finished() if snapshot else tokenizer


def _probes(
    first: BaseTokenizer, second: BaseTokenizer, progress: Progress
) -> Iterator[Iterable[str]]:
    """Yield groups of texts, the cheap ones first. A group is made only when its turn comes."""
    progress.report("Trying both vocabularies")
    yield ("a", *probes.AWKWARD)
    names = [probes.special_names(first), probes.special_names(second)]
    yield chain(*names, *map(probes.around_specials, names))
    by_id = dict.fromkeys(chain(probes.token_texts(first), probes.token_texts(second)))
    tokens = sorted(by_id, key=len)
    yield tokens
    snapshots = [snapshot for snapshot in map(as_snapshot, (first, second)) if snapshot]
    yield chain(*map(probes.read_otherwise_by_llama_cpp, snapshots))
    if any(Feature.OVERLAPPING_SPECIALS in snapshot.features for snapshot in snapshots):
        yield chain(*map(overlaps, names))
    if any(Feature.DNA in snapshot.features for snapshot in snapshots):
        yield probes.DNA
    for snapshot in snapshots:
        yield map(probes.typed, map(str.encode, contested_texts(snapshot.model)))
    if len(snapshots) == 2:
        yield probes.contested(*snapshots)
        yield probes.rescored(*(snapshot.model for snapshot in snapshots))
    yield probes.joined(list(by_id))
    if any(
        snapshot.model.alphabet.marker or not snapshot.model.alphabet.is_bytes
        for snapshot in snapshots
    ):
        yield probes.inside_words(tokens)
    if (
        len(snapshots) < 2
        or snapshots[0].vocabulary.normalizer != snapshots[1].vocabulary.normalizer
    ):
        yield probes.characters()
    yield probes.joined(probes.characters())


def _passages(corpus: Corpus, progress: Progress) -> Iterator[str]:
    """Yield a corpus's documents. A long one comes in parts, which end where a word does."""
    yield from (word for word, _ in corpus.table or ())
    blocks = blocks_of(corpus, "Trying the text", progress)
    for block in cut_safely(blocks, word_cuts(Splitter.of("gpt2")), _PASSAGE, progress):
        yield from (part.decode() for part in block.split(SEPARATOR) if part)


def _shortened(text: str, differs: Callable[[str], bool]) -> str:
    """Take ever smaller stretches out of a text, for as long as what is left still differs."""
    stretch, tries = len(text) // 2, 0
    while stretch and tries < _MOST_TRIES:
        start, before = 0, text
        while start < len(text) and tries < _MOST_TRIES:
            rest, tries = text[:start] + text[start + stretch :], tries + 1
            if rest and differs(rest):
                text = rest
            else:
                start += stretch
        if stretch > 1 or text == before:
            stretch = min(stretch, len(text)) // 2
    # Taking out any one character can end a difference that a part of the text still has.
    lengths = range(1, len(text) if len(text) <= 24 else 0)
    parts = (text[at : at + size] for size in lengths for at in range(len(text) - size + 1))
    return next(filter(differs, parts), text)


def _stage(
    first: BaseTokenizer, second: BaseTokenizer, text: str, ours: list[int], theirs: list[int]
) -> Stage | None:
    """Find the first stage whose difference matters to the ids."""
    a, b = as_snapshot(first), as_snapshot(second)
    if a is None or b is None:
        return None
    parts = [list(each.pipeline.parts(text)) for each in (a, b)]
    specials = [
        [(p.special.text, p.source((0, len(p.text)))) for p in own if p.special] for own in parts
    ]
    if specials[0] != specials[1]:
        return "specials"
    if _tokens(a, ours) == _tokens(b, theirs):
        return "ids"
    # Some tokenizers spell a space as ▁, which is no difference in itself.
    normalized = [[p.text.replace(SPACE_MARK, " ") for p in own if not p.special] for own in parts]
    if normalized[0] != normalized[1]:
        return "normalize"
    return "split" if _split_matters(a, b, text) or _split_matters(b, a, text) else "model"


def _tokens(snapshot: Snapshot, ids: list[int]) -> list[bytes | None]:
    return [None if id == snapshot.unknown else stands_for(snapshot, id) for id in ids]


def _split_matters(own: Snapshot, other: Snapshot, text: str) -> bool:
    """Whether a tokenizer would give other ids if it had the other one's split."""
    pipeline = own.pipeline
    texts = [part.text for part in pipeline.parts(text) if not part.special]
    by_split = [
        [
            id
            for each in texts
            for word in pipeline.segmented(splitter.words(each))
            for id in word.ids
        ]
        for splitter in (own.vocabulary.splitter, other.vocabulary.splitter)
    ]
    return by_split[0] != by_split[1]


def _template_example(first: BaseTokenizer, second: BaseTokenizer) -> Example | None:
    def in_template(tokenizer: BaseTokenizer) -> list[int]:
        if snapshot := as_snapshot(tokenizer):
            return snapshot.template.around(snapshot.encode_ids("a"))
        return cast(ExternalTokenizer, tokenizer).encode_in_template("a", True)

    ours, theirs = in_template(first), in_template(second)
    return (
        None if ours == theirs else Example(text="a", first=ours, second=theirs, stage="template")
    )


def _notes(first: BaseTokenizer, second: BaseTokenizer, example: Example | None) -> Iterator[str]:
    a, b = as_snapshot(first), as_snapshot(second)
    if a is None or b is None:
        return
    if example:
        if example.stage == "model" and a.are_tied(example.first, example.second):
            yield "Both ways have the same score, and libraries break such a tie differently."
        return
    ours, theirs = a.template, b.template
    if (ours.chat, ours.other_chats) != (theirs.chat, theirs.other_chats):
        yield "They do not have the same chat template, so a chat may still get different ids."
    for role, token in ours.roles.items():
        if theirs.roles.get(role, token) != token:
            yield f"Their {role} tokens differ: {token} against {theirs.roles[role]}."
