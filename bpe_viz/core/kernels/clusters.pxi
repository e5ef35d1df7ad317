"""Cutting a text into clusters, which a normalizer can take one at a time.

A cluster is a character with those that lean on it, such as its accents.

Invariant: a cluster starts at each separator, and at each character with the flag BEGINS, unless
the character before it has the flag JOINS.

For example, `ДА` with an accent on each letter has four characters of two bytes, and only the two
letters have BEGINS. Its clusters start at the bytes 0 and 4.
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
