"""The tokens that fit at each position of the corpus, and the sums over all paths through them.

No lattice is stored. The tokens that start at a position are the longest one and those that begin
it, so they form a *chain*: with h, hu and hug, the word `hugs` has the chain hug, hu, h at
position 0. The tokens that end at a position form a chain in the same way.

A position's chain and its sum depend only on the text between it and one *edge* of its word: the
end for starting tokens, and the start for ending ones. So `pugs` copies those of its last three
characters from its *donor* `hugs`, and works out only the first.

Invariants:
- A token is known by its place in the seed, and a chain passes over those that have been pruned.
- Every character is a token and is never pruned, so only a word's edge has an empty chain.
- A word's donor is an earlier word, so its sums are there when they are needed.
- Floats are added in the order of algorithms/unigram.py, so the sums are equal to the last bit.
"""

cdef struct Link:  # a token in its chain
    int64_t score
    int32_t length
    int32_t shorter  # the next token that has not been pruned, or NONE

cdef struct Donor:
    int32_t edge
    int32_t shared  # how many characters from the edge on are the same in both words

cdef struct WordPosition:
    int32_t word
    int32_t position

cdef Link a_link
cdef Donor a_donor
cdef WordPosition a_word_position
cdef object LINK = dtype_of(<Link[:1]> &a_link)
cdef object DONOR = dtype_of(<Donor[:1]> &a_donor)
cdef object WORD_POSITION = dtype_of(<WordPosition[:1]> &a_word_position)

cdef enum:
    DONORS_AHEAD = 4  # for how many words the donors' sums are asked for ahead of their use
    POSITIONS_AT_ONCE = 1024

cdef extern from *:
    const double PER_UNIT "(1.0 / (1 << 20))"  # a score counts in the `UNIT` of record.py


