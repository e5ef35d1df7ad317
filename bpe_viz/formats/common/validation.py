"""The checks that every imported vocabulary passes before anything relies on it."""

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.core.text.spelling import from_gpt2, is_partial
from bpe_viz.core.tokenizer.models.model import Alphabet, Model, check_size
from bpe_viz.core.tokenizer.vocabulary import Vocabulary


def validated(vocabulary: Vocabulary) -> Vocabulary:
    tokens, specials = vocabulary.tokens, vocabulary.specials
    size = len(tokens) + sum(special.id not in tokens for special in specials)
    check_size(size, sum(map(len, tokens.values())))
    if len(vocabulary.merges) > 2 * limits.TOKENS:
        raise BpeVizError(f"There are more than {2 * limits.TOKENS:,} merges, the limit.")
    spelled = from_gpt2 if vocabulary.model.alphabet.is_bytes else strict_utf8
    # A special token may be one of the model's own.
    apart = [s for s in specials if s.id not in tokens or tokens[s.id] != spelled(s.text)]
    ids = [*tokens, *(special.id for special in apart)]
    if not ids:
        raise BpeVizError("It holds no tokens.")
    if min(ids) < 0 or max(ids) > limits.HIGHEST_ID:
        raise BpeVizError(f"Ids must be from 0 to {limits.HIGHEST_ID:,}.")
    if len(set(ids)) < len(ids) or len({special.id for special in specials}) < len(specials):
        raise BpeVizError("A special token shares its id with another token.")
    if not all(strict_utf8(special.text) for special in specials):
        raise BpeVizError("A special token is empty.")
    if list(tokens.values()).count(b"") > 1:  # Whisper has one
        raise BpeVizError("Several tokens are empty.")
    if not {*vocabulary.template.around([]), *vocabulary.model.fallback}.issubset(ids):
        raise BpeVizError("Its template or its fallback bytes name an id that no token has.")
    if len({special.text for special in specials}) < len(specials):
        raise BpeVizError("A special token is listed twice.")
    _check_alphabet(vocabulary.model)
    _check_merges(vocabulary.model)
    if vocabulary.specials_follow:
        made = [merge[2] for merge in vocabulary.merges]
        expected = [*vocabulary.model.unmerged, *made, *(special.id for special in specials)]
        if expected != list(range(len(ids))):
            raise BpeVizError("The ids do not run: base symbols, merges, special tokens.")
    vocabulary.model.prepare()
    return vocabulary


def _check_alphabet(model: Model) -> None:
    marker = strict_utf8(model.alphabet.marker or "")
    if model.alphabet.unit not in ("bytes", "chars"):
        raise BpeVizError(f"The alphabet {model.alphabet.unit!r} is unknown.")
    if model.alphabet.unit == "chars" and is_partial(b" ".join(model.tokens.values())):
        raise BpeVizError("A token of a character vocabulary is not valid UTF-8.")
    if model.alphabet.is_bytes and not (model.merges_apply or model.spells_everything):
        raise BpeVizError("It takes the longest match of bytes, but some bytes have no token.")
    if model.shared_scores and model.alphabet != Alphabet("chars"):
        raise BpeVizError("Merges can share a score only in a vocabulary of characters.")
    if (model.word_ends or model.alphabet.attached) and not marker:
        raise BpeVizError("Tokens end in a marker, but no marker is given.")
    if marker and model.alphabet.is_bytes and not model.alphabet.attached:
        raise BpeVizError("An end-of-word marker of its own needs the chars alphabet.")
    if model.fallback and (len(model.fallback) != 256 or marker or model.alphabet.is_bytes):
        raise BpeVizError("Byte fallback needs all 256 bytes, characters, and no marker.")
    for id in model.word_ends:
        if not model.tokens[id].endswith(marker):
            raise BpeVizError(f"Token {id} should end in the marker, but does not.")
    if marker and model.alphabet.attached != (model.symbol_ids.marker is None):
        raise BpeVizError("The marker must be either attached or a token of its own.")


def _check_merges(model: Model) -> None:
    tokens, ends = model.tokens, model.word_ends
    rests = {id: model.without_prefix(id) for id in tokens} if model.prefix else tokens
    for number, (left, right, made) in enumerate(model.merges, 1):
        try:
            is_right = tokens[left] + rests[right] == tokens[made]
        except KeyError:
            raise BpeVizError(
                f"Merge {number:,} names a token that is not in the vocabulary."
            ) from None
        if not is_right or (ends and (right in ends) != (made in ends)):
            raise BpeVizError(f"Merge {number:,} does not make the token that it names.")
    if len(model.ranks) < len(model.merges):
        first = next(at for at, merge in enumerate(model.merges) if model.ranks[merge[:2]] != at)
        raise BpeVizError(f"Merge {first + 1:,} is listed again later.")
