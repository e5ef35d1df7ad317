"""A run's settings, as changes to the plain code. A setting that has no such change is refused."""

from collections import defaultdict
from collections.abc import Iterator

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.splitting import longest_first
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.settings import SETTINGS, Settings
from bpe_viz.core.tokenizer.stages import splitter_of
from bpe_viz.core.training.pruning.history import PruneHistory
from bpe_viz.teaching.script.source import Source

# The settings that a script can follow, or that change no merge. Any other must be at its default.
_FOLLOWED = {
    *("algorithm", "alphabet", "split", "pattern", "split_digits", "specials", "normalize"),
    *("end_of_word", "attach_marker", "tie", "byte_order", "score", "min_count"),
    *("merges", "vocab_size", "bos", "eos", "pad", "pad_to", "add_bos", "chat_template"),
}
_BERT = [
    r'text = regex.sub(r"[^\P{Cc}\t\n\r]|[\p{Cf}\p{Co}\ufffd]", "", text)',
    r'text = regex.sub(r"\s", " ", text)',
    r'text = regex.sub(r"\p{Han}", r" \g<0> ", text)',
]
_LOWERCASE = ['text = text.replace("Σ", "σ").lower()']
_NO_ACCENTS = r'text = regex.sub(r"\p{Mn}", "", unicodedata.normalize("NFD", text))'
_NORMALIZING = {
    "nfc": ['text = unicodedata.normalize("NFC", text)'],
    "nfkc": ['text = unicodedata.normalize("NFKC", text)'],
    "lowercase": _LOWERCASE,
    "nmt-nfkc": [r'text = regex.sub(r"\s", " ", unicodedata.normalize("NFKC", text))'],
    "bert": _BERT,
    "bert-uncased": [*_BERT, _NO_ACCENTS, *_LOWERCASE],
}
_WITH_GAPS = '''
def matches_and_gaps(text: str) -> list[str]:
    """The pattern's matches are words, and so is any text between them."""
    cuts = [at for match in regex.finditer(PATTERN, text) if match[0] for at in match.span()]
    return [text[a:b] for a, b in zip([0, *cuts], [*cuts, len(text)]) if a < b]
'''
_PICK = '''
def pick(counts: Counter[Pair]{more}) -> Pair:
    """Choose the most frequent pair. In a tie, {winner} wins."""
    {choosing}
'''
_GPT2_VOCABULARY = '''
def vocabulary(merges: list[Pair]) -> list[bytes]:
    """List every token: the 256 bytes in GPT-2's order, then one for each merge."""
    order = [*range(33, 127), *range(161, 173), *range(174, 256)]
    order += [byte for byte in range(256) if byte not in order]
    return [bytes([byte]) for byte in order] + [left + right for left, right in merges]
'''
_IS_ALLOWED = '''
def is_allowed(token: str) -> bool:
    """A token keeps to one script, and has the mark ▁ only once, unless it has nothing else."""
    scripts = [script for script in SCRIPTS if not set(token).isdisjoint(script)]
    return len(scripts) < 2 and not 1 < token.count("▁") < len(token)
'''


def refusal(settings: Settings, names: list[str], why: str = "") -> BpeVizError:
    """Name each setting by its row in the window and by its flag."""

    def named(name: str) -> str:
        declared, value = SETTINGS[name], getattr(settings, name)
        flag = declared.flag.name or f"--{name.replace('_', '-')}"
        if name in ("split", "tie", "normalize"):
            flag += f" {value if isinstance(value, str) else ', '.join(value)}"
        return f"“{declared.row.title}” ({flag})" if declared.row else flag

    these = "this setting" if len(names) == 1 else "these settings"
    return BpeVizError(
        f"A script cannot be saved, because the plain code lacks {these}{why}: "
        f"{', '.join(map(named, names))}."
    )


def lacking(settings: Settings) -> Iterator[str]:
    """Name the settings that no script can follow, whatever the corpus."""
    usual, algorithm = Settings(), settings.algorithm
    followed = _FOLLOWED | ({"max_token_length"} if algorithm == "unigram" else set())
    for name in SETTINGS:
        if name not in followed and getattr(settings, name) != getattr(usual, name):
            yield name
    if algorithm == "unigram":
        yield from ["split_digits"] * settings.split_digits
        return
    if settings.split == "sentencepiece":
        yield "split"
    ties = ["first", *["smallest", "largest"] * (algorithm == "bpe")]
    if settings.tie not in (*ties, *["lowest-id"] * (settings.alphabet == "bytes")):
        yield "tie"


def approximated(settings: Settings) -> list[str]:
    """Name the settings whose plain form is right for most texts only, and so must be tried."""
    names = ["normalize"] * (not {"nfc", "nfkc", "lowercase"}.issuperset(settings.normalize))
    return names + ["split"] * (settings.split == "sentencepiece")


