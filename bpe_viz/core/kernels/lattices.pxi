"""The tokens that fit at each position of the corpus, and the sums over all paths through them.

No lattice is stored. The tokens that start at a position are the longest one and those that begin
it, so they form a *chain*: with h, hu and hug, the word `hugs` has the chain hug, hu, h at
position 0. The tokens that end at a position form a chain in the same way.

Invariants:
- A token is known by its place in the seed, and a chain passes over those that have been pruned.
- Every character is a token and is never pruned, so only a word's edge has an empty chain.
- Floats are added in the order of algorithms/unigram.py, so the sums are equal to the last bit.
"""

cdef struct Link:  # a token in its chain
    int64_t score
    int32_t length
    int32_t shorter  # the next token that has not been pruned, or NONE

cdef Link a_link
cdef object LINK = dtype_of(<Link[:1]> &a_link)

cdef extern from *:
    const double PER_UNIT "(1.0 / (1 << 20))"  # a score counts in the `UNIT` of record.py


@cython.final
cdef class Chains:
    """For the `seed`'s tokens that start at each position, or else for those that end there.

    The chains are empty until `keep` has named their tokens.
    """

    cdef CodedWords text
    cdef bint are_starting
    cdef int32_t[::1] longest  # by position, among the whole seed
    cdef int32_t[::1] shorter_in_seed  # by token
    cdef int32_t[::1] first_kept  # by token: itself, or else the next in its chain that is kept
    cdef Link[::1] links

    def __cinit__(
        self, CodedWords text not None, const Substring[::1] seed, bint are_starting, report
    ):
        cdef int64_t tokens = seed.shape[0], characters = 0, token, at, node, position
        for token in range(tokens):
            at = seed[token].start
            require(0 <= at and 0 < seed[token].length < text.size - at, "a token is out of range")
            characters += seed[token].length
        require(characters < INT32_MAX, "the seed is too large")
        self.text, self.are_starting = text, are_starting
        self.longest = np.empty(text.size, np.int32)
        self.shorter_in_seed = np.empty(tokens, np.int32)
        self.first_kept, self.links = np.full(tokens, NONE, np.int32), np.zeros(tokens, LINK)
        cdef Checkpoint checkpoint = Checkpoint(report)
        # A trie, read away from the position: a node's key is its parent and its character.
        cdef KeyMap nodes = KeyMap(tokens)
        cdef int32_t[::1] token_at = np.full(characters, NONE, np.int32)
        with nogil:
            for token in range(tokens):
                position, node = self.anchor(&seed[token]), NONE
                nodes.reserve(seed[token].length, checkpoint)
                for at in range(seed[token].length):
                    if not self.code(position, at):
                        with gil:
                            require(False, "a token reaches across the end of a word")
                    node = nodes.number(pair_key(node, self.code(position, at)))
                token_at[node], self.links[token].length = token, seed[token].length
                checkpoint.spend(seed[token].length)
            for token in range(tokens):
                position, at = self.anchor(&seed[token]), seed[token].length - 1
                self.shorter_in_seed[token] = self.match(nodes, token_at, position, at, checkpoint)
            for position in range(text.size):
                at = text.size - position if are_starting else position
                self.longest[position] = self.match(nodes, token_at, position, at, checkpoint)

    cdef inline int64_t anchor(self, const Substring* token) noexcept nogil:
        return token.start if self.are_starting else token.start + token.length

    cdef inline int32_t code(self, int64_t position, int64_t distance) noexcept nogil:
        return self.text.codes[
            position + distance if self.are_starting else position - 1 - distance
        ]

    cdef inline int32_t match(
        self,
        KeyMap nodes,
        int32_t[::1] token_at,
        int64_t position,
        int64_t most,
        Checkpoint checkpoint,
    ) except -2 nogil:
        """Return the longest token at this position that has up to `most` characters, or NONE."""
        cdef int32_t token = NONE
        cdef int64_t node = NONE, distance = 0
        while distance < most:
            node = nodes.get(pair_key(node, self.code(position, distance)))
            if node == NONE:
                break
            if token_at[node] != NONE:
                token = token_at[node]
            distance += 1
        checkpoint.spend(1 + distance)
        return token

    def keep(self, const int32_t[::1] tokens, const int64_t[::1] scores):
        """Leave only these tokens in the chains, with these scores."""
        cdef int64_t size = self.links.shape[0], at, token, shorter
        check_ids(tokens, 0, size)
        require(scores.shape[0] == tokens.shape[0], "each token needs a score")
        cdef uint8_t[::1] is_kept = np.zeros(size, np.uint8)
        with nogil:
            for at in range(tokens.shape[0]):
                is_kept[tokens[at]], self.links[tokens[at]].score = True, scores[at]
            for token in range(size):
                shorter = self.shorter_in_seed[token]
                while shorter != NONE and not is_kept[shorter]:
                    shorter = self.shorter_in_seed[shorter]
                self.links[token].shorter = shorter
                self.first_kept[token] = token if is_kept[token] else shorter

    cdef inline int32_t first(self, int64_t position) noexcept nogil:
        cdef int32_t token = self.longest[position]
        return NONE if token == NONE else self.first_kept[token]

    def sum_paths(self, report):
        """Return for each position the log probability of all paths between it and a word's edge.

        That is the word's end for starting tokens (the backward sums), and else its start.
        """
        cdef int64_t size = self.text.size, direction = 1 if self.are_starting else -1
        cdef int64_t done, position
        cdef int32_t token
        cdef double total, other
        cdef Link* link
        cdef Checkpoint checkpoint = Checkpoint(report)
        result = np.empty(size)
        cdef double[::1] sums = result
        with nogil:
            for done in range(size):
                position = size - 1 - done if self.are_starting else done
                token, total = self.first(position), 0
                if token != NONE:
                    link = &self.links[token]
                    total = sums[position + direction * link.length] + link.score * PER_UNIT
                    token = link.shorter
                while token != NONE:
                    link = &self.links[token]
                    other = sums[position + direction * link.length] + link.score * PER_UNIT
                    total = max(total, other) + log1p(exp(-fabs(total - other)))
                    token = link.shorter
                    checkpoint.spend(1)
                sums[position] = total
                checkpoint.spend(1)
        return result

    def expected_counts(self, const double[::1] before, const double[::1] after, bint odd, report):
        """Return each token's uses over all paths, weighed by the paths' probabilities.

        It counts only the tokens whose first character has an `odd` code, or else only the others.
        So two threads can share the work, and yet each token's sum keeps its order.
        """
        cdef CodedWords text = self.text
        require(self.are_starting, "the chains must be those of starting tokens")
        require(before.shape[0] == after.shape[0] == text.size, "each position needs its sums")
        cdef int64_t word, start
        cdef int32_t token
        cdef double whole, share
        cdef Link* link
        cdef Checkpoint checkpoint = Checkpoint(report)
        result = np.zeros(self.links.shape[0])
        cdef double[::1] expected = result
        with nogil:
            for word in range(text.words):
                whole = before[text.ends[word]]
                for start in range(text.start_of(word), text.ends[word]):
                    token = self.first(start) if text.codes[start] & 1 == odd else NONE
                    checkpoint.spend(1)
                    while token != NONE:
                        link = &self.links[token]
                        share = before[start] + link.score * PER_UNIT + after[start + link.length]
                        expected[token] += text.counts[word] * exp(share - whole)
                        token = link.shorter
                        checkpoint.spend(1)
        return result
