"""The corpus as Unigram's trainer sees it, and counting its substrings for the seed.

Characters are numbered from 1, and a 0 follows each word. A position is the gap before an entry,
so a word of n characters has n + 1 positions of its own.

    words   ab, c
    codes   1 2 0 3 0
    ends    2, 4

Substrings are counted one length at a time. Each has a number among those of its length, and its
key is the number of all but its last character, above that character.

Invariant: each item of `starts` is a position whose substring of the current length is legal and
may still lead to a token, together with that substring's number.

For example, in `abab` the four starts have the numbers 0 1 0 1 at length 1. At length 2 the last
has dropped out, and the keys (0, b), (1, a) and (0, b) give `ab` the count 2 and `ba` the count 1.
"""

cdef struct Start:
    int32_t position
    int32_t substring
    int32_t word
    int32_t longest  # the length of the longest legal substring that starts here

cdef struct Substring:
    int64_t start  # one place where it occurs
    int64_t length
    int64_t count

cdef Start a_start
cdef Substring a_substring
cdef object START = dtype_of(<Start[:1]> &a_start)
SUBSTRING = dtype_of(<Substring[:1]> &a_substring)

cdef enum:
    DIGIT_SCRIPT = -2
    STARTS_AHEAD = 16  # for how many starts the slots are asked for ahead of their use
    CACHED_SUBSTRINGS = 1 << 13  # with fewer, that is not needed


@cython.final
cdef class CodedWords:
    """`codes` are below `alphabet`, and the word that ends at each 0 has one of the `counts`."""

    cdef const int32_t[::1] codes
    cdef const int64_t[::1] ends, counts
    cdef int64_t size, words, alphabet

    def __cinit__(self, const int32_t[::1] codes, const int64_t[::1] counts, int64_t alphabet):
        check_ids(codes, 0, alphabet)
        self.codes, self.counts, self.alphabet = codes, counts, alphabet
        self.ends = np.flatnonzero(np.asarray(codes) == 0).astype(np.int64, copy=False)
        self.size, self.words = codes.shape[0], counts.shape[0]
        require(self.size < INT32_MAX, "there are too many characters")
        require(self.ends.shape[0] == self.words, "each word needs a count")
        require(self.size == 0 or codes[self.size - 1] == 0, "the last word has no end")

    cdef inline int64_t start_of(self, int64_t word) noexcept nogil:
        return self.ends[word - 1] + 1 if word else 0

    cdef inline int64_t length_of(self, int64_t word) noexcept nogil:
        return self.ends[word] - self.start_of(word)


@cython.final
cdef class SubstringCounter:
    """`scripts` and `marks` are the traits of each character, by its code."""

    cdef CodedWords text
    cdef Start[::1] starts
    cdef int64_t size, length, substrings
    cdef Checkpoint checkpoint

    def __cinit__(
        self,
        CodedWords text not None,
        const int32_t[::1] scripts,
        const int32_t[::1] marks,
        int32_t longest,
        report,
    ):
        require(scripts.shape[0] == marks.shape[0] == text.alphabet, "each code needs traits")
        self.text, self.checkpoint, self.substrings = text, Checkpoint(report), 1
        self.starts = np.empty(text.size, START)
        cdef int64_t word, start
        cdef int32_t length, script, marked, code
        cdef bint clashes
        with nogil:
            for word in range(text.words):
                for start in range(text.start_of(word), text.ends[word]):
                    length, script, marked = 0, ANY_SCRIPT, 0
                    # What begins illegally stays illegal.
                    while length < longest and text.codes[start + length]:
                        code = text.codes[start + length]
                        marked += marks[code]
                        clashes = ANY_SCRIPT not in (script, scripts[code])
                        clashes &= scripts[code] != script
                        if script == ANY_SCRIPT:
                            script = scripts[code]
                        if length and (clashes or script == DIGIT_SCRIPT or 1 < marked <= length):
                            break
                        length += 1
                    if length:
                        self.starts[self.size] = Start(start, 0, word, length)
                        self.size += 1
                    self.checkpoint.spend(1 + length // 4)

    def count_longer(self, const uint8_t[::1] is_promising):
        """Grow the substrings that are worth it by one character. Return those by their numbers.

        At first there is one substring, the empty one.
        """
        require(is_promising.shape[0] == self.substrings, "each substring needs a verdict")
        with nogil:
            self.keep(is_promising)
        cdef int64_t size = self.size, length = self.length, item, number
        cdef int64_t room = min(size, self.substrings * self.text.alphabet)
        cdef KeyMap numbers = KeyMap(min(room, self.substrings))
        result = np.zeros(room, SUBSTRING)
        cdef Substring[::1] found = result
        # Unlike fields, these need not be read again after every write.
        cdef Start[::1] starts = self.starts
        cdef const int32_t[::1] codes = self.text.codes
        cdef const int64_t[::1] counts = self.text.counts
        cdef Start start
        with nogil:
            for item in range(size):
                if numbers.size > CACHED_SUBSTRINGS and item + STARTS_AHEAD < size:
                    start = starts[item + STARTS_AHEAD]
                    numbers.expect(pair_key(start.substring, codes[start.position + length]))
                numbers.reserve(1, self.checkpoint)
                start = starts[item]
                number = numbers.number(pair_key(start.substring, codes[start.position + length]))
                starts[item].substring = number
                found[number].start, found[number].length = start.position, length + 1
                found[number].count += counts[start.word]
                self.checkpoint.spend(2)
            self.length, self.substrings = length + 1, numbers.size
        return result[: numbers.size]

    cdef int keep(self, const uint8_t[::1] is_promising) except -1 nogil:
        """Drop the starts whose substrings cannot grow, or are not worth it."""
        cdef int64_t item, kept = 0
        cdef Start start
        for item in range(self.size):
            start = self.starts[item]
            self.starts[kept] = start
            kept += (start.longest > self.length) & (is_promising[start.substring] != 0)
            self.checkpoint.spend(1)
        self.size = kept
        return 0
