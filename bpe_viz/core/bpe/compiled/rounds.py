"""The incremental trainer's kernels. A round touches only its pair's occurrences.

Invariants:
- There is a node for each position. One where a token starts names the pair that starts there.
  Any other, and that of a word's last token, has the pair NONE.
- A pair's positions are a stretch of `occurrences`, in rising order. All are written in the round
  that creates the pair, so its count never rises after that. A position is not taken out when its
  node comes to name another pair, but is *stale* from then on.
- A new pair holds the new token, so its other token finds it and no hash table is needed.
- Pairs with the top count wait in the `ties` heap, ordered by the tie rule. Others wait in `heap`
  under a count that may be too high, and are put right when they surface. Those under `floor`,
  which are most, wait nowhere until both heaps are empty and the floor is lowered.

For example, in `abab` the pair (a, b) has the positions 0 and 2, and (b, a) has 1. Merging (a, b)
into X absorbs 1 and 3. At position 0, a new pair (X, a) starts; the merge at 2 replaces that with
(X, X). Both list position 0, but it is stale for (X, a), and only (X, X) has a count.
"""

from typing import Any

import numpy as np

from bpe_viz.core.arrays import Array
from bpe_viz.core.bpe.record import COUNT, FORCED, LEFT, NEVER, REPLACED, RIGHT, TIED
from bpe_viz.core.jit import helper, kernel, outlined
from bpe_viz.core.legality import Traits
from bpe_viz.core.prefetch import prefetch

_I4, _I8 = np.int32, np.int64
NONE = -1  # no node, pair or log entry
TOO_RARE = -2  # in place of a winner
NODE = np.dtype(
    [
        ("pair", _I4),
        ("before", _I4),  # where the token before it starts
        ("word", _I4),
    ]
)
PAIR = np.dtype(
    [
        ("count", _I8),
        ("left", _I4),
        ("right", _I4),
        ("start", _I4),  # its stretch of `occurrences`
        ("stop", _I4),
    ]
)
# For each pair, if there is a log: where that has its count, and the last round that changed it.
LOGGED = np.dtype([("entry", _I4), ("touched_in", _I4)])
# An occurrence of a new pair, until the round is over and each pair's number of them is known.
PENDING = np.dtype([("position", _I4), ("pair", _I4)])
# `start` and `stop`: its bytes in `texts`. `as_left` and `as_right`: the pair that it forms with
# the newest token. `first_pair`: the first of the pairs that were created with it.
# `span`: the positions that it covers. Then its `Traits`, and how often it stands in the corpus.
_LINKS = ("start", "stop", "as_left", "as_right", "first_pair", "span")
TOKEN = np.dtype([*((name, _I4) for name in _LINKS + Traits._fields), ("uses", _I8)], align=True)
HEAP_ITEM = np.dtype([("key", _I8), ("pair", _I8)])
_SIZES = ("pairs_used", "occurrences_used", "log_used", "heap_used", "ties_used", "touched_used")
_PROGRESS = ("round", "top_count", "tied", "floor")
_OPTIONS = ("base", "tie", "merges", "min_count", "most_text", "by_ratio", "keeps_steps")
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
_FLOOR_DIVISOR = 3
_BATCH, _AHEAD = 128, 12  # for how many occurrences nodes, and then pairs, are prefetched

# Arrays that travel together: nodes, occurrences, pairs; and the columns of a `CountLog`.
Index = tuple[Array, Array, Array]
Log = tuple[Array, Array, Array, Array]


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
def _earliest(index: Index, number: int) -> Any:
    """The first position of a pair that occurs. Drops the stale ones before it."""
    nodes, occurrences, pairs = index
    pair = pairs[number]
    while nodes[occurrences[pair.start]].pair != number:
        pair.start += 1
    return occurrences[pair.start]


@helper
def _tie_key(state: Any, index: Index, number: int) -> Any:
    _, _, pairs = index
    if state.tie == FIRST:
        return _I8(_earliest(index, number))
    return _I8(pairs[number].left) << 32 | pairs[number].right


