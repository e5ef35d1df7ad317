"""Applying learned merges to words: always the lowest rank first, and of equals the leftmost.

A tournament finds that merge. Each symbol of the word has a leaf, which holds
`rank << 32 | position` if a pair with a rank starts there, and NO_MERGE otherwise.

Invariant: entry `i` of the tree is the smaller of the entries `2i` and `2i + 1`, so entry 1 is the
merge to make next. A merge changes three leaves, so a word of n symbols takes n log n steps.

For example, with the merges b+c and a+b, the leaves of `abc` are (rank 1, 0), (rank 0, 1) and
NO_MERGE. The second wins and joins `bc`. The pair a+bc has no rank, which leaves `a bc`.

Merges can be tied, as SentencePiece's are when their tokens share a score. Their leaves then all
hold the lowest of their ranks, so that the leftmost wins.
"""

cdef extern from *:
    const int64_t NO_MERGE "INT64_MAX"

cdef enum:
    SHORT_WORD = 64  # symbols

cdef struct Symbol:
    int32_t id  # of the token that starts here, or NONE once it has been joined to the one before
    int32_t before  # where the neighbouring tokens start
    int32_t after
    int32_t joined_at  # the first step at which it is joined to the one before, or 0

cdef Symbol a_symbol
cdef object SYMBOL = dtype_of(<Symbol[:1]> &a_symbol)


@cython.final
cdef class MergeTable:
    """A list of merges, which any number of threads may use at once."""

    cdef KeyMap ranks
    cdef int32_t[::1] made  # by rank
    cdef int32_t[::1] priorities  # by rank, or empty if no merges are tied

    def __cinit__(self, merges, report, priorities=()):
        """Each merge is (left id, right id, the id that they make).

        Its priority is the lowest rank that it is tied with.
        """
        require(len(priorities) in (0, len(merges)), "each merge needs a priority")
        self.ranks, self.made = KeyMap(len(merges)), np.empty(len(merges), np.int32)
        self.priorities = np.array(priorities, np.int32)
        cdef Checkpoint checkpoint = Checkpoint(report)
        cdef int32_t left, right, made, rank
        for rank in range(self.made.shape[0]):
            left, right, made = merges[rank]
            require(min(left, right, made) >= 0, "a merge has a negative id")
            self.ranks.put(pair_key(left, right), rank)
            self.made[rank] = made
            checkpoint.spend(4)

    def merge_word(self, symbols, int64_t step):
        """Return a word's tokens under the first `step` merges, and where each starts."""
        cdef int64_t size = len(symbols), at
        cdef Tournament word = Tournament(self, size, step, Checkpoint(None))
        for at in range(size):
            word.symbols[at].id = symbols[at]
        with nogil:
            word.merge(size)
        ids, starts, at = [], [], 0
        while at < size:
            ids.append(word.symbols[at].id)
            starts.append(at)
            at = word.symbols[at].after
        return ids, starts

    def merge_words(self, const int32_t[::1] ids, const int64_t[::1] offsets, int64_t step, report):
        """Return all words' tokens end to end, and where each word's begin."""
        cdef int64_t longest = checked_offsets(offsets, ids.shape[0])
        cdef int64_t words = offsets.shape[0] - 1, size = 0, number, length, at
        cdef Tournament word = Tournament(self, longest, step, Checkpoint(report, words))
        all_tokens, all_bounds = np.empty(ids.shape[0], np.int32), np.zeros(words + 1, np.int64)
        cdef int32_t[::1] tokens = all_tokens
        cdef int64_t[::1] bounds = all_bounds
        with nogil:
            for number in range(words):
                length, at = word.merge_one_of(ids, offsets, number), 0
                while at < length:
                    tokens[size], size = word.symbols[at].id, size + 1
                    at = word.symbols[at].after
                    word.checkpoint.spend(1)
                bounds[number + 1] = size
        return all_tokens[:size], all_bounds

    def savings(
        self,
        const int32_t[::1] ids,
        const int64_t[::1] offsets,
        const int64_t[::1] counts,
        int64_t step,
        report,
    ):
        """Return how many tokens each step up to `step` saves, in words with these counts."""
        cdef int64_t longest = checked_offsets(offsets, ids.shape[0])
        cdef int64_t words = offsets.shape[0] - 1, number, at
        require(counts.shape[0] == words and step >= 0, "each word needs a count")
        cdef Tournament word = Tournament(self, longest, step, Checkpoint(report, words))
        result = np.zeros(step + 1, np.int64)
        cdef int64_t[::1] saved = result
        with nogil:
            for number in range(words):
                for at in range(word.merge_one_of(ids, offsets, number)):
                    saved[word.symbols[at].joined_at] += counts[number]
                    word.checkpoint.spend(1)
            saved[0] = 0
        return result


