"""Reading UTF-8, and the class of each character.

The first byte of a character tells its size, and the bytes that follow it look like 10xxxxxx. For
example, `é` is C3 A9: its first byte 110_00011 asks for one more, 10_101001, and the payloads
together are 00011_101001, the code point E9. Bytes that are not UTF-8 give some code point or
other, but never lead outside the text.
"""

cdef enum:
    ASCII_END = 0x80
    CODE_POINTS = 0x110000
    PAGE = 256  # code points whose classes are asked for together
    GROUP = 8  # bytes that are read as one number
    PADDING = 2 * GROUP  # separators after a text, which is as far as any kernel looks ahead

cdef extern from *:
    const uint64_t LOW_BITS "0x0101010101010101ULL"  # the lowest bit of each byte in a group
    const uint64_t HIGH_BITS "0x8080808080808080ULL"

cdef struct Character:
    int32_t code
    int32_t size  # in bytes


cdef inline bint continues_character(uint8_t byte) noexcept nogil:
    return byte & 0b11000000 == 0b10000000


cdef inline Character character_at(
    const uint8_t[::1] text, int64_t at, int64_t stop
) noexcept nogil:
    cdef int32_t code = text[at], size = 1, follower
    if code >= ASCII_END:
        size = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
        code &= 0xFF >> (size + 1)
        size = min(size, stop - at)
        for follower in range(1, size):
            code = code << 6 | (text[at + follower] & 0b00111111)
    return Character(min(code, CODE_POINTS - 1), size)


cdef inline uint64_t group_ending_at(const uint8_t* last) noexcept nogil:
    """Read eight bytes as a number. Callers name the last, since that index may be too high."""
    cdef uint64_t group
    memcpy(&group, last - (GROUP - 1), GROUP)
    return group


@cython.final
cdef class CharacterClasses:
    """A byte of flags for each code point, which is never 0.

    `describe(start, stop)` gives those bytes for a range of code points. It is asked only about
    the pages that a text uses, since asking about all of Unicode takes a tenth of a second.
    """

    cdef object describe
    cdef uint8_t[::1] flags

    def __cinit__(self, describe):
        self.describe, self.flags = describe, np.zeros(CODE_POINTS, np.uint8)
        self.learn_page(0)

    cdef int learn_page(self, int32_t code) except -1 with gil:
        cdef int32_t start = code - code % PAGE
        page = bytes(self.describe(start, start + PAGE))
        require(len(page) == PAGE and 0 not in page, "every character needs a class")
        self.flags.base[start : start + PAGE] = np.frombuffer(page, np.uint8)
        return 0

    cdef inline uint64_t of_four(self, uint32_t group) noexcept nogil:
        """Replace four ASCII characters by their classes. Compilers would not unroll a loop."""
        return (
            self.flags[group & 0xFF]
            | self.flags[group >> 8 & 0xFF] << 8
            | self.flags[group >> 16 & 0xFF] << 16
            | <uint64_t> self.flags[group >> 24] << 24
        )

    cdef object of_each_byte(self, const uint8_t[::1] text, Checkpoint checkpoint):
        """Return, for each byte of a padded text, its character's class, or 0 for a separator."""
        cdef int64_t size = text.shape[0] - PADDING, at = 0, plain
        cdef uint64_t group, of_group
        cdef Character character
        result = np.empty(text.shape[0], np.uint8)
        cdef uint8_t[::1] classes = result
        with nogil:
            while at < size:
                checkpoint.spend(1)
                group = group_ending_at(&text[at + GROUP - 1])
                if not group & ASCII_END:
                    # The classes of the bytes after the leading ASCII ones are written again later.
                    plain = trailing_zeros(group & HIGH_BITS) >> 3 if group & HIGH_BITS else GROUP
                    group &= ~HIGH_BITS
                    of_group = self.of_four(group) | self.of_four(group >> 32) << 32
                    memcpy(&classes[at + GROUP - 1] - (GROUP - 1), &of_group, GROUP)
                    at += plain
                elif text[at] == SEPARATOR:
                    classes[at] = 0
                    at += 1
                else:
                    character = character_at(text, at, size)
                    if not self.flags[character.code]:
                        self.learn_page(character.code)
                    # Four bytes are quicker to write than a varying number of them.
                    memset(&classes[at + 3] - 3, self.flags[character.code], 4)
                    at += character.size
            for at in range(size, size + PADDING):
                classes[at] = 0
        return result


cdef bytes padded(bytes text):
    require(len(text) < INT32_MAX - PADDING, "the text is too long for one block")
    return text + b"\xff" * PADDING


def count_characters(
    const uint8_t[::1] text, const int64_t[::1] offsets, const int64_t[::1] counts, report
):
    """Return how often each code point begins a word, and how often it stands later in one."""
    checked_offsets(offsets, text.shape[0])
    require(counts.shape[0] == offsets.shape[0] - 1, "each word needs a count")
    cdef Checkpoint checkpoint = Checkpoint(report)
    cdef int64_t word, at
    cdef int32_t highest = 0
    cdef Character character
    result = np.zeros((2, CODE_POINTS), np.int64)
    cdef int64_t[:, ::1] totals = result
    with nogil:
        for word in range(counts.shape[0]):
            at = offsets[word]
            while at < offsets[word + 1]:
                character = character_at(text, at, offsets[word + 1])
                totals[<int> (at > offsets[word]), character.code] += counts[word]
                highest = max(highest, character.code)
                at += character.size
                checkpoint.spend(1)
    return result[0, : highest + 1], result[1, : highest + 1]