@outlined
def _enqueue(
    state: Any, number: int, index: Index, heap: Array, ties: Array, tokens: Array, texts: Array
) -> None:
    _, _, pairs = index
    pair = pairs[number]
    if pair.count < state.floor or (state.restricted and not _is_legal(state, pair, tokens, texts)):
        return
    if pair.count == state.top_count:
        key = _tie_key(state, index, number)
        state.ties_used = _push(ties, state.ties_used, key, number, state.tie, tokens, texts)
        state.tied += 1
    else:
        state.heap_used = _push(heap, state.heap_used, -pair.count, number, BY_KEY, tokens, texts)


@helper
def _winner(state: Any, index: Index, heap: Array, ties: Array, tokens: Array, texts: Array) -> int:
    """The pair that the rules pick, or NONE. Also brings `top_count` and `tied` up to date."""
    _, _, pairs = index
    while state.ties_used and pairs[ties[0].pair].count != state.top_count:
        number = ties[0].pair
        state.ties_used = _pop(ties, state.ties_used, state.tie, tokens, texts)
        _enqueue(state, number, index, heap, ties, tokens, texts)
    while True:
        while state.heap_used and (state.ties_used == 0 or -heap[0].key == state.top_count):
            state.top_count, number = -heap[0].key, heap[0].pair
            state.heap_used = _pop(heap, state.heap_used, BY_KEY, tokens, texts)
            _enqueue(state, number, index, heap, ties, tokens, texts)
        if state.ties_used or state.floor == 1:
            return ties[0].pair if state.ties_used else NONE
        state.floor = max(1, state.floor // _FLOOR_DIVISOR)
        for number in range(state.pairs_used):
            if pairs[number].count >= state.floor:
                _enqueue(state, number, index, heap, ties, tokens, texts)


@outlined
def _winner_by_ratio(state: Any, index: Index, tokens: Array, texts: Array) -> int:
    """A merge changes the score of every pair with either half, so all pairs are looked at.

    Scores that floats cannot tell apart are cross-multiplied. The products may overflow, but
    their difference is small, and so still right.
    """
    best, best_score, best_count, best_parts, state.tied = NONE, 0.0, 0, 1, 0
    _, _, pairs = index
    for number in range(state.pairs_used):
        pair = pairs[number]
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
            _tie_key(state, index, number), _tie_key(state, index, best), state.tie, tokens, texts
        ):
            best, best_score, best_count, best_parts = number, score, pair.count, left * right
    return best


@helper
def _touch(state: Any, number: int, logged: Array, touched: Array) -> None:
    """Note that the log will need this pair's count at the end of the round."""
    if state.keeps_steps and logged[number].touched_in != state.round:
        logged[number].touched_in = state.round
        touched[state.touched_used] = number
        state.touched_used += 1


@helper
def _lower(state: Any, number: int, weight: int, pairs: Array, tokens: Array, texts: Array) -> None:
    pair = pairs[number]
    if pair.count == state.top_count:
        is_old = number < tokens[state.base + state.round - 1].first_pair
        if is_old and _is_legal(state, pair, tokens, texts):
            state.tied -= 1
    pair.count -= weight


@helper
def _new_pair(state: Any, pairs: Array, logged: Array, left: int, right: int) -> Any:
    number = state.pairs_used
    pair = pairs[number]
    pair.left, pair.right, pair.count, pair.start, pair.stop = left, right, 0, 0, 0
    if state.keeps_steps:
        logged[number].entry = logged[number].touched_in = NONE
    state.pairs_used += 1
    return number


@helper
def _add_occurrence(index: Index, at: int, number: int, weight: int, pending: Any) -> None:
    nodes, _, pairs = index
    nodes[at].pair = pending.pair = number
    pending.position = at
    pairs[number].count += weight
    pairs[number].stop += 1


@helper
def _drop_stale(index: Index, number: int, span: int) -> None:
    """Also brings the nodes that the merge will need into the cache, a batch at a time."""
    nodes, occurrences, pairs = index
    pair = pairs[number]
    kept = pair.start
    for first in range(pair.start, pair.stop, _BATCH):
        batch = occurrences[first : min(first + _BATCH, pair.stop)]
        for at in batch:
            prefetch(nodes, at - 1)
            prefetch(nodes, at + span)
        for at in batch:
            occurrences[kept] = at
            kept += nodes[at].pair == number
    pair.stop = kept