def recover_merges(const uint8_t[::1] text, const int64_t[::1] offsets, report):
    """Return the merge that makes each of these tokens, which are listed by rank.

    In the merges, a byte's id is its value, and a token's is 256 plus its rank. A token whose bytes
    do not merge into exactly two parts gets (-1, -1, -1).
    """
    cdef int64_t longest = checked_offsets(offsets, text.shape[0])
    cdef int64_t tokens = offsets.shape[0] - 1, done, rank, size, at
    cdef MergeTable table = MergeTable((), None)
    table.ranks, table.made = KeyMap(tokens), np.arange(256, 256 + tokens, dtype=np.int32)
    cdef Tournament word = Tournament(table, longest, tokens, Checkpoint(report, tokens))
    # The shortest go first, since a token's parts are shorter than it, but can have higher ranks.
    cdef int64_t[::1] order = np.argsort(np.diff(offsets), kind="stable").astype(np.int64)
    result = np.full((tokens, 3), NONE, np.int32)
    cdef int32_t[:, ::1] merges = result
    with nogil:
        for done in range(tokens):
            rank, word.checkpoint.done = order[done], done
            size = offsets[rank + 1] - offsets[rank]
            for at in range(size):
                word.symbols[at].id = text[offsets[rank] + at]
            word.merge(size)
            at = word.symbols[0].after if size else 0
            if at < size and word.symbols[at].after == size:
                merges[rank, 0], merges[rank, 1] = word.symbols[0].id, word.symbols[at].id
                merges[rank, 2] = table.made[rank]
                table.ranks.put(pair_key(merges[rank, 0], merges[rank, 1]), rank)
    return result


@cython.final
@cython.internal
cdef class Tournament:
    """The room in which one thread merges one word after another."""

    cdef KeyMap ranks
    cdef int32_t[::1] made, priorities
    cdef int64_t step
    cdef Checkpoint checkpoint
    cdef Symbol[::1] symbols
    cdef int64_t[::1] tree
    cdef int64_t size  # of the word
    cdef int64_t leaves  # its leaves are the entries from here on

    def __cinit__(self, MergeTable table, int64_t longest, int64_t step, Checkpoint checkpoint):
        require(longest < INT32_MAX, "a word is too long")
        self.ranks, self.made, self.step = table.ranks, table.made, step
        self.symbols = np.empty(longest, SYMBOL)
        self.tree = np.empty(2 * max(longest, SHORT_WORD), np.int64)
        self.priorities, self.checkpoint = table.priorities, checkpoint

    cdef inline int64_t merge_one_of(
        self, const int32_t[::1] ids, const int64_t[::1] offsets, int64_t word
    ) except -1 nogil:
        """Merge this word, and return its number of symbols."""
        cdef int64_t start = offsets[word], size = offsets[word + 1] - start, at
        for at in range(size):
            self.symbols[at].id = ids[start + at]
            self.checkpoint.spend(1)
        self.checkpoint.done = word
        self.merge(size)
        return size

    cdef int merge(self, int64_t size) except -1 nogil:
        """Merge the word whose ids stand in `symbols`."""
        cdef int64_t at, rank, absorbed, needed = 0
        cdef Symbol* left
        cdef Symbol* right
        # With a power of two, all leaves are equally deep, and the processor can guess how deep.
        self.size, self.leaves = size, size if size > SHORT_WORD else 1
        while self.leaves < size:
            self.leaves *= 2
        for at in range(size, self.leaves):
            self.tree[self.leaves + at] = NO_MERGE
        for at in range(size):
            left = &self.symbols[at]
            left.before, left.after, left.joined_at = at - 1, at + 1, 0
            self.tree[self.leaves + at] = self.leaf(at)
            self.checkpoint.spend(1)
        for at in range(self.leaves - 1, 0, -1):
            self.tree[at] = min(self.tree[2 * at], self.tree[2 * at + 1])
            self.checkpoint.spend(1)
        while size and self.tree[1] != NO_MERGE:
            rank, at = self.tree[1] >> 32, self.tree[1] & 0xFFFFFFFFLL
            left = &self.symbols[at]
            right = &self.symbols[left.after]
            if self.priorities.shape[0]:
                rank = self.ranks.get(pair_key(left.id, right.id))
            # An imported list may need a later merge first, and then this one waits for that.
            needed = max(needed, rank + 1)
            absorbed = left.after
            left.id, left.after = self.made[rank], right.after
            right.id, right.joined_at = NONE, needed
            if left.after < size:
                self.symbols[left.after].before = at
                self.ranks.expect(pair_key(left.id, self.symbols[left.after].id))
            if left.before != NONE:
                self.ranks.expect(pair_key(self.symbols[left.before].id, left.id))
            self.replay(absorbed, NO_MERGE)
            if left.before != NONE:
                self.replay(left.before, self.leaf(left.before))
            self.replay(at, self.leaf(at))
            self.checkpoint.spend(4)
        return 0

    cdef inline int64_t leaf(self, int64_t at) noexcept nogil:
        cdef int64_t after = self.symbols[at].after, rank
        if after == self.size:
            return NO_MERGE
        rank = self.ranks.get(pair_key(self.symbols[at].id, self.symbols[after].id))
        if not 0 <= rank < self.step:
            return NO_MERGE
        if self.priorities.shape[0]:
            rank = self.priorities[rank]
        return rank << 32 | at

    cdef inline void replay(self, int64_t at, int64_t entry) noexcept nogil:
        """Set a symbol's leaf, and the entries above it."""
        at += self.leaves
        self.tree[at] = entry
        while at > 1:
            entry = min(entry, self.tree[at ^ 1])
            at >>= 1
            self.tree[at] = entry
