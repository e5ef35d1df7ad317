"""Trainers with one bug each, written as beginners write them."""

import regex

GPT2 = r"""'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"""

BUGS = (
    "skips-last-pair",
    "skips-last-two-pairs",
    "skips-first-pair",
    "every-other-pair",
    "wraps-around",
    "count-assigned",
    "once-per-word",
    "never-reset",
    "never-recounted",
    "first-occurrence",
    "drops-last-token",
    "across-tokens",
    "lowercase",
    "by-line",
    "last-pair",
    "rarest",
    "unweighted",
)


def get_words(text, bug):
    if bug == "lowercase":
        text = text.lower()
    freqs = {}
    for chunk in text.splitlines() if bug == "by-line" else [text]:
        for word in regex.findall(GPT2, chunk):
            freqs[word] = 1 if bug == "unweighted" else freqs.get(word, 0) + 1
    return [([bytes([b]) for b in word.encode()], freq) for word, freq in freqs.items()]


def get_stats(words, counts, bug):
    start = {"skips-first-pair": 1, "wraps-around": -1}.get(bug, 0)
    short = {"skips-last-pair": 2, "skips-last-two-pairs": 3}.get(bug, 1)
    for word, freq in words:
        seen = set()
        for i in range(start, len(word) - short, 2 if bug == "every-other-pair" else 1):
            if not word:
                break
            pair = (word[i], word[i + 1])
            if bug == "once-per-word":
                if pair in seen:
                    continue
                seen.add(pair)
            if bug == "count-assigned":
                counts[pair] = freq
            else:
                counts[pair] = counts.get(pair, 0) + freq


def get_best(counts, bug, tie):
    if bug == "last-pair":
        return list(counts)[-1]
    best, best_count = None, 0
    for pair, count in counts.items():
        if best is None or (count < best_count if bug == "rarest" else count > best_count):
            best, best_count = pair, count
        elif count == best_count:
            best = {"first": best, "last": pair, "largest": max(best, pair)}[tie]
    return best


def merge_word(word, pair, bug):
    if bug == "across-tokens":
        text = "§".join(token.decode("ascii", "surrogateescape") for token in word)
        a, b = (token.decode("ascii", "surrogateescape") for token in pair)
        tokens = text.replace(a + "§" + b, a + b).split("§")
        return [token.encode("ascii", "surrogateescape") for token in tokens]
    if pair[0] not in word and bug != "drops-last-token":
        return word
    new, i = [], 0
    while i < len(word) - 1:
        if (word[i], word[i + 1]) == pair:
            new.append(word[i] + word[i + 1])
            i += 2
            if bug == "first-occurrence":
                break
        else:
            new.append(word[i])
            i += 1
    return new if bug == "drops-last-token" else new + word[i:]


def train(text, rounds, bug=None, tie="largest"):
    words, merges, counts = get_words(text, bug), [], {}
    for round in range(rounds):
        if bug not in ("never-reset", "never-recounted"):
            counts = {}
        if bug != "never-recounted" or round == 0:
            get_stats(words, counts, bug)
        if not counts:
            break
        best = get_best(counts, bug, tie)
        merges.append(best)
        if bug == "never-recounted":
            del counts[best]
        words = [(merge_word(word, best, bug), freq) for word, freq in words]
    return merges
