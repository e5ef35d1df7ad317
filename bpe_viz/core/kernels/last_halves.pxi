"""How SentencePiece's BPE makes each of its pieces, which its files do not say.

Invariant: part `i` of the piece at hand is `text[bounds[i] : bounds[i + 1]]`, and `pending[i]` is
the score of that part and the next together, or minus infinity if they make no piece.

For example, with the scores ab: -2 and bc: -1, the parts of `abc` start with -2 and -1 pending.
Joining `bc` leaves two parts, so the halves are `a` and `bc`.
"""

from libc.math cimport INFINITY


def last_halves(
    const uint8_t[::1] text, const int64_t[::1] offsets, const double[::1] scores, report
):
    """Return the two pieces that each is joined from last. Any that it lacks is NONE.

    The pieces must be sorted by their bytes, and are known by their places in that order.
    """
    cdef int64_t longest = checked_offsets(offsets, text.shape[0]), pieces = offsets.shape[0] - 1
    require(scores.shape[0] == pieces, "each piece needs a score")
    cdef Trie trie = Trie(text, offsets, np.zeros(pieces, np.int32), report)
    cdef Joiner joiner = Joiner(text, trie, scores, longest, Checkpoint(report, pieces))
    cdef int64_t piece
    result = np.full((pieces, 2), NONE, np.int32)
    cdef int32_t[:, ::1] halves = result
    with nogil:
        for piece in range(pieces):
            joiner.checkpoint.done = piece
            if joiner.join(offsets[piece], offsets[piece + 1]) == 2:
                halves[piece, 0], halves[piece, 1] = joiner.piece_of(0, 1), joiner.piece_of(1, 2)
    return result


@cython.final
@cython.internal
cdef class Joiner:
    cdef const uint8_t[::1] text
    cdef Trie trie
    cdef const double[::1] scores
    cdef Checkpoint checkpoint
    cdef int64_t[::1] bounds
    cdef double[::1] pending

    def __cinit__(self, text, Trie trie, scores, int64_t longest, Checkpoint checkpoint):
        self.text, self.trie, self.scores, self.checkpoint = text, trie, scores, checkpoint
        self.bounds, self.pending = np.empty(longest + 1, np.int64), np.empty(longest)

    cdef int64_t join(self, int64_t start, int64_t stop) except -1 nogil:
        """Join the best neighbours, the leftmost of equals, down to two. Return how many stay."""
        cdef int64_t parts = 0, at, best
        for at in range(start, stop):
            if not continues_character(self.text[at]):
                self.bounds[parts], parts = at, parts + 1
        self.bounds[parts] = stop
        for at in range(parts - 1):
            self.score(at)
        while parts > 2:
            best = 0
            for at in range(1, parts - 1):
                if self.pending[at] > self.pending[best]:
                    best = at
            if not self.pending[best] > -INFINITY:
                break
            parts -= 1
            for at in range(best + 1, parts + 1):
                self.bounds[at] = self.bounds[at + 1]
            for at in range(best + 1, parts - 1):
                self.pending[at] = self.pending[at + 1]
            if best:
                self.score(best - 1)
            if best < parts - 1:
                self.score(best)
            self.checkpoint.spend(parts)
        return parts

    cdef int32_t piece_of(self, int64_t first, int64_t stop) noexcept nogil:
        """Return the piece that these parts make together, or NONE."""
        cdef int64_t node = ROOT, at = self.bounds[first]
        while node != NONE and at < self.bounds[stop]:
            node, at = self.trie.child(node, self.text[at]), at + 1
        return NONE if node == NONE else self.trie.rows[node].token

    cdef int score(self, int64_t part) except -1 nogil:
        """Set what is pending for this part and the next."""
        cdef int32_t piece = self.piece_of(part, part + 2)
        self.pending[part] = -INFINITY if piece == NONE else self.scores[piece]
        return self.checkpoint.spend(self.bounds[part + 2] - self.bounds[part])
