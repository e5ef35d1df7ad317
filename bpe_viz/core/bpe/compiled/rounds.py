"""The incremental trainer's kernels. A round touches only its pair's occurrences.

Invariants:
- The tokens of a word are a linked list of nodes, one node a position.
- Each node belongs to the pair that starts there. A pair's nodes are a second linked list, in
  rising position: all are created in one round, left to right, and later only leave. So its head
  is the pair's earliest occurrence, and its count never rises after that round.
- A new pair holds the new token, so its other token finds it and no hash table is needed.
- Pairs with the top count wait in the `ties` heap, ordered by the tie rule. All others wait in
  `heap` under a count that may be too high, and are put right when they surface.

For example, in `abab` the pair (a, b) has the nodes 0 and 2, and (b, a) has node 1. Merging (a, b)
into X absorbs nodes 1 and 3. At node 0, (b, a) gives way to a new pair (X, a); at node 2, that
gives way to (X, X). The word is now the nodes 0 and 2, and only (X, X) has a count.
"""

from typing import Any

import numpy as np

from bpe_viz.core.arrays import Array
from bpe_viz.core.bpe.record import COUNT, FORCED, LEFT, NEVER, REPLACED, RIGHT, TIED
from bpe_viz.core.jit import helper, kernel, outlined
from bpe_viz.core.legality import Traits

_I4, _I8 = np.int32, np.int64
NONE = -1  # no node, pair or log entry
TOO_RARE = -2  # in place of a winner
NODE = np.dtype(
    [
        ("weight", _I8),  # its word's count
        ("before", _I4),  # its neighbours in the word
        ("after", _I4),
        ("pair", _I4),
        ("earlier", _I4),  # its neighbours among the pair's occurrences
        ("later", _I4),
    ],
    align=True,
)
PAIR = np.dtype(
    [
        ("count", _I8),
        ("left", _I4),
        ("right", _I4),
        ("head", _I4),  # its first and last node
        ("tail", _I4),
        ("log_entry", _I4),  # where the log has its current count
        ("touched_in", _I4),  # the last round that changed it
    ]
)
# `start` and `stop`: its bytes in `texts`. `as_left` and `as_right`: the pair that it forms with
# the newest token. `first_pair`: the first of the pairs that were created with it.
# The rest are its `Traits`, and how often it stands in the corpus.
_LINKS = ("start", "stop", "as_left", "as_right", "first_pair")
TOKEN = np.dtype([*((name, _I4) for name in _LINKS + Traits._fields), ("uses", _I8)], align=True)
HEAP_ITEM = np.dtype([("key", _I8), ("pair", _I8)])
_SIZES = ("pairs_used", "log_used", "heap_used", "ties_used", "touched_used")
_PROGRESS = ("round", "top_count", "tied")
_OPTIONS = ("base", "tie", "merges", "min_count", "most_text", "by_ratio")
_LEGALITY = ("restricted", "most_width", "barred_left", "barred_right", "first_taken")
STATE = np.dtype([(name, _I8) for name in _SIZES + _PROGRESS + _OPTIONS + _LEGALITY])

TIES = ("first", "lowest-id", "smallest", "largest", "shortest")
FIRST, LOWEST_ID, SMALLEST, LARGEST, SHORTEST = range(len(TIES))
BY_KEY = FIRST  # as a heap's order: the smallest key first
PAUSED, DONE, NO_PAIRS, MIN_COUNT, TEXT_LIMIT = range(5)
NOT_LOGGED = -1  # in `ends`
# A round touches at most four pairs for each token: with either half and, twice, with the new one.
TOUCHED_PER_TOKEN, TOUCHED_SPARE = 4, 8
_ROUND_COST = 8  # what a round itself takes from the budget


@helper
def _compare_texts(a: int, b: int, tokens: Array, texts: Array) -> int:
    if a == b:
        return 0
    i, j = tokens[a].start, tokens[b].start
    while i < tokens[a].stop and j < tokens[b].stop:
        if texts[i] != texts[j]:
            return -1 if texts[i] < texts[j] else 1
        i, j = i + 1, j + 1
    return (tokens[a].stop - i) - (tokens[b].stop - j)  # type: ignore[no-any-return]


@helper
def _joined_byte(key: int, at: int, tokens: Array, texts: Array) -> int:
    """-1 past the end."""
    left, right = tokens[key >> 32], tokens[key & 0xFFFFFFFF]
    if left.start + at < left.stop:
        return _I8(texts[left.start + at])  # type: ignore[return-value]
    at += right.start + left.start - left.stop
    return _I8(texts[at]) if at < right.stop else -1  # type: ignore[return-value]


