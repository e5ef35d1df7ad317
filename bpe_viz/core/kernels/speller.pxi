"""Spelling words in base symbols, which is how they stand before the first merge.

Invariant: each byte of a word gives at most one symbol, and a marker one more for the word. Only
a byte alphabet that has fallback tokens can need more, up to four for a byte.

For example, with the symbols a → 5 and b → 6, the marker 7 and the unknown token 0, the word `aéb`
is 5 0 6 7. With fallback tokens, the 0 gives way to the two tokens for the bytes C3 and A9.
"""


cdef object by_code(dict ids):
    """Return the ids as an array. Its last item is NONE, and serves for all higher codes."""
    require(all([0 <= code < CODE_POINTS for code in ids]), "a symbol is no character")
    table = np.full(max(ids, default=0) + 2, NONE, np.int32)
    table[list(ids)] = list(ids.values())
    return table


@cython.final
cdef class Speller:
    """`inner` gives the symbols' ids by byte or code point.

    WordPiece has other symbols for a word's `first` character, and a tokenizer with an attached
    marker has others for its `last`. A `marker` other than -1 is a symbol that ends each word.
    """

    cdef int32_t[::1] first, inner, last, fallback
    cdef int32_t marker
    cdef bint is_bytes, has_last, fuses_unknowns
    cdef bint is_plain  # every byte has a symbol, which is the same anywhere in a word

    def __cinit__(
        self,
        *,
        bint is_bytes,
        dict first not None,
        dict inner not None,
        dict last,
        int32_t marker,
        fallback,
        bint fuses_unknowns,
    ):
        require(len(fallback) in (0, 256), "there must be a fallback token for each byte")
        self.first, self.inner, self.last = by_code(first), by_code(inner), by_code(last or {})
        self.is_bytes, self.has_last, self.marker = is_bytes, last is not None, marker
        self.fallback, self.fuses_unknowns = np.array(fallback, np.int32), fuses_unknowns
        has_every_byte = all([inner.get(byte, NONE) != NONE for byte in range(256)])
        self.is_plain = is_bytes and has_every_byte and last is None and first == inner

    def spell(self, const uint8_t[::1] text, const int64_t[::1] offsets, int32_t unknown, report):
        """Return all words' symbols end to end, and where each word's begin."""
        checked_offsets(offsets, text.shape[0])
        cdef Checkpoint checkpoint = Checkpoint(report)
        cdef int64_t words = offsets.shape[0] - 1, word, at, start, stop, size = 0
        cdef int64_t most = 4 if self.is_bytes and self.fallback.shape[0] else 1
        cdef int32_t id, previous
        cdef Character symbol
        all_ids = np.empty(most * text.shape[0] + words, np.int32)
        all_bounds = np.zeros(words + 1, np.int64)
        cdef int32_t[::1] ids = all_ids
        cdef int64_t[::1] bounds = all_bounds
        with nogil:
            for word in range(words):
                start, stop = offsets[word], offsets[word + 1]
                at, previous = start, 0
                while self.is_plain and at < stop:
                    ids[size], size, at = self.inner[text[at]], size + 1, at + 1
                    checkpoint.spend(1)
                while at < stop:
                    if self.is_bytes:
                        symbol = Character(text[at], 1)
                    else:
                        symbol = character_at(text, at, stop)
                    id = self.id_of(symbol.code, at == start, at + symbol.size == stop)
                    if id != NONE:
                        ids[size], size = id, size + 1
                    elif self.fallback.shape[0]:
                        size = self.write_bytes(text, start, at, stop, ids, size)
                    elif unknown >= 0 and not (self.fuses_unknowns and previous == NONE):
                        ids[size], size = unknown, size + 1
                    at, previous = at + symbol.size, id
                    checkpoint.spend(1)
                if self.marker != NONE:
                    ids[size], size = self.marker, size + 1
                bounds[word + 1] = size
        return all_ids[:size], all_bounds

    cdef inline int32_t id_of(self, int64_t code, bint is_first, bint is_last) noexcept nogil:
        if self.has_last and is_last:
            return self.last[min(code, self.last.shape[0] - 1)]
        if is_first:
            return self.first[min(code, self.first.shape[0] - 1)]
        return self.inner[min(code, self.inner.shape[0] - 1)]

    cdef int64_t write_bytes(
        self,
        const uint8_t[::1] text,
        int64_t start,
        int64_t at,
        int64_t stop,
        int32_t[::1] ids,
        int64_t size,
    ) noexcept nogil:
        """Write the fallback tokens of the character that byte `at` belongs to."""
        cdef int64_t lowest = max(start, at - 3) if self.is_bytes else at, byte
        while at > lowest and continues_character(text[at]):
            at -= 1
        for byte in range(at, at + character_at(text, at, stop).size):
            ids[size], size = self.fallback[text[byte]], size + 1
        return size
