"""The tokens of a merging run: their texts, which pairs of them may merge, and the tie rules.

Ids are dense: first the base symbols, then a token for each merge. A pair is passed around as a
`pair_key`, the left id above the right one.

Invariant: token `t` has the bytes `texts[tokens[t].start : tokens[t].stop]`, and each token starts
where the one before it stops.

For example, with the base symbols `a` and `b`, merging (0, 1) adds token 2. `texts` is then `abab`,
and token 2 has the start 2, the stop 4, and a span and a width of 2.
"""

cdef struct Token:
    int64_t uses  # how often it stands in the corpus
    int32_t start
    int32_t stop
    int32_t span  # how many positions of the corpus it covers
    # Its traits, as `Traits` in constraints.py explains them.
    int32_t width
    int32_t script
    int32_t marks
    int32_t first
    # What the trainer notes about the pairs that hold this token.
    int32_t first_pair  # the first of the pairs that were created with it
    int32_t as_left  # the pair that it forms with the newest token on its right
    int32_t as_right

cdef Token a_token
cdef object TOKEN = dtype_of(<Token[:1]> &a_token)

cdef enum:  # the tie rules. From SMALLEST on, they compare texts
    FIRST, LOWEST_ID, SMALLEST, LARGEST, SHORTEST

cdef dict TIE_RULES = {
    "first": FIRST,
    "lowest-id": LOWEST_ID,
    "smallest": SMALLEST,
    "largest": LARGEST,
    "shortest": SHORTEST,
}

cdef enum:
    ANY_SCRIPT = 0  # a negative script means that the character merges with nothing