@outlined
def _is_shorter(a: int, b: int, tokens: Array, texts: Array) -> bool:
    sign = tokens[a >> 32].width + tokens[a & 0xFFFFFFFF].width
    sign -= tokens[b >> 32].width + tokens[b & 0xFFFFFFFF].width
    at = byte = 0
    while sign == 0 and byte >= 0:
        byte = _joined_byte(a, at, tokens, texts)
        sign, at = byte - _joined_byte(b, at, tokens, texts), at + 1
    return sign < 0 if sign else a < b


@outlined
def _is_taken(state: Any, pair: Any, tokens: Array, texts: Array) -> bool:
    """The taken texts are the last rows of `tokens`, in sorted order."""
    key, low, high = _I8(pair.left) << 32 | pair.right, state.first_taken, len(tokens)
    while low < high:
        middle = (low + high) >> 1
        start, stop = tokens[middle].start, tokens[middle].stop
        sign = at = byte = 0
        while sign == 0 and byte >= 0:
            byte = _joined_byte(key, at, tokens, texts)
            theirs: Any = _I8(texts[start + at]) if start + at < stop else -1
            sign, at = byte - theirs, at + 1
        if sign == 0:
            return True
        low, high = (low, middle) if sign < 0 else (middle + 1, high)
    return False


@outlined
def _is_legal(state: Any, pair: Any, tokens: Array, texts: Array) -> bool:
    left, right = tokens[pair.left], tokens[pair.right]
    width, marks = left.width + right.width, left.marks + right.marks
    return not (
        min(left.script, right.script) < 0
        or (left.script != right.script and left.script != 0 and right.script != 0)
        or 1 < marks < width
        or (pair.left == state.barred_left and right.first == state.barred_right)
        or width > state.most_width
        or _is_taken(state, pair, tokens, texts)
    )


@helper
def _precedes(a: int, b: int, order: int, tokens: Array, texts: Array) -> bool:
    """Compare two heap keys. When ordered by text, a key is left id << 32 | right id."""
    if order < SMALLEST:  # not by text
        return a < b
    if order == SHORTEST:
        return _is_shorter(a, b, tokens, texts)
    sign = _compare_texts(a >> 32, b >> 32, tokens, texts)
    if sign == 0:
        sign = _compare_texts(a & 0xFFFFFFFF, b & 0xFFFFFFFF, tokens, texts)
    if sign == 0:
        sign = a - b
    return sign < 0 if order == SMALLEST else sign > 0


@helper
def _push(
    heap: Array, at: int, key: int, pair: int, order: int, tokens: Array, texts: Array
) -> int:
    """`at` is the heap's size; returns the new size."""
    size = at + 1
    while at and _precedes(key, heap[(at - 1) >> 1].key, order, tokens, texts):
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at].key, heap[at].pair = key, pair
    return size


@helper
def _pop(heap: Array, size: int, order: int, tokens: Array, texts: Array) -> int:
    """Remove the root; returns the new size."""
    size -= 1
    at, child = 0, 1
    while child < size:
        if child + 1 < size and _precedes(
            heap[child + 1].key, heap[child].key, order, tokens, texts
        ):
            child += 1
        if not _precedes(heap[child].key, heap[size].key, order, tokens, texts):
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = heap[size]
    return size


@helper
def _tie_key(state: Any, pair: Any) -> Any:
    return _I8(pair.head) if state.tie == FIRST else _I8(pair.left) << 32 | pair.right


@helper
def _enqueue(
    state: Any, index: int, pairs: Array, heap: Array, ties: Array, tokens: Array, texts: Array
) -> None:
    pair = pairs[index]
    if (
        pair.count == 0
        or state.by_ratio
        or (state.restricted and not _is_legal(state, pair, tokens, texts))
    ):
        return
    if pair.count == state.top_count:
        key = _tie_key(state, pair)
        state.ties_used = _push(ties, state.ties_used, key, index, state.tie, tokens, texts)
        state.tied += 1
    else:
        state.heap_used = _push(heap, state.heap_used, -pair.count, index, BY_KEY, tokens, texts)


@helper
def _winner(state: Any, pairs: Array, heap: Array, ties: Array, tokens: Array, texts: Array) -> int:
    """The pair that the rules pick, or NONE. Also brings `top_count` and `tied` up to date."""
    while state.ties_used and pairs[ties[0].pair].count != state.top_count:
        index = ties[0].pair
        state.ties_used = _pop(ties, state.ties_used, state.tie, tokens, texts)
        _enqueue(state, index, pairs, heap, ties, tokens, texts)
    while state.heap_used and (state.ties_used == 0 or -heap[0].key == state.top_count):
        state.top_count, index = -heap[0].key, heap[0].pair
        state.heap_used = _pop(heap, state.heap_used, BY_KEY, tokens, texts)
        _enqueue(state, index, pairs, heap, ties, tokens, texts)
    return ties[0].pair if state.ties_used else NONE


