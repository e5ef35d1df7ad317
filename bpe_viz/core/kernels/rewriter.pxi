"""Replacing each word of a text, where each distinct word is worked out only once.

It serves encoding, where a word is replaced by its ids, and normalizing, where the words are
clusters.

Invariants:
- The replacement of the table's word `w` is `results[offsets[w + 1] : offsets[w + 2]]`. That of a
  separator, whose number is -1, comes first.
- `results` has room for a chunk past its last byte, so that whole chunks can be copied.

For example, to lowercase `ДА ДА`, the table numbers its five clusters 0 1 2 0 1. Python is asked
for the three replacements, and five are copied.
"""

cdef enum:
    CHUNK = 16  # bytes that are copied at once


@cython.final
cdef class Rewriter:
    """It serves one thread at a time, and cannot be used again once a call has raised an error."""

    cdef WordTable table
    cdef uint8_t[::1] results
    cdef int64_t[::1] offsets
    cdef int64_t known  # the words that have a replacement

    def __cinit__(self, bytes for_separators not None):
        self.table = WordTable()
        self.results = np.frombuffer(bytearray(for_separators + bytes(CHUNK)), np.uint8)
        self.offsets = np.array([0, len(for_separators)], np.int64)

    @property
    def size(self):
        """About how many bytes it has come to hold."""
        return self.table.text_size + self.offsets[self.known + 1] + self.known * 64

    def rewrite(self, text, starts, ends, learn, report):
        """Return these words' replacements end to end, as an array of bytes.

        `learn(text, offsets)` gets the new words, and returns their replacements in the same form.
        """
        require(self.known == len(self.table), "an earlier call has failed")
        cdef Checkpoint checkpoint = Checkpoint(report)
        cdef int32_t[::1] numbers = self.table.add(text, starts, ends, None, report)
        if self.known < len(self.table):
            words, bounds, _ = self.table.contents()
            bounds = bounds[self.known :].astype(np.int64)
            results, bounds = learn(words[bounds[0] :].tobytes(), bounds - bounds[0])
            self.remember(results, bounds, checkpoint)
        return self.concatenated(numbers, checkpoint)

    cdef int remember(
        self, const uint8_t[::1] results, const int64_t[::1] bounds, Checkpoint checkpoint
    ) except -1:
        checked_offsets(bounds, results.shape[0])
        cdef int64_t words = len(self.table), used = self.offsets[self.known + 1], at
        require(bounds.shape[0] - 1 == words - self.known, "each new word needs a replacement")
        if words + 2 > self.offsets.shape[0]:
            self.offsets = enlarged(self.offsets.base, self.known + 2, words + 2, checkpoint)
        if used + results.shape[0] + CHUNK > self.results.shape[0]:
            at = used + results.shape[0] + CHUNK
            self.results = enlarged(self.results.base, used, at, checkpoint)
        with nogil:
            for at in range(results.shape[0]):
                self.results[used + at] = results[at]
            for at in range(bounds.shape[0]):
                self.offsets[self.known + 1 + at] = used + bounds[at]
        self.known = words
        return 0

    cdef object concatenated(self, int32_t[::1] numbers, Checkpoint checkpoint):
        cdef int64_t word, start, stop, at, size = 0
        with nogil:
            for word in range(numbers.shape[0]):
                start = self.offsets[numbers[word] + 1]
                size += self.offsets[numbers[word] + 2] - start
                prefetch(&self.results[start])
        result = np.empty(size + CHUNK, np.uint8)
        cdef uint8_t[::1] text = result
        with nogil:
            size = 0
            for word in range(numbers.shape[0]):
                start, stop = self.offsets[numbers[word] + 1], self.offsets[numbers[word] + 2]
                at = CHUNK - 1  # the chunk's last byte, which is the one that may be out of range
                while True:
                    memcpy(
                        &text[size + at] - (CHUNK - 1),
                        &self.results[start + at] - (CHUNK - 1),
                        CHUNK,
                    )
                    checkpoint.spend(1)
                    if start + at + 1 >= stop:
                        break
                    at += CHUNK
                size += stop - start
        return result[:size]
