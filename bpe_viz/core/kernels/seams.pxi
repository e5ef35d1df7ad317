"""Cutting long words into pieces that repeat, and joining the pieces' ids again.

A *seam* lies between two bytes that are neighbours in no token. No merge can cross it, so the
pieces on either side get the same tokens alone as they do together.

For example, if no token has a letter before a space, `to be to be` is cut into `to`, ` be`, ` to`
and ` be`. Only three of those need to be encoded.
"""


def cut_at_seams(
    const uint8_t[::1] text, const int64_t[::1] offsets, const uint8_t[::1] is_seam, report
):
    """Return the offsets of all pieces, and for each word the number of its first piece.

    `is_seam[256 * a + b]` is 1 if a seam lies between the bytes `a` and `b`.
    """
    checked_offsets(offsets, text.shape[0])
    require(is_seam.shape[0] == 256 * 256, "each pair of bytes needs an entry")
    cdef Checkpoint checkpoint = Checkpoint(report)
    cdef int64_t words = offsets.shape[0] - 1, pieces = 0, word, at
    cdef int32_t[::1] bounds = np.empty(text.shape[0] + 1, np.int32)
    cdef int64_t[::1] firsts = np.empty(words + 1, np.int64)
    with nogil:
        for word in range(words):
            firsts[word], bounds[pieces] = pieces, offsets[word]
            pieces += offsets[word] < offsets[word + 1]
            for at in range(offsets[word] + 1, offsets[word + 1]):
                bounds[pieces] = at  # it is kept only at a seam, which spares a branch
                pieces += is_seam[256 * text[at - 1] + text[at]] != 0
                if at % BYTES_AT_ONCE == 0:
                    checkpoint.spend(BYTES_AT_ONCE // BYTES_A_UNIT)
            checkpoint.spend(1)
    firsts[words], bounds[pieces] = pieces, text.shape[0]
    return bounds.base[: pieces + 1], firsts.base


def join_pieces(
    const int32_t[::1] pieces,
    const int64_t[::1] firsts,
    const int32_t[::1] ids,
    const int64_t[::1] offsets,
    report,
):
    """Return the words' ids end to end, and where each word's begin.

    Word `w` is `pieces[firsts[w] : firsts[w + 1]]`, and piece `p` is `ids[offsets[p] :
    offsets[p + 1]]`.
    """
    checked_offsets(firsts, pieces.shape[0])
    checked_offsets(offsets, ids.shape[0])
    check_ids(pieces, 0, offsets.shape[0] - 1)
    cdef Checkpoint checkpoint = Checkpoint(report)
    cdef int64_t words = firsts.shape[0] - 1, size = 0, word, item, at
    with nogil:
        for item in range(pieces.shape[0]):
            size += offsets[pieces[item] + 1] - offsets[pieces[item]]
            checkpoint.spend(1)
    require(size < INT32_MAX // 4, "there are too many symbols")
    cdef int32_t[::1] joined = np.empty(size, np.int32)
    cdef int64_t[::1] bounds = np.zeros(words + 1, np.int64)
    size = 0
    with nogil:
        for word in range(words):
            for item in range(firsts[word], firsts[word + 1]):
                for at in range(offsets[pieces[item]], offsets[pieces[item] + 1]):
                    joined[size] = ids[at]
                    size += 1
                checkpoint.spend(1)
            bounds[word + 1] = size
    return joined.base, bounds.base
