"""The record of every count that any pair ever had, which `CountLog` in record.py reads.

Invariants:
- A pair that occurs has exactly one open entry, whose `until` is NEVER.
- Entries are only added, and an `until` only changes from NEVER to the round under way. So views
  of the columns stay true for the steps that they cover, while training goes on.

For example, `aaab` starts with the entries (a, a): 2 and (a, b): 1. Round 1 merges (a, a) into X,
which closes the first entry with `until` 1 and adds (X, a): 1. The entry of (a, b) stays open.
"""

cdef enum:
    NEVER = 2147483646  # later than every round
    WORD_START = NEVER + 1  # in `joined_at`, it marks a word's first position

cdef struct Logged:  # what the log knows about a pair
    int32_t entry  # its open one, or NONE
    int32_t touched_in  # the last round that changed its count

cdef Logged a_logged
cdef object LOGGED = dtype_of(<Logged[:1]> &a_logged)


@cython.final
@cython.internal
cdef class LogWriter:
    cdef int64_t[::1] pairs, counts
    cdef int32_t[::1] firsts, untils
    cdef int64_t size
    cdef Logged[::1] by_pair
    cdef int32_t[::1] touched  # the pairs whose counts this round has changed
    cdef int64_t touched_size

    def __cinit__(self):
        self.pairs, self.counts = np.empty(0, np.int64), np.empty(0, np.int64)
        self.firsts, self.untils = np.empty(0, np.int32), np.empty(0, np.int32)
        self.by_pair, self.touched = np.empty(0, LOGGED), np.empty(0, np.int32)

    cdef int reserve(
        self, int64_t known_pairs, int64_t touches, Checkpoint checkpoint
    ) except -1 nogil:
        """Make room for a round that changes the counts of this many pairs, old or new."""
        cdef int64_t size = self.size, pairs = known_pairs + touches
        if size + touches > self.pairs.shape[0]:
            with gil:  # one at a time, so that only one exists twice
                self.pairs = enlarged(self.pairs.base, size, size + touches, checkpoint)
                self.counts = enlarged(self.counts.base, size, size + touches, checkpoint)
                self.firsts = enlarged(self.firsts.base, size, size + touches, checkpoint)
                self.untils = enlarged(self.untils.base, size, size + touches, checkpoint)
        if pairs > self.by_pair.shape[0]:
            with gil:
                self.by_pair = enlarged(self.by_pair.base, known_pairs, pairs, checkpoint)
        if touches > self.touched.shape[0]:
            with gil:
                self.touched = enlarged(self.touched.base, 0, touches, checkpoint)
        return 0

    cdef inline void introduce(self, int64_t pair, int32_t round) noexcept nogil:
        self.by_pair[pair] = Logged(NONE, NONE)
        self.touch(pair, round)

    cdef inline void touch(self, int64_t pair, int32_t round) noexcept nogil:
        """Note that the log will need this pair's count at the end of the round."""
        if self.by_pair[pair].touched_in != round:
            self.by_pair[pair].touched_in = round
            self.touched[self.touched_size] = pair
            self.touched_size += 1

    cdef inline void close(self, int64_t pair, int32_t round) noexcept nogil:
        if self.by_pair[pair].entry != NONE:
            self.untils[self.by_pair[pair].entry] = round

    cdef inline void open(
        self, int64_t pair, int64_t key, int64_t count, int32_t first
    ) noexcept nogil:
        self.by_pair[pair].entry = self.size
        self.pairs[self.size], self.counts[self.size] = key, count
        self.firsts[self.size], self.untils[self.size] = first, NEVER
        self.size += 1