@helper
def _prefetch_around(index: Index, weights: Array, at: int, left_span: int) -> None:
    nodes, _, pairs = index
    prefetch(weights, nodes[at].word)
    prefetch(pairs, nodes[at + left_span].pair)
    prefetch(pairs, nodes[max(nodes[at].before, 0)].pair)


@helper
def _merge(
    state: Any,
    winner: int,
    index: Index,
    weights: Array,
    tokens: Array,
    texts: Array,
    pending: Array,
    logged: Array,
    touched: Array,
    joined_at: Array,
) -> tuple[int, int]:
    """Replace a pair everywhere. Returns how often, by the words' counts, and what is pending."""
    nodes, occurrences, pairs = index
    new = state.base + state.round - 1
    first_new_pair = tokens[new].first_pair
    left_span, span = tokens[pairs[winner].left].span, tokens[new].span
    replaced = added = 0
    _touch(state, winner, logged, touched)
    positions = occurrences[pairs[winner].start : pairs[winner].stop]
    for item in range(-_AHEAD, len(positions)):
        if item + _BATCH < len(positions):  # a common pair's nodes have left the cache again
            prefetch(nodes, positions[item + _BATCH])
        if item + _AHEAD < len(positions):
            _prefetch_around(index, weights, positions[item + _AHEAD], left_span)
        if item < 0:
            continue
        at = positions[item]
        node, absorbed = nodes[at], nodes[at + left_span]
        if node.pair != winner:  # it overlapped the last one
            continue
        weight, following = weights[node.word], absorbed.pair
        _lower(state, winner, weight, pairs, tokens, texts)
        node.pair = absorbed.pair = NONE
        if node.before != NONE:
            preceding = nodes[node.before].pair
            left = pairs[preceding].left
            _touch(state, preceding, logged, touched)
            _lower(state, preceding, weight, pairs, tokens, texts)
            if tokens[left].as_left < first_new_pair:
                tokens[left].as_left = _new_pair(state, pairs, logged, left, new)
                _touch(state, tokens[left].as_left, logged, touched)
            _add_occurrence(index, node.before, tokens[left].as_left, weight, pending[added])
            added += 1
        if following != NONE:
            right = pairs[following].right
            _touch(state, following, logged, touched)
            _lower(state, following, weight, pairs, tokens, texts)
            if tokens[right].as_right < first_new_pair:
                tokens[right].as_right = _new_pair(state, pairs, logged, new, right)
                _touch(state, tokens[right].as_right, logged, touched)
            _add_occurrence(index, at, tokens[right].as_right, weight, pending[added])
            added += 1
            nodes[at + span].before = at
        if state.keeps_steps:
            joined_at[at + left_span] = state.round
        replaced += weight
    return replaced, added


@helper
def _make_stretches(state: Any, new_pairs: Array, free: int, free_stop: int) -> None:
    """Until now, `stop` counted a pair's occurrences. The free stretch is used while it lasts."""
    for number in range(len(new_pairs)):
        pair = new_pairs[number]
        if free + pair.stop <= free_stop:
            pair.start = free
            free += pair.stop
        else:
            pair.start = state.occurrences_used
            state.occurrences_used += pair.stop
        pair.stop = pair.start


@helper
def _list_occurrence(index: Index, at: int, number: int) -> None:
    _, occurrences, pairs = index
    occurrences[pairs[number].stop] = at
    pairs[number].stop += 1


@helper
def _log_count(state: Any, number: int, index: Index, logged: Array, log: Log) -> None:
    keys, counts, firsts, untils = log
    _, _, pairs = index
    pair = pairs[number]
    if logged[number].entry != NONE:
        untils[logged[number].entry] = state.round
    if pair.count:
        entry = logged[number].entry = state.log_used
        keys[entry], counts[entry] = _I8(pair.left) << 32 | pair.right, pair.count
        firsts[entry], untils[entry] = _earliest(index, number), NEVER
        state.log_used += 1


