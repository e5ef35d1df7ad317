"""Distinct words and their counts, numbered in the order in which they first come.

Invariants:
- Word `w` is `pool[offsets[w] : offsets[w + 1]]`, and its number in `numbers` is `w`.
- A word of up to 7 bytes is its own key, under its length: `to` is 0x02000000_00006F74. It needs
  no comparison. A longer word's key is a hash with the top bit set. If another word has taken
  that key, the word's key is the next one that is free.

For example, adding `to be to` returns the numbers 0 1 0. The pool is then `tobe`, the offsets are
0 2 4, and the counts are 2 1.
"""

cdef extern from *:
    const uint64_t HASHED "(1ULL << 63)"

cdef enum:
    WORDS_AT_ONCE = 256  # their slots are all asked for first, so that the waits overlap


cdef inline uint64_t first_bytes(
    const uint8_t[::1] text, int64_t start, int64_t length
) noexcept nogil:
    """Return the first `length` bytes from `start` as a number, or eight if there are more."""
    cdef uint64_t group = 0
    cdef int64_t at
    length = min(length, GROUP)
    if start + GROUP <= text.shape[0]:
        return group_ending_at(&text[start + GROUP - 1]) & ~(~0xFFULL << 8 * (length - 1))
    for at in range(length):
        group |= <uint64_t> text[start + at] << 8 * at
    return group


cdef inline uint64_t word_key(
    const uint8_t[::1] text, int64_t start, int64_t length
) noexcept nogil:
    cdef uint64_t key = first_bytes(text, start, length)
    cdef int64_t done = GROUP
    if length < GROUP:
        return key | <uint64_t> length << 8 * (GROUP - 1)
    while done < length:
        key = scrambled(key) + first_bytes(text, start + done, length - done)
        done += GROUP
    return scrambled(key) | HASHED


@cython.final
cdef class WordTable:
    """It serves one thread at a time."""

    cdef KeyMap numbers
    cdef uint8_t[::1] pool
    cdef int32_t[::1] offsets
    cdef int64_t[::1] counts

    def __cinit__(self):
        self.numbers = KeyMap(WORDS_AT_ONCE // 4)
        self.pool = np.empty(WORDS_AT_ONCE, np.uint8)
        self.offsets = np.zeros(WORDS_AT_ONCE + 1, np.int32)
        self.counts = np.empty(WORDS_AT_ONCE, np.int64)

    def __len__(self):
        return self.numbers.size

    @property
    def text_size(self):
        return self.offsets[self.numbers.size]

    def contents(self):
        """Return views of the words' bytes, their offsets and their counts."""
        size = self.numbers.size
        pool = self.pool.base[: self.offsets[size]]
        return pool, self.offsets.base[: size + 1], self.counts.base[:size]

    def add(
        self,
        const uint8_t[::1] text,
        const int32_t[::1] starts,
        const int32_t[::1] ends,
        const int64_t[::1] weights,
        report,
    ):
        """Count these words of the text, and return their numbers. An empty word gets -1.

        Without weights, each counts once.
        """
        cdef int64_t words = starts.shape[0], low = 0, high, word, length, size
        cdef bint is_weighed = weights is not None
        require(ends.shape[0] == words, "each word needs an end")
        require(not is_weighed or weights.shape[0] == words, "each word needs a weight")
        cdef Checkpoint checkpoint = Checkpoint(report)
        cdef uint64_t[::1] keys = np.empty(WORDS_AT_ONCE, np.uint64)
        result = np.empty(words, np.int32)
        cdef int32_t[::1] numbers = result
        with nogil:
            while low < words:
                high, size = min(low + WORDS_AT_ONCE, words), 0
                self.numbers.reserve(high - low, checkpoint)
                for word in range(low, high):
                    if not 0 <= starts[word] <= ends[word] <= text.shape[0]:
                        with gil:
                            require(False, "a word lies outside the text")
                    length = ends[word] - starts[word]
                    size += length
                    if length:
                        keys[word - low] = word_key(text, starts[word], length)
                        self.numbers.expect(keys[word - low])
                self.reserve(high - low, size, checkpoint)
                for word in range(low, high):
                    length = ends[word] - starts[word]
                    if length:
                        numbers[word] = self.number(keys[word - low], &text[starts[word]], length)
                        self.counts[numbers[word]] += weights[word] if is_weighed else 1
                    else:
                        numbers[word] = NONE
                checkpoint.spend(high - low + size // BYTES_A_UNIT)
                low = high
        return result

    cdef inline int64_t number(
        self, uint64_t key, const uint8_t* word, int64_t length
    ) noexcept nogil:
        """Return the word's number, and store the word if it is new."""
        cdef int64_t known = self.numbers.size, number = self.numbers.number(key), start
        while number < known:
            if length < GROUP:
                return number
            start = self.offsets[number]
            if self.offsets[number + 1] - start == length:
                if memcmp(&self.pool[start], word, length) == 0:
                    return number
            key = (key + 1) | HASHED
            number = self.numbers.number(key)
        start = self.offsets[number]
        memcpy(&self.pool[start + length - 1] - (length - 1), word, length)
        self.offsets[number + 1], self.counts[number] = start + length, 0
        return number

    cdef inline int reserve(
        self, int64_t words, int64_t size, Checkpoint checkpoint
    ) except -1 nogil:
        cdef int64_t known = self.numbers.size, used = self.offsets[known]
        if known + words > self.counts.shape[0] or used + size > self.pool.shape[0]:
            self.grow(known + words, used + size, checkpoint)
        return 0

    cdef int grow(self, int64_t words, int64_t size, Checkpoint checkpoint) except -1 with gil:
        cdef int64_t known = self.numbers.size
        require(size <= INT32_MAX // 2, "the words are too long together")
        if size > self.pool.shape[0]:
            self.pool = enlarged(self.pool.base, self.offsets[known], size, checkpoint)
        if words > self.counts.shape[0]:
            self.counts = enlarged(self.counts.base, known, words, checkpoint)
            words = self.counts.shape[0]
            self.offsets = enlarged(self.offsets.base, known + 1, words + 1, checkpoint)
        return 0


def ids_in_order(
    const int32_t[::1] order, list ids, const int64_t[::1] offsets, list specials, report
):
    """Return a text's ids, given its words' numbers and the ids of each distinct word.

    With the words `ab` → [7] and `c` → [2, 3], the order 0, 1, -1, 0 and the special id 9 give
    7 2 3 9 7. It builds a Python list, so other threads get their turn only while it reports.
    """
    checked_offsets(offsets, len(ids))
    check_ids(order, NONE, offsets.shape[0] - 1)
    cdef Checkpoint checkpoint = Checkpoint(report, order.shape[0])
    cdef int64_t at, source, word
    cdef list result = []
    remaining = specials[::-1]
    for at in range(order.shape[0]):
        word, checkpoint.done = order[at], at
        if word == NONE:
            result.append(remaining.pop())
            continue
        for source in range(offsets[word], offsets[word + 1]):
            result.append(ids[source])
            checkpoint.spend(1)
    return result
