"""The built-in split patterns, written out as loops over UTF-8.

Invariant: `kinds[i]` is the class of the character that byte i belongs to, and 0 at a separator
and in the padding past the end. Every loop stops at a 0, so none needs to know the text's size.
Each method that ends in `_end` takes a word's first byte and returns the byte after its last,
trying the pattern's alternatives in order.

For example, gpt2 on `it's 42`: at byte 0 a run of letters ends at 2, where the contraction `'s`
ends at 4, where a space and a run of numbers end at 7. The words start at 0, 2 and 4.
"""

cdef enum:  # the flags of a character's class
    LETTER = 1
    NUMBER = 2
    SPACE = 4
    OTHER = 8  # none of those three
    UPPER = 16
    LOWER = 32
    NEWLINE = 64
    PUNCTUATION = 128
    GOES_ON = PUNCTUATION  # for gpt2, this flag says instead that the word has another byte

CLASS_FLAGS = {
    "letter": LETTER,
    "number": NUMBER,
    "space": SPACE,
    "other": OTHER,
    "upper": UPPER,
    "lower": LOWER,
    "newline": NEWLINE,
    "punctuation": PUNCTUATION,
}

cdef enum:
    GPT2, GPT4, LLAMA3, QWEN, GPT4O, TEKKEN, WHITESPACE, SPACES, BERT, MARKS, MARK_RUNS, UNSPLIT
    SUPERWORDS, BEFORE_SPACES

cdef dict SPLITS = {
    "gpt2": GPT2,
    "gpt4": GPT4,
    "llama3": LLAMA3,
    "qwen": QWEN,
    "gpt4o": GPT4O,
    "tekken": TEKKEN,
    "whitespace": WHITESPACE,
    "spaces": SPACES,
    "bert": BERT,
    "marks": MARKS,
    "mark-runs": MARK_RUNS,
    "before-spaces": BEFORE_SPACES,
    "none": UNSPLIT,
    "superwords": SUPERWORDS,
}

cdef enum:  # how digits are cut out
    NOT_AT_ALL, SINGLY, IN_RUNS

cdef dict DIGIT_RULES = {None: NOT_AT_ALL, "singly": SINGLY, "in runs": IN_RUNS}

cdef enum:
    EXACT_CASE = 0
    ANY_CASE = 0x20  # setting this bit makes an ASCII letter lower case
    MOST_DIGITS = 3
    MARK_SIZE = 3  # the bytes of ▁, which are E2 96 81


def split_words(
    bytes text, CharacterClasses classes not None, str split, digits, bint digits_first, report
):
    """Return where each word starts and where it ends. A separator counts as an empty word.

    `digits` is None, "singly" or "in runs". They are cut out before the split if `digits_first`,
    and otherwise out of its words.
    """
    cdef Scanner scanner = Scanner()
    cdef Checkpoint checkpoint = Checkpoint(report)
    scanner.split, scanner.digits = SPLITS[split.removesuffix("-ascii")], DIGIT_RULES[digits]
    scanner.knows_long_s = not split.endswith("-ascii")
    scanner.text = padded(text)
    scanner.kinds = classes.of_each_byte(scanner.text, checkpoint)
    starts, ends = np.empty(len(text), np.int32), np.empty(len(text), np.int32)
    scanner.starts, scanner.ends = starts, ends
    with nogil:
        scanner.scan(digits_first and scanner.digits != NOT_AT_ALL, checkpoint)
    return starts[: scanner.found], ends[: scanner.found]


cdef inline uint64_t bytes_with(uint64_t group, uint8_t flags) noexcept nogil:
    """Return the top bit of each byte in the group that has any of these flags."""
    group &= flags * LOW_BITS
    return ((group & ~HIGH_BITS) + ~HIGH_BITS | group) & HIGH_BITS