@outlined
def _winner_by_ratio(state: Any, pairs: Array, tokens: Array, texts: Array) -> int:
    """A merge changes the score of every pair with either half, so all pairs are looked at.

    Scores that floats cannot tell apart are cross-multiplied. The products may overflow, but
    their difference is small, and so still right.
    """
    best, best_score, best_count, best_parts, state.tied = NONE, 0.0, 0, 1, 0
    for index in range(state.pairs_used):
        pair = pairs[index]
        if pair.count == 0 or not _is_legal(state, pair, tokens, texts):
            continue
        if pair.count < state.min_count:
            best = TOO_RARE if best == NONE else best
            continue
        left, right = tokens[pair.left].uses, tokens[pair.right].uses
        score = pair.count / (float(left) * right)
        if score < best_score * (1 - 1e-14):
            continue
        lead = (
            1
            if score > best_score * (1 + 1e-14)
            else pair.count * best_parts - best_count * left * right
        )
        if lead < 0:
            continue
        state.tied = 1 if lead else state.tied + 1
        if lead or _precedes(
            _tie_key(state, pair), _tie_key(state, pairs[best]), state.tie, tokens, texts
        ):
            best, best_score, best_count, best_parts = index, score, pair.count, left * right
    return best


@helper
def _add_occurrence(nodes: Array, pairs: Array, at: int, index: int) -> None:
    node, pair = nodes[at], pairs[index]
    node.pair, node.earlier, node.later = index, pair.tail, NONE
    if pair.tail < 0:
        pair.head = at
    else:
        nodes[pair.tail].later = at
    pair.tail = at
    pair.count += node.weight


@helper
def _remove_occurrence(
    state: Any, nodes: Array, pairs: Array, tokens: Array, texts: Array, touched: Array, at: int
) -> None:
    node = nodes[at]
    pair = pairs[node.pair]
    if pair.touched_in != state.round:
        pair.touched_in = state.round
        touched[state.touched_used] = node.pair
        state.touched_used += 1
        if pair.count == state.top_count and _is_legal(state, pair, tokens, texts):
            state.tied -= 1
    if node.earlier < 0:
        pair.head = node.later
    else:
        nodes[node.earlier].later = node.later
    if node.later < 0:
        pair.tail = node.earlier
    else:
        nodes[node.later].earlier = node.earlier
    pair.count -= node.weight


@helper
def _new_pair(state: Any, pairs: Array, touched: Array, left: int, right: int) -> int:
    pair = pairs[state.pairs_used]
    pair.left, pair.right, pair.count, pair.touched_in = left, right, 0, state.round
    pair.head = pair.tail = pair.log_entry = NONE
    touched[state.touched_used] = state.pairs_used
    state.touched_used += 1
    state.pairs_used += 1
    return state.pairs_used - 1  # type: ignore[no-any-return]


@helper
def _merge(
    state: Any,
    index: int,
    nodes: Array,
    pairs: Array,
    tokens: Array,
    texts: Array,
    touched: Array,
    joined_at: Array,
) -> tuple[int, int]:
    """Replace a pair everywhere. Returns the replacements with and without word counts."""
    new = state.base + state.round - 1
    first_new_pair = tokens[new].first_pair
    replaced = occurrences = 0
    while pairs[index].head >= 0:
        at = pairs[index].head
        before, absorbed = nodes[at].before, nodes[at].after
        after = nodes[absorbed].after
        _remove_occurrence(state, nodes, pairs, tokens, texts, touched, at)
        if before >= 0:
            left = pairs[nodes[before].pair].left
            _remove_occurrence(state, nodes, pairs, tokens, texts, touched, before)
            if tokens[left].as_left < first_new_pair:
                tokens[left].as_left = _new_pair(state, pairs, touched, left, new)
            _add_occurrence(nodes, pairs, before, tokens[left].as_left)
        if after >= 0:
            right = pairs[nodes[absorbed].pair].right
            _remove_occurrence(state, nodes, pairs, tokens, texts, touched, absorbed)
            if tokens[right].as_right < first_new_pair:
                tokens[right].as_right = _new_pair(state, pairs, touched, new, right)
            _add_occurrence(nodes, pairs, at, tokens[right].as_right)
            nodes[after].before = at
        nodes[at].after = after
        joined_at[absorbed] = state.round
        replaced += nodes[at].weight
        occurrences += 1
    return replaced, occurrences