@cython.final
cdef class Chains:
    """For the `seed`'s tokens that start at each position, or else for those that end there.

    The chains are empty until `keep` has named their tokens.
    """

    cdef CodedWords text
    cdef bint are_starting
    cdef int64_t inward  # the step from a word's edge into the word: 1 or -1
    cdef Donor[::1] donors  # by word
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
        self.text, self.are_starting, self.inward = text, are_starting, -1 if are_starting else 1
        self.donors = np.zeros(text.words, DONOR)
        self.longest = np.empty(text.size, np.int32)
        self.shorter_in_seed = np.empty(tokens, np.int32)
        self.first_kept, self.links = np.full(tokens, NONE, np.int32), np.zeros(tokens, LINK)
        cdef Checkpoint checkpoint = Checkpoint(report)
        self.find_donors(checkpoint)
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
            self.find_longest(nodes, token_at, checkpoint)

    cdef inline int64_t edge(self, int64_t word) noexcept nogil:
        return self.text.ends[word] if self.are_starting else self.text.start_of(word)

    cdef int find_donors(self, Checkpoint checkpoint) except -1:
        """Give each word the earlier one that shares the most characters with it.

        A word is compared with the first until they differ. `forks` then leads, from that position
        and the word's own character, to the earliest word that has turned off there too.
        """
        cdef KeyMap forks = KeyMap(self.text.words)
        cdef int64_t word, donor, shared, position, other
        cdef int32_t code
        with nogil:
            for word in range(1, self.text.words):
                donor = shared = 0
                while shared < self.text.length_of(word):
                    code = self.code(self.edge(word) + self.inward * (shared + 1), 0)
                    position = self.edge(donor) + self.inward * shared
                    if (
                        shared == self.text.length_of(donor)
                        or self.code(position + self.inward, 0) != code
                    ):
                        other = forks.get(pair_key(position, code))
                        if other == NONE:
                            forks.put(pair_key(position, code), word)
                            break
                        donor = other
                    shared += 1
                    checkpoint.spend(1)
                self.donors[word] = Donor(self.edge(donor), shared)
                checkpoint.spend(1)
        return 0

    cdef int find_longest(
        self, KeyMap nodes, int32_t[::1] token_at, Checkpoint checkpoint
    ) except -1 nogil:
        cdef int64_t word, depth, position
        cdef int32_t token
        cdef Donor donor
        for word in range(self.text.words):
            position, donor = self.edge(word), self.donors[word]
            self.longest[position] = NONE
            for depth in range(1, self.text.length_of(word) + 1):
                position += self.inward
                if depth <= donor.shared:
                    token = self.longest[donor.edge + self.inward * depth]
                else:
                    token = self.match(nodes, token_at, position, depth, checkpoint)
                self.longest[position] = token
                checkpoint.spend(1)
        return 0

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
        cdef int64_t words = self.text.words, inward = self.inward, word, edge, depth
        cdef Donor donor
        cdef Checkpoint checkpoint = Checkpoint(report)
        result = np.empty(self.text.size)
        cdef double[::1] sums = result
        with nogil:
            for word in range(words):
                donor = self.donors[min(word + DONORS_AHEAD, words - 1)]
                prefetch(&sums[donor.edge])
                prefetch(&sums[donor.edge + inward * donor.shared])
                edge, donor = self.edge(word), self.donors[word]
                sums[edge] = 0
                for depth in range(1, donor.shared + 1):
                    sums[edge + inward * depth] = sums[donor.edge + inward * depth]
                    checkpoint.spend(1)
                for depth in range(donor.shared + 1, self.text.length_of(word) + 1):
                    self.sum_at(edge + inward * depth, sums, checkpoint)
        return result

    cdef inline int sum_at(
        self, int64_t position, double[::1] sums, Checkpoint checkpoint
    ) except -1 nogil:
        cdef int32_t longest = self.first(position), token = longest
        cdef double total = 0, other
        cdef Link* link
        while token != NONE:
            link = &self.links[token]
            other = sums[position - self.inward * link.length] + link.score * PER_UNIT
            if token == longest:
                total = other
            else:
                total = log_add(total, other)
            token = link.shorter
            checkpoint.spend(1)
        sums[position] = total
        return checkpoint.spend(1)

    def expected_counts(self, const double[::1] before, const double[::1] after, bint odd, report):
        """Return each token's uses over all paths, weighed by the paths' probabilities.

        It counts only the tokens whose first character has an `odd` code, or else only the others.
        So two threads can share the work, and yet each token's sum keeps its order.
        """
        cdef CodedWords text = self.text
        require(self.are_starting, "the chains must be those of starting tokens")
        require(before.shape[0] == after.shape[0] == text.size, "each position needs its sums")
        cdef int64_t position = 0, word = 0, taken, item, start, count
        cdef int32_t token, code
        cdef double whole, share
        cdef Link* link
        cdef Checkpoint checkpoint = Checkpoint(report)
        cdef WordPosition[::1] starts = np.empty(POSITIONS_AT_ONCE, WORD_POSITION)
        result = np.zeros(self.links.shape[0])
        cdef double[::1] expected = result
        with nogil:
            while position < text.size:
                # This thread's positions are listed first, since no branch could guess them.
                taken = 0
                for _ in range(min(POSITIONS_AT_ONCE, text.size - position)):
                    starts[taken], code = WordPosition(word, position), text.codes[position]
                    taken += (code & 1 == odd) & (code != 0)
                    word, position = word + (code == 0), position + 1
                checkpoint.spend(POSITIONS_AT_ONCE)
                for item in range(taken):
                    start, count = starts[item].position, text.counts[starts[item].word]
                    token, whole = self.first(start), before[text.ends[starts[item].word]]
                    while token != NONE:
                        link = &self.links[token]
                        share = before[start] + link.score * PER_UNIT + after[start + link.length]
                        expected[token] += count * exp(share - whole)
                        token = link.shorter
                        checkpoint.spend(1)
        return result
