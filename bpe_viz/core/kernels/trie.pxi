"""A trie of the tokens' bytes, and WordPiece's longest match through it.

The trie is a double array: a node is a row, and the root is row 0.

Invariants:
- A node's child for a byte is the row `base + byte`, if that row's `parent` is this node.
- There are at least 256 rows from any `base` on, so that no look-up leaves the array.

For example, with the tokens `a` and `ab`, the root may have the base 0, which puts `a` in row 97.
If that row has the base 1, `ab` is in row 99. To look for `ac` leads to row 100, which is no child
of row 97.
"""

cdef struct TrieRow:
    int32_t base
    int32_t parent  # NONE in a free row
    int32_t token  # the number of the token that ends here, or NONE

cdef struct Branch:  # a node that is yet to get its children
    int32_t row
    int32_t low  # the range of the sorted tokens that pass through it
    int32_t high
    int32_t depth

cdef TrieRow a_trie_row
cdef Branch a_branch
cdef object TRIE_ROW = dtype_of(<TrieRow[:1]> &a_trie_row)
cdef object BRANCH = dtype_of(<Branch[:1]> &a_branch)

cdef enum:
    ROOT = 0
    BYTE_VALUES = 256
    HOLES_KEPT = 4096  # free rows further back than this are given up, so that searches stay short


@cython.final
cdef class Trie:
    """Token `n` has the bytes `text[offsets[n] : offsets[n + 1]]` and the id `ids[n]`.

    The tokens must be sorted by their bytes. Of two with the same bytes, the later counts.
    """

    cdef TrieRow[::1] rows
    cdef const int32_t[::1] ids
    cdef int64_t used  # rows from here on are not set up
    cdef int64_t first_free, last_roomy_base

    def __cinit__(
        self, const uint8_t[::1] text, const int64_t[::1] offsets, const int32_t[::1] ids, report
    ):
        checked_offsets(offsets, text.shape[0])
        require(ids.shape[0] == offsets.shape[0] - 1, "each token needs an id")
        check_ids(ids, 0, INT32_MAX)
        cdef Checkpoint checkpoint = Checkpoint(report)
        cdef Branch[::1] stack = np.empty(ids.shape[0] + 1, BRANCH)
        # The bytes that lead to a node's children, and the first token through each of them.
        cdef int64_t[::1] labels = np.empty(BYTE_VALUES, np.int64)
        cdef int64_t[::1] firsts = np.empty(BYTE_VALUES + 1, np.int64)
        cdef int64_t pending = 1, children, child, token, byte, base
        cdef Branch node
        self.rows, self.ids = np.empty(text.shape[0] + 2 * BYTE_VALUES, TRIE_ROW), ids
        self.first_free = self.last_roomy_base = 1
        stack[0] = Branch(ROOT, 0, ids.shape[0], 0)
        with nogil:
            self.set_up(BYTE_VALUES + 1, checkpoint)
            while pending:
                pending -= 1
                node, children = stack[pending], 0
                for token in range(node.low, node.high):
                    byte = NONE
                    if offsets[token] + node.depth < offsets[token + 1]:
                        byte = text[offsets[token] + node.depth]
                    if children and byte < labels[children - 1]:
                        with gil:
                            require(False, "the tokens are not sorted")
                    if byte == NONE:
                        self.rows[node.row].token = token
                    elif not children or byte > labels[children - 1]:
                        labels[children], firsts[children] = byte, token
                        children += 1
                checkpoint.spend(1 + node.high - node.low)
                if not children:
                    continue
                firsts[children] = node.high
                base = self.free_base(labels, children, checkpoint)
                self.rows[node.row].base = base
                for child in range(children):
                    self.rows[base + labels[child]].parent = node.row
                    stack[pending] = Branch(
                        base + labels[child], firsts[child], firsts[child + 1], node.depth + 1
                    )
                    pending += 1
        self.rows = self.rows.base[: self.used]

    cdef int set_up(self, int64_t rows, Checkpoint checkpoint) except -1 nogil:
        if rows > self.rows.shape[0]:
            with gil:
                require(rows < INT32_MAX // 2, "the tokens are too long together")
                self.rows = enlarged(self.rows.base, self.used, rows, checkpoint)
        while self.used < rows:
            self.rows[self.used] = TrieRow(0, NONE, NONE)
            self.used += 1
        return 0

    cdef int64_t free_base(
        self, int64_t[::1] labels, int64_t children, Checkpoint checkpoint
    ) except -1 nogil:
        """Return a base under which the rows of all these children are free."""
        self.first_free = max(self.first_free, self.used - HOLES_KEPT)
        while self.rows[self.first_free].parent != NONE:
            self.first_free += 1
        # An only child fits any hole. Several are tried only from where the last such fitted.
        cdef int64_t row = self.first_free
        if children > 1:
            row = max(row, self.last_roomy_base)
        cdef int64_t base = max(0, row - labels[0]), fitted = 0
        while fitted < children:
            if base + BYTE_VALUES >= self.used:
                self.set_up(base + BYTE_VALUES + 1, checkpoint)
            row = base + labels[fitted]
            if row != ROOT and self.rows[row].parent == NONE:
                fitted += 1
            else:
                base, fitted = base + 1, 0
        if children > 1:
            self.last_roomy_base = base
        return base

    cdef inline int64_t child(self, int64_t node, uint8_t byte) noexcept nogil:
        """Return the child's row, or NONE if there is none."""
        cdef int64_t row = self.rows[node].base + byte
        return row if self.rows[row].parent == node else NONE

    def longest_matches(
        self,
        const uint8_t[::1] text,
        const int64_t[::1] offsets,
        bytes prefix not None,
        int64_t longest_word,
        int32_t unknown,
        report,
    ):
        """Return all words' tokens end to end, and where each word's begin.

        A token inside a word is spelled with the prefix. A word that cannot be cut, or has more
        than `longest_word` characters, is the unknown token, or nothing if that is -1.
        """
        checked_offsets(offsets, text.shape[0])
        cdef int64_t words = offsets.shape[0] - 1, size = 0, inside = ROOT
        cdef int64_t word, start, stop, done, at, node, characters, token
        cdef Checkpoint checkpoint = Checkpoint(report, words)
        for byte in prefix:
            inside = self.child(inside, byte) if inside != NONE else NONE
        all_tokens, all_bounds = np.empty(text.shape[0], np.int32), np.zeros(words + 1, np.int64)
        cdef int32_t[::1] tokens = all_tokens
        cdef int64_t[::1] bounds = all_bounds
        with nogil:
            for word in range(words):
                start, stop, characters = offsets[word], offsets[word + 1], 0
                for at in range(start, stop):
                    characters += not continues_character(text[at])
                done, checkpoint.done = start, word
                while done < stop and characters <= longest_word:
                    node, at, token = inside if done > start else ROOT, done, NONE
                    while node != NONE and at < stop:
                        node, at = self.child(node, text[at]), at + 1
                        if node != NONE and self.rows[node].token != NONE:
                            token, done = self.rows[node].token, at
                        checkpoint.spend(1)
                    if token == NONE:
                        break
                    tokens[size], size = self.ids[token], size + 1
                if done < stop:
                    size = bounds[word]
                    if unknown >= 0:
                        tokens[size], size = unknown, size + 1
                bounds[word + 1] = size
        return all_tokens[:size], all_bounds