@helper
def _log_count(state: Any, pair: Any, log: tuple[Array, Array, Array, Array]) -> None:
    keys, counts, firsts, untils = log
    if pair.log_entry >= 0:
        untils[pair.log_entry] = state.round
    if pair.count:
        pair.log_entry = state.log_used
        keys[state.log_used] = _I8(pair.left) << 32 | pair.right
        counts[state.log_used], firsts[state.log_used], untils[state.log_used] = (
            pair.count,
            pair.head,
            NEVER,
        )
        state.log_used += 1


@helper
def _find(state: Any, pairs: Array, tokens: Array, left: int, right: int) -> int:
    """A pair that occurs, or NONE. It was created with the younger of its tokens."""
    younger = max(left, right)
    if min(left, right) >= 0 and younger < state.base + state.round:
        for index in range(tokens[younger].first_pair, state.pairs_used):
            if max(pairs[index].left, pairs[index].right) > max(younger, state.base - 1):
                break
            if pairs[index].left == left and pairs[index].right == right and pairs[index].count:
                return index
    return NONE


@kernel
def link(pair_at: Array, offsets: Array, counts: Array, nodes: Array, pairs: Array) -> None:
    """Step 0. `pair_at[p]` is the pair that starts at position p."""
    for word in range(len(counts)):
        start, last = offsets[word], offsets[word + 1] - 1
        for at in range(start, last + 1):
            nodes[at].weight = counts[word]
            nodes[at].before = at - 1 if at > start else NONE
            nodes[at].after = at + 1 if at < last else NONE
            if at < last:
                _add_occurrence(nodes, pairs, at, pair_at[at])


@kernel
def train(
    state_array: Array,
    nodes: Array,
    pairs: Array,
    tokens: Array,
    texts: Array,
    heap: Array,
    ties: Array,
    touched: Array,
    log: tuple[Array, Array, Array, Array],
    ends: Array,
    rounds: Array,
    forced: Array,
    joined_at: Array,
    budget: int,
) -> int:
    """Make rounds until done, out of room, or `budget` occurrences have been merged."""
    state = state_array[0]
    log_size = len(log[0])
    if ends[0] == NOT_LOGGED:
        for index in range(state.pairs_used):
            _log_count(state, pairs[index], log)
            _enqueue(state, index, pairs, heap, ties, tokens, texts)
        ends[0] = state.log_used

    while state.round < state.merges:
        new = state.base + state.round
        room = TOUCHED_PER_TOKEN * new + TOUCHED_SPARE
        full = state.pairs_used + room > len(pairs) or state.log_used + room > log_size
        if budget <= 0 or full:
            return PAUSED
        if state.by_ratio:
            index = _winner_by_ratio(state, pairs, tokens, texts)
            budget -= state.pairs_used >> 4
        else:
            index = _winner(state, pairs, heap, ties, tokens, texts)
        forced_pair = _find(
            state, pairs, tokens, forced[state.round, LEFT], forced[state.round, RIGHT]
        )
        is_forced = forced_pair >= 0 and _is_legal(state, pairs[forced_pair], tokens, texts)
        if is_forced:
            index = forced_pair
        elif index == NONE:
            return NO_PAIRS
        elif index == TOO_RARE or pairs[index].count < state.min_count:
            return MIN_COUNT

        left, right = tokens[pairs[index].left], tokens[pairs[index].right]
        token, at = tokens[new], tokens[new - 1].stop
        if at + (left.stop - left.start) + (right.stop - right.start) > state.most_text:
            return TEXT_LIMIT
        token.start, token.first_pair = at, state.pairs_used
        token.as_left = token.as_right = NONE
        for start, stop in ((left.start, left.stop), (right.start, right.stop)):
            for source in range(start, stop):
                texts[at] = texts[source]
                at += 1
        token.stop, token.width, token.marks = (
            at,
            left.width + right.width,
            left.marks + right.marks,
        )
        token.script, token.first = left.script if left.script else right.script, left.first

        row = rounds[state.round]
        row[LEFT], row[RIGHT] = pairs[index].left, pairs[index].right
        row[COUNT] = pairs[index].count
        row[TIED], row[FORCED] = state.tied, is_forced
        state.round += 1
        state.touched_used = 0
        row[REPLACED], occurrences = _merge(
            state, index, nodes, pairs, tokens, texts, touched, joined_at
        )
        budget -= occurrences + _ROUND_COST
        token.uses = row[REPLACED]
        left.uses -= token.uses
        right.uses -= token.uses
        for changed in touched[: state.touched_used]:
            _log_count(state, pairs[changed], log)
            if changed >= token.first_pair:
                _enqueue(state, changed, pairs, heap, ties, tokens, texts)
        ends[state.round] = state.log_used
    return DONE