def write_split(source: Source, settings: Settings) -> None:
    """Write a `split` that takes out special tokens, normalizes and cuts, as the settings say."""
    rule, by_lines = splitter_of(settings).rules[0], settings.split == "sentencepiece"
    steps = [step for name in settings.normalize for step in _NORMALIZING[name]]
    source.imports.discard("import re")
    source.imports.add("import regex")
    if any("unicodedata" in step for step in steps):
        source.imports.add("import unicodedata")
    source.constant("PATTERN", rule.pattern)
    if by_lines:
        if "nmt-nfkc" in settings.normalize[-1:]:
            steps.append('text = regex.sub(" +", " ", text).strip(" ")')
        steps.append('text = text and "▁" + text.replace(" ", "▁")')
    words = "regex.findall(PATTERN, text)"
    if settings.pattern or settings.split == "superwords":
        words = "matches_and_gaps(text)"
        source.define(_WITH_GAPS)
    if settings.split_digits:
        words = rf'[part for word in {words} for part in regex.findall(r"\p{{N}}|\P{{N}}+", word)]'
    parts = r'document.split("\n")' if by_lines else ""
    if settings.specials and not by_lines:
        source.constant("SPECIAL", longest_first(tuple(settings.specials)).pattern, "never counted")
        parts = "regex.split(SPECIAL, document)"
    body = [*steps, f"return {words}"]
    if parts:
        loop = (f"    {step}" for step in (*steps, f"words += {words}"))
        body = ["words = []", f"for text in {parts}:", *loop, "return words"]
    head = f"def split({'document' if parts else 'text'}: str) -> list[str]:"
    summary = (
        '"""Cut a text into words, so that no token will reach from one word into the next."""'
    )
    source.define("\n    ".join([head, summary, *body]))


def write_bpe(source: Source, settings: Settings, words: Words) -> None:
    if settings.alphabet == "chars":
        _write_spelling(source, settings, words)
    elif settings.byte_order == "gpt2":
        source.define(_GPT2_VOCABULARY)
    if settings.tie == "lowest-id":
        choosing = (
            "ids = {token: id for id, token in enumerate(vocabulary(merges))}\n"
            "    return min(counts, key=lambda p: (-counts[p], ids[p[0]], ids[p[1]]))"
        )
        winner = "the pair with the lowest ids"
        source.define(_PICK.format(more=", merges: list[Pair]", winner=winner, choosing=choosing))
        source.change("train", "pick(counts)", "pick(counts, merges)")
    elif settings.tie != "first":
        best, sign = ("max", "") if settings.tie == "largest" else ("min", "-")
        choosing = f"return {best}(counts, key=lambda p: ({sign}counts[p], p))"
        winner = f"the {settings.tie} pair of bytes"
        source.define(_PICK.format(more="", winner=winner, choosing=choosing))


def _write_spelling(source: Source, settings: Settings, words: Words) -> None:
    summary, symbols = "", "word"
    if marker := settings.end_of_word:
        # The plain code knows a token by its text alone, and would confuse the two.
        if any(marker.encode() in words[at] for at in range(len(words))):
            raise refusal(settings, ["end_of_word"], " where the corpus holds the marker's text")
        source.constant("MARKER", marker, "ends each word")
        summary = ", with the marker at its end"
        symbols = "[*word[:-1], word[-1] + MARKER]" if settings.attach_marker else "[*word, MARKER]"
    source.define(
        "def spell(word: str) -> Word:\n"
        f'    """Start a word off as one token for each of its characters{summary}."""\n'
        f"    return tuple(symbol.encode() for symbol in {symbols})"
    )
    for name in ("vocabulary", "encode", "decode"):  # they number the 256 bytes
        del source.functions[name]


def write_wordpiece(source: Source, settings: Settings, words: Words) -> None:
    counting, kept = "counts = count_pairs(words)", []
    if settings.min_count > 1:
        source.constant("MIN_COUNT", settings.min_count, "a rarer pair is never merged")
        kept.append("n >= MIN_COUNT")
    if b"##" in words.data:  # joined, `#` and `###` would read like a token inside a word
        kept.append('not (p[0] == "#" and p[1].startswith("###"))')
    if kept:
        legal = f"counts = {{p: n for p, n in counts.items() if {' and '.join(kept)}}}"
        source.change("train", counting, f"{counting}\n        {legal}")
    if settings.score == "count":
        source.change("train", "score_pairs(words, counts)", "counts")
        del source.functions["score_pairs"]


def write_unigram(source: Source, history: PruneHistory) -> None:
    scripts = defaultdict[int, str](str)
    for character, traits in sorted(history.task.traits.items()):
        scripts[traits.script] += character
    scripts.pop(0, "")  # these go with any script
    source.constant("SCRIPTS", list(scripts.values()), "this corpus's characters, by script")
    source.define(_IS_ALLOWED)
    source.change("seed", "counts[t] > 1]", "counts[t] > 1 and is_allowed(t)]")
    source.types = source.types.replace("LONGEST = 16", f"LONGEST = {history.task.longest}")
    if history.settings.merges is None and history.settings.vocab_size is None:
        seeds = len(history.pieces) - len(history.task.traits)
        source.constant("SEEDS", seeds, "the substrings to start with, beside the characters")
        source.change("train", "4 * size", "SEEDS")