@cython.final
@cython.internal
cdef class Scanner:
    cdef const uint8_t[::1] text
    cdef uint8_t[::1] kinds
    cdef int split, digits
    cdef bint knows_long_s
    cdef int32_t[::1] starts, ends
    cdef int64_t found

    cdef int scan(self, bint digits_first, Checkpoint checkpoint) except -1 nogil:
        cdef int64_t size = self.text.shape[0] - PADDING, at, end
        if digits_first:  # to the split, a digit then looks like the end of the text
            for at in range(size):
                if self.kinds[at] & NUMBER:
                    self.kinds[at] = 0
        if self.split == GPT2:
            self.flag_gpt2_words(size, checkpoint)
        at = 0
        while at < size:
            checkpoint.spend(1)
            if self.kinds[at]:
                end = self.gpt2_end(at) if self.split == GPT2 else self.word_end(at)
            elif self.text[at] == SEPARATOR:
                self.write(at, at)
                end = at
            else:
                end = self.hidden_digits_end(at)
            if end == at:  # a separator, or whitespace that the split drops
                at += 1
                continue
            if self.digits and not digits_first:
                self.write_parts(at, end)
            else:
                self.write(at, end)
            at = end
        return 0

    cdef inline void write(self, int64_t start, int64_t end) noexcept nogil:
        self.starts[self.found], self.ends[self.found] = start, end
        self.found += 1

    cdef inline int64_t word_end(self, int64_t at) noexcept nogil:
        if self.split in (GPT4, LLAMA3, QWEN):
            return self.gpt4_end(at)
        if self.split in (GPT4O, TEKKEN):
            return self.gpt4o_end(at)
        if self.split in (MARKS, MARK_RUNS):
            return self.marked_end(at)
        if self.split == SPACES:
            return self.unspaced_end(at)
        if self.split == BEFORE_SPACES:
            return self.spaced_end(at)
        if self.split == BERT:
            return self.bert_end(at)
        if self.split == WHITESPACE:
            return self.run_end(at, LETTER | NUMBER | OTHER)
        if self.split == SUPERWORDS:
            return self.superword_end(at)
        return self.run_end(at, LETTER | NUMBER | OTHER | SPACE)

    # Parts that several patterns have

    cdef inline int64_t run_end(self, int64_t at, uint8_t wanted) noexcept nogil:
        """Go a group at a time, since the processor cannot guess where a loop over bytes ends."""
        cdef uint64_t matches, zeros
        while True:
            matches = group_ending_at(&self.kinds[at + GROUP - 1]) & wanted * LOW_BITS
            zeros = (matches - LOW_BITS) & ~matches & HIGH_BITS  # exact up to the first zero byte
            if zeros:
                return at + (trailing_zeros(zeros) >> 3)
            at += GROUP

    cdef inline int64_t character_end(self, int64_t at) noexcept nogil:
        at += 1
        while continues_character(self.text[at]):
            at += 1
        return at

    cdef inline int64_t contraction_end(self, int64_t at, uint8_t case) noexcept nogil:
        """Match 's, 't, 'm, 'd, 're, 've or 'll. Return `at` if there is none."""
        if self.text[at] != c"'":
            return at
        cdef uint8_t first = self.text[at + 1] | case, second = self.text[at + 2] | case
        if first in b"stmd":
            return at + 2
        if (first in b"rv" and second == c"e") or (first == c"l" and second == c"l"):
            return at + 3
        # The long s, ſ, is an s when case is ignored.
        if self.text[at + 1] == 0xC5 and self.text[at + 2] == 0xBF:
            return at + 3 if case == ANY_CASE and self.knows_long_s else at
        return at

    cdef inline int64_t space_end(self, int64_t at, int64_t end) noexcept nogil:
        r"""Match `\s+(?!\S)|\s+`, given where the whitespace ends."""
        if self.kinds[end] == 0:
            return end
        cdef int64_t last = end - 1
        while last > at and continues_character(self.text[last]):
            last -= 1
        return last if last > at else end

    cdef inline int64_t after_prefix(self, int64_t at) noexcept nogil:
        return at if self.kinds[at] & (NEWLINE | LETTER | NUMBER) else self.character_end(at)

    cdef int64_t wordless_end(self, int64_t at) noexcept nogil:
        """Match numbers, punctuation or whitespace, where gpt4 and its successors differ a bit."""
        cdef int64_t end, last, body = at + (self.text[at] == c" ")
        cdef bint takes_slashes = self.split in (GPT4O, TEKKEN, SUPERWORDS)
        if self.kinds[at] & NUMBER:
            for _ in range(1 if self.split in (QWEN, TEKKEN) else MOST_DIGITS):
                if self.kinds[at] & NUMBER:
                    at = self.character_end(at)
            return at
        if self.kinds[body] & OTHER:
            end = self.run_end(body, OTHER)
            while self.kinds[end] & NEWLINE or (takes_slashes and self.text[end] == c"/"):
                end += 1
            return end
        end = self.run_end(at, SPACE)
        if self.split != GPT4 or self.kinds[end]:  # only gpt4 keeps a text's last whitespace whole
            for last in range(end - 1, at - 1, -1):
                if self.kinds[last] & NEWLINE:
                    return last + 1
        return self.space_end(at, end)

    # The patterns

    cdef int flag_gpt2_words(self, int64_t size, Checkpoint checkpoint) except -1 nogil:
        """Apart from contractions, a byte's neighbours tell whether its word ends with it.

        A word goes on while its class does, and from a space into what is not whitespace. But the
        last whitespace before that begins a word.
        """
        cdef uint8_t solid = LETTER | NUMBER | OTHER
        cdef uint64_t text, kinds, second, third, is_space, is_same, goes_on
        cdef int64_t last = GROUP - 1
        while last < size + GROUP - 1:
            text, kinds = group_ending_at(&self.text[last]), group_ending_at(&self.kinds[last])
            second = group_ending_at(&self.kinds[last + 1])
            third = group_ending_at(&self.kinds[last + 2])
            is_space = ~bytes_with(text ^ c" " * LOW_BITS, 0xFF)
            is_same = bytes_with(kinds & second, solid | SPACE)
            goes_on = is_same & ~(bytes_with(second, SPACE) & bytes_with(third, solid))
            goes_on |= is_space & bytes_with(second, solid)
            kinds = kinds & ~HIGH_BITS | goes_on
            memcpy(&self.kinds[last] - (GROUP - 1), &kinds, GROUP)
            last += GROUP
            checkpoint.spend(1)
        return 0

    cdef inline int64_t gpt2_end(self, int64_t at) noexcept nogil:
        cdef int64_t end = self.contraction_end(at, EXACT_CASE)
        if end > at:
            return end
        end = self.run_end(at, GOES_ON) + 1
        # The flags cut before the last byte of whitespace, which may be inside a character.
        while continues_character(self.text[end]):
            end -= 1
            if end == at:
                return self.character_end(at)
        return end

    cdef inline int64_t gpt4_end(self, int64_t at) noexcept nogil:
        cdef int64_t end = self.contraction_end(at, ANY_CASE)
        if end > at:
            return end
        cdef int64_t body = self.after_prefix(at)
        if self.kinds[body] & LETTER:
            return self.run_end(body, LETTER)
        return self.wordless_end(at)

    cdef inline int64_t lower_end(self, int64_t at) noexcept nogil:
        """Match `UPPER* LOWER+`, or return 0.

        The two classes overlap, so UPPER may have to give characters back.
        """
        cdef int64_t end = self.run_end(at, UPPER)
        if self.kinds[end] & LOWER:
            return self.run_end(end, LOWER)
        while end > at and not self.kinds[end - 1] & LOWER:
            end -= 1
        return end if end > at else 0

    cdef int64_t gpt4o_end(self, int64_t at) noexcept nogil:
        cdef int64_t body = self.after_prefix(at), end = self.lower_end(body)
        if not end:  # a combining mark can be the prefix or the word
            end = self.lower_end(at)
        if not end and self.kinds[body] & UPPER:
            end = self.run_end(body, UPPER)
        if end:
            return end if self.split == TEKKEN else self.contraction_end(end, ANY_CASE)
        return self.wordless_end(at)

    cdef inline int64_t unspaced_end(self, int64_t at) noexcept nogil:
        while self.kinds[at] and self.text[at] != c" " and not self.kinds[at] & NEWLINE:
            at += 1
        return at

    cdef inline int64_t spaced_end(self, int64_t at) noexcept nogil:
        """A word ends before a space, unless that space follows whitespace."""
        at += 1
        while self.kinds[at] and (self.text[at] != c" " or self.kinds[at - 1] & SPACE):
            at += 1
        return at

    cdef inline int64_t bert_end(self, int64_t at) noexcept nogil:
        if self.kinds[at] & PUNCTUATION:
            return self.character_end(at)
        while self.kinds[at] and not self.kinds[at] & (SPACE | PUNCTUATION):
            at += 1
        return at

    cdef inline bint is_mark(self, int64_t at) noexcept nogil:
        return self.text[at] == 0xE2 and self.text[at + 1] == 0x96 and self.text[at + 2] == 0x81

    cdef inline int64_t marked_end(self, int64_t at) noexcept nogil:
        while self.is_mark(at):
            at += MARK_SIZE
            if self.split == MARKS:
                break
        cdef uint64_t text, kinds, stops
        while True:  # a group at a time, up to the text's end or a byte that may begin a mark
            text = group_ending_at(&self.text[at + GROUP - 1])
            kinds = group_ending_at(&self.kinds[at + GROUP - 1])
            stops = bytes_with(text ^ 0xE2 * LOW_BITS, 0xFF) & bytes_with(kinds, 0xFF) ^ HIGH_BITS
            if not stops:
                at += GROUP
                continue
            at += trailing_zeros(stops) >> 3
            if not self.kinds[at] or self.is_mark(at):
                return at
            at += 1

    cdef int64_t superword_end(self, int64_t at) noexcept nogil:
        """This pattern matches only what interrupts a text. All up to its next match is a word."""
        cdef int64_t end = self.interruption_end(at)
        if end > at:
            return end
        while True:
            at = self.run_end(self.character_end(at), LETTER)
            if not self.kinds[at] or self.interruption_end(at) > at:
                return at

    cdef inline int64_t interruption_end(self, int64_t at) noexcept nogil:
        """Match digits, several punctuation marks, or spare spaces. Return `at` if none is here."""
        cdef int64_t end = at, body = at + (self.text[at] == c" ")
        if self.kinds[at] & NUMBER:
            return self.wordless_end(at)
        if self.kinds[body] & OTHER and self.kinds[self.character_end(body)] & OTHER:
            return self.wordless_end(at)
        while self.text[end] == c" ":
            end += 1
        # The last space stays with what follows it, unless that is whitespace too.
        return end - 1 if end > at and self.kinds[end] & (LETTER | NUMBER | OTHER) else end

    # Cutting out digits

    cdef int64_t hidden_digits_end(self, int64_t at) noexcept nogil:
        """Return what the split makes of digits that were cut out before it."""
        cdef int64_t allowed = INT64_MAX
        if self.digits == SINGLY or self.split in (QWEN, TEKKEN):
            allowed = 1
        elif self.split in (GPT4, LLAMA3, GPT4O, SUPERWORDS):
            allowed = MOST_DIGITS
        while allowed and self.kinds[at] == 0 and self.text[at] != SEPARATOR:
            at, allowed = self.character_end(at), allowed - 1
        return at

    cdef void write_parts(self, int64_t at, int64_t end) noexcept nogil:
        """Write a word as its digits and the parts between them."""
        cdef int64_t cut
        cdef uint8_t kind
        while at < end:
            cut, kind = at, self.kinds[at] & NUMBER
            if kind and self.digits == SINGLY:
                cut = min(self.character_end(at), end)
            else:
                while cut < end and self.kinds[cut] & NUMBER == kind:
                    cut += 1
            self.write(at, cut)
            at = cut