@helper
def _find(state: Any, pairs: Array, tokens: Array, left: int, right: int) -> int:
    """A pair that occurs, or NONE. It was created with the younger of its tokens."""
    younger = max(left, right)
    if min(left, right) >= 0 and younger < state.base + state.round:
        for number in range(tokens[younger].first_pair, state.pairs_used):
            pair = pairs[number]
            if max(pair.left, pair.right) > max(younger, state.base - 1):
                break
            if pair.left == left and pair.right == right and pair.count:
                return number
    return NONE


@kernel
def link(state_array: Array, index: Index, offsets: Array, weights: Array) -> None:
    """Step 0. So far each node only names the pair of its symbol and the next one."""
    nodes, _, pairs = index
    for word in range(len(weights)):
        start, last = offsets[word], offsets[word + 1] - 1
        for at in range(start, last + 1):
            node = nodes[at]
            node.word, node.before = word, at - 1 if at > start else NONE
            if at < last:
                pairs[node.pair].count += weights[word]
                pairs[node.pair].stop += 1
            else:
                node.pair = NONE
    _make_stretches(state_array[0], pairs, 0, 0)
    for at in range(len(nodes)):
        if nodes[at].pair != NONE:
            _list_occurrence(index, at, nodes[at].pair)


@kernel
def train(
    state_array: Array,
    index: Index,
    weights: Array,
    tokens: Array,
    texts: Array,
    heap: Array,
    ties: Array,
    pending: Array,
    logged: Array,
    touched: Array,
    log: Log,
    ends: Array,
    rounds: Array,
    forced: Array,
    joined_at: Array,
    budget: int,
) -> int:
    """Make rounds until done, out of room, or `budget` occurrences have been merged."""
    state = state_array[0]
    _, _, pairs = index
    log_size = len(log[0])
    if ends[0] == NOT_LOGGED:
        for number in range(state.pairs_used if state.keeps_steps else 0):
            _log_count(state, number, index, logged, log)
        ends[0] = state.log_used

    while state.round < state.merges:
        new = state.base + state.round
        room = TOUCHED_PER_TOKEN * new + TOUCHED_SPARE
        full = state.pairs_used + room > len(pairs) or state.log_used + room > log_size
        if budget <= 0 or full:
            return PAUSED
        if state.by_ratio:
            winner = _winner_by_ratio(state, index, tokens, texts)
            budget -= state.pairs_used >> 4
        else:
            winner = _winner(state, index, heap, ties, tokens, texts)
        forced_pair = _find(
            state, pairs, tokens, forced[state.round, LEFT], forced[state.round, RIGHT]
        )
        is_forced = forced_pair >= 0 and _is_legal(state, pairs[forced_pair], tokens, texts)
        if is_forced:
            winner = forced_pair
        elif winner == NONE:
            return NO_PAIRS
        elif winner == TOO_RARE or pairs[winner].count < state.min_count:
            return MIN_COUNT

        pair = pairs[winner]
        left, right = tokens[pair.left], tokens[pair.right]
        token, at = tokens[new], tokens[new - 1].stop
        if at + (left.stop - left.start) + (right.stop - right.start) > state.most_text:
            return TEXT_LIMIT
        token.start, token.first_pair = at, state.pairs_used
        token.as_left = token.as_right = NONE
        token.span = left.span + right.span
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
        row[LEFT], row[RIGHT], row[COUNT] = pair.left, pair.right, pair.count
        row[TIED], row[FORCED] = state.tied, is_forced
        state.round += 1
        state.touched_used = 0
        free_stop = pair.stop
        _drop_stale(index, winner, token.span)
        budget -= pair.stop - pair.start + _ROUND_COST
        token.uses, added = _merge(
            state, winner, index, weights, tokens, texts, pending, logged, touched, joined_at
        )
        row[REPLACED] = token.uses
        left.uses -= token.uses
        right.uses -= token.uses

        _make_stretches(state, pairs[token.first_pair : state.pairs_used], pair.start, free_stop)
        for item in range(added):
            _list_occurrence(index, pending[item].position, pending[item].pair)
        for number in range(token.first_pair, state.pairs_used):
            if pairs[number].count >= state.floor and not state.by_ratio:
                _enqueue(state, number, index, heap, ties, tokens, texts)
        for item in range(state.touched_used):
            _log_count(state, touched[item], index, logged, log)
        ends[state.round] = state.log_used
    return DONE
