"""Cutting a text into clusters, and putting a text together from numbered parts.

A cluster is a character with those that lean on it, such as its accents. One starts at a
separator, or at a character with the flag BEGINS, unless the character before it has JOINS.

For example, to lowercase `ДА ДА`, a `WordTable` numbers its five clusters 0 1 2 0 1. Python works
out the three results, and `concatenate` copies five.
"""

cdef enum:
    BEGINS = 1
    JOINS = 2

CLUSTER_FLAGS = {"begins": BEGINS, "joins": JOINS, "character": 4}


def find_clusters(bytes text, CharacterClasses classes not None, report):
    """Return where each cluster starts, and at last the text's size."""
    cdef Checkpoint checkpoint = Checkpoint(report)
    cdef const uint8_t[::1] data = padded(text)
    cdef uint8_t[::1] kinds = classes.of_each_byte(data, checkpoint)
    cdef int64_t size = len(text), found = 1, at
    cdef bint begins
    result = np.empty(size + 1, np.int32)
    cdef int32_t[::1] bounds = result
    with nogil:
        bounds[0] = 0
        for at in range(1, size + 1):  # the padding ends the last cluster
            begins = (kinds[at] & BEGINS != 0) & (kinds[at - 1] & JOINS == 0)
            bounds[found] = at
            found += (begins & (not continues_character(data[at]))) | (kinds[at] == 0)
            checkpoint.spend(at % BYTES_A_UNIT == 0)
    return result[:found]


def concatenate(
    const int32_t[::1] numbers, const uint8_t[::1] pool, const int64_t[::1] offsets, report
):
    """Return these parts end to end. Part `n` is `pool[offsets[n] : offsets[n + 1]]`."""
    checked_offsets(offsets, pool.shape[0])
    check_ids(numbers, 0, offsets.shape[0] - 1)
    cdef Checkpoint checkpoint = Checkpoint(report)
    cdef int64_t part, at, size = 0
    with nogil:
        for part in range(numbers.shape[0]):
            size += offsets[numbers[part] + 1] - offsets[numbers[part]]
    result = np.empty(size, np.uint8)
    cdef uint8_t[::1] text = result
    with nogil:
        size = 0
        for part in range(numbers.shape[0]):
            for at in range(offsets[numbers[part]], offsets[numbers[part] + 1]):
                text[size] = pool[at]
                size += 1
            checkpoint.spend(1)
    return result.tobytes()