cdef tuple end_to_end(texts):
    """Return the texts as one array, and where each begins."""
    offsets = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)), out=offsets[1:])
    require(offsets[len(texts)] < INT32_MAX // 4, "the tokens are too long together")
    return np.frombuffer(bytearray().join(texts), np.uint8), offsets


@cython.final
cdef class TokenTable:
    """It starts with the base symbols, which have these `texts`, and serves one trainer."""

    cdef Token[::1] tokens
    cdef uint8_t[::1] texts
    cdef int64_t base, size
    # The limits on merging, if there are any.
    cdef bint is_restricted
    cdef int64_t most_width, barred_left, barred_right
    cdef uint8_t[::1] taken_texts
    cdef int64_t[::1] taken_offsets

    def __cinit__(self, texts):
        self.texts, offsets = end_to_end(texts)
        self.base = self.size = len(texts)
        rows = np.zeros(self.base, TOKEN)
        rows["start"], rows["stop"] = offsets[: self.base], offsets[1:]
        rows["span"] = rows["width"] = 1
        rows["as_left"] = rows["as_right"] = NONE
        self.tokens = rows

    def restrict(self, traits, int64_t most_width, barred, taken):
        """Set the limits, as `MergeConstraints` in constraints.py explains them."""
        require(len(traits) == self.size == self.base, "each base symbol needs traits")
        rows, columns = self.tokens.base, np.array(traits, np.int32).reshape(self.base, 4).T
        rows["width"], rows["script"], rows["marks"], rows["first"] = columns
        self.taken_texts, self.taken_offsets = end_to_end(sorted(taken))
        self.barred_left, self.barred_right = barred
        self.is_restricted, self.most_width = True, most_width

    cdef inline int64_t text_size(self, int64_t id) noexcept nogil:
        return self.tokens[id].stop - self.tokens[id].start

    cdef inline int64_t total_text_size(self) noexcept nogil:
        return self.tokens[self.size - 1].stop

    cdef int add(self, int32_t left_id, int32_t right_id, Checkpoint checkpoint) except -1 nogil:
        cdef int64_t start = self.total_text_size(), at
        cdef int64_t middle = start + self.text_size(left_id)
        cdef int64_t stop = middle + self.text_size(right_id)
        if self.size == self.tokens.shape[0]:
            with gil:
                self.tokens = enlarged(self.tokens.base, self.size, self.size + 1, checkpoint)
        if stop > self.texts.shape[0]:
            with gil:
                self.texts = enlarged(self.texts.base, start, stop, checkpoint)
        cdef Token* left = &self.tokens[left_id]
        cdef Token* right = &self.tokens[right_id]
        cdef Token* token = &self.tokens[self.size]
        for at in range(middle - start):
            self.texts[start + at] = self.texts[left.start + at]
        for at in range(stop - middle):
            self.texts[middle + at] = self.texts[right.start + at]
        token.uses, token.start, token.stop = 0, start, stop
        token.span, token.width = left.span + right.span, left.width + right.width
        token.script = right.script if left.script == ANY_SCRIPT else left.script
        token.marks, token.first = left.marks + right.marks, left.first
        token.as_left = token.as_right = NONE
        self.size += 1
        return checkpoint.spend((stop - start) // BYTES_A_UNIT)

    # Which pairs may merge

    cdef inline bint may_merge(self, int32_t left, int32_t right) noexcept nogil:
        return not self.is_restricted or self.meets_limits(left, right)

    cdef bint meets_limits(self, int32_t left_id, int32_t right_id) noexcept nogil:
        cdef Token* left = &self.tokens[left_id]
        cdef Token* right = &self.tokens[right_id]
        cdef int64_t width = <int64_t> left.width + right.width, marks = left.marks + right.marks
        return not (
            min(left.script, right.script) < 0
            or (left.script != right.script and ANY_SCRIPT not in (left.script, right.script))
            or 1 < marks < width
            or (left_id == self.barred_left and right.first == self.barred_right)
            or width > self.most_width
            or self.is_taken(pair_key(left_id, right_id))
        )

    cdef bint is_taken(self, int64_t pair) noexcept nogil:
        """Search the sorted texts that no merge may make."""
        cdef int64_t low = 0, high = self.taken_offsets.shape[0] - 1, middle, start, size, at
        cdef int byte, sign
        while low < high:
            middle = (low + high) >> 1
            start = self.taken_offsets[middle]
            size = self.taken_offsets[middle + 1] - start
            sign = byte = at = 0
            while sign == 0 and byte != NONE:
                byte = self.joined_byte(pair, at)
                sign = byte - (<int> self.taken_texts[start + at] if at < size else NONE)
                at += 1
            if sign == 0:
                return True
            if sign < 0:
                high = middle
            else:
                low = middle + 1
        return False

    cdef inline int joined_byte(self, int64_t pair, int64_t at) noexcept nogil:
        """Return a byte of the two tokens' texts together, or NONE past their end."""
        cdef Token* token = &self.tokens[pair >> 32]
        if at >= token.stop - token.start:
            at -= token.stop - token.start
            token = &self.tokens[<int32_t> pair]
        return <int> self.texts[token.start + at] if token.start + at < token.stop else NONE

    # The tie rules

    cdef inline bint precedes(self, int64_t a, int64_t b, int rule) noexcept nogil:
        """Compare two pairs. Under the rule FIRST, `a` and `b` are their first positions."""
        if rule < SMALLEST:
            return a < b
        return self.is_shorter(a, b) if rule == SHORTEST else self.sorts_first(a, b, rule)

    cdef bint sorts_first(self, int64_t a, int64_t b, int rule) noexcept nogil:
        cdef int64_t sign = self.compare_texts(a >> 32, b >> 32)
        if sign == 0:
            sign = self.compare_texts(<int32_t> a, <int32_t> b)
        if sign == 0:  # a marker can read like ordinary characters
            sign = a - b
        return sign < 0 if rule == SMALLEST else sign > 0

    cdef inline int64_t compare_texts(self, int64_t a, int64_t b) noexcept nogil:
        cdef int64_t at, left = self.tokens[a].start, right = self.tokens[b].start
        if a != b:
            for at in range(min(self.text_size(a), self.text_size(b))):
                if self.texts[left + at] != self.texts[right + at]:
                    return <int> self.texts[left + at] - <int> self.texts[right + at]
        return self.text_size(a) - self.text_size(b)

    cdef bint is_shorter(self, int64_t a, int64_t b) noexcept nogil:
        cdef int64_t sign = self.tokens[a >> 32].width + self.tokens[<int32_t> a].width, at = 0
        cdef int byte = 0
        sign -= self.tokens[b >> 32].width + self.tokens[<int32_t> b].width
        while sign == 0 and byte != NONE:
            byte = self.joined_byte(a, at)
            sign, at = byte - self.joined_byte(b, at), at + 1
        return sign < 0 if sign else a < b
