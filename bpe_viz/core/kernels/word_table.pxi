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
    WORDS_AT_ONCE = 256


cdef inline uint64_t first_bytes(
    const uint8_t[::1] text, int64_t start, int64_t length
) noexcept nogil:
    """Return the first `length` bytes from `start` as a number, or eight if there are more."""
    cdef uint64_t group = 0
    cdef int64_t at
    length = min(length, GROUP)
    if start + GROUP <= text.shape[0]:
        group = group_ending_at(&text[start + GROUP - 1])
        return group & ~(~0ULL << 4 * length << 4 * length)  # C forbids one shift by 64
    for at in range(length):
        group |= <uint64_t> text[start + at] << 8 * at
    return group


cdef inline uint64_t long_word_key(
    const uint8_t[::1] text, int64_t start, int64_t end
) noexcept nogil:
    cdef uint64_t key = end - start
    while start + GROUP < end:
        key = scrambled(key + group_ending_at(&text[start + GROUP - 1]))
        start += GROUP
    return scrambled(key + group_ending_at(&text[end - 1])) | HASHED


@cython.final
cdef class WordTable:
    """It has `room` for so many words before it must grow, and serves one thread at a time.

    Nearly all of its time would go to waiting for memory and to branches that the processor cannot
    guess. So it takes a batch of words through one step after another: each step asks for what
    the next will read, and sets the rarer cases aside in a list instead of branching.
    """

    cdef KeyMap numbers
    cdef uint8_t[::1] pool
    cdef int32_t[::1] offsets
    cdef int64_t[::1] counts
    # The words that are being added
    cdef const uint8_t[::1] text
    cdef const int32_t[::1] starts, ends
    cdef int32_t[::1] found  # their numbers
    cdef uint64_t[::1] keys  # of the batch at hand
    cdef int32_t[::1] set_aside

    def __cinit__(self, int64_t room=WORDS_AT_ONCE // 4):
        require(0 <= room < INT32_MAX, "the room is out of range")
        self.numbers = KeyMap(room)
        self.pool = np.empty(WORDS_AT_ONCE, np.uint8)
        self.offsets = np.zeros(WORDS_AT_ONCE + 1, np.int32)
        self.counts = np.empty(WORDS_AT_ONCE, np.int64)
        self.keys = np.empty(WORDS_AT_ONCE, np.uint64)
        self.set_aside = np.empty(WORDS_AT_ONCE, np.int32)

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
        cdef int64_t words = starts.shape[0], low = 0, high, word, size
        cdef int64_t margins = 0  # negative if any one of them is
        cdef bint is_weighed = weights is not None
        require(ends.shape[0] == words, "each word needs an end")
        require(not is_weighed or weights.shape[0] == words, "each word needs a weight")
        with nogil:
            for word in range(words):
                size = <int64_t> ends[word] - starts[word]
                margins |= starts[word] | size | text.shape[0] - ends[word]
        require(margins >= 0, "a word lies outside the text")
        cdef Checkpoint checkpoint = Checkpoint(report)
        result = np.empty(words, np.int32)
        self.text, self.starts, self.ends, self.found = text, starts, ends, result
        with nogil:
            while low < words:
                high = min(low + WORDS_AT_ONCE, words)
                self.numbers.reserve(high - low, checkpoint)
                size = self.make_keys(low, high)
                self.reserve(high - low, size, checkpoint)
                self.find_numbers(low, high)
                for word in range(low, high):
                    if self.found[word] != NONE:
                        self.counts[self.found[word]] += weights[word] if is_weighed else 1
                checkpoint.spend(high - low + size // BYTES_A_UNIT)
                low = high
        self.text, self.starts, self.ends, self.found = None, None, None, None
        return result

    cdef int64_t make_keys(self, int64_t low, int64_t high) noexcept nogil:
        """Return the size of these words together."""
        cdef int64_t word, item, length, size = 0, long_words = 0
        cdef uint64_t key
        for word in range(low, high):
            length = self.ends[word] - self.starts[word]
            key = first_bytes(self.text, self.starts[word], length) | <uint64_t> length << 56
            self.keys[word - low] = key
            self.numbers.expect(key * (length < GROUP))  # a long word's key is yet to be made
            self.set_aside[long_words] = word
            long_words += length >= GROUP
            size += length
        for item in range(long_words):
            word = self.set_aside[item]
            key = long_word_key(self.text, self.starts[word], self.ends[word])
            self.keys[word - low] = key
            self.numbers.expect(key)
        return size

    cdef void find_numbers(self, int64_t low, int64_t high) noexcept nogil:
        """Most words are short, and stand in their home slot. The others are set aside."""
        cdef int64_t word, item, number, length, others = 0
        cdef uint64_t key
        cdef Slot* slot
        for word in range(low, high):
            key = self.keys[word - low]
            slot = &self.numbers.slots[self.numbers.home(key)]
            self.found[word] = slot.number_plus_one - 1
            prefetch(&self.counts[0] + self.found[word])
            self.set_aside[others] = word
            others += (slot.key != key) | (<int64_t> key <= 0)  # hashed, or the empty word's
        for item in range(others):
            word = self.set_aside[item]
            self.found[word] = self.numbers.get(self.keys[word - low])
            prefetch(&self.offsets[0] + self.found[word])
            prefetch(&self.counts[0] + self.found[word])
        for item in range(others):
            number = max(self.found[self.set_aside[item]], 0)
            prefetch(&self.pool[0] + self.offsets[number])
        for item in range(others):
            word = self.set_aside[item]
            length, self.found[word] = self.ends[word] - self.starts[word], NONE
            if length:
                key = self.keys[word - low]
                self.found[word] = self.number(key, &self.text[self.starts[word]], length)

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
