"""What all kernels share: stopping on request, growing arrays, and checking arguments."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport exp, fabs, log1p, rint
from libc.stdint cimport INT32_MAX, INT64_MAX, INT64_MIN
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from threading import Thread

import numpy as np

cdef extern from *:
    """
    #if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
    #error "The kernels read eight bytes as one number, and need the first to be the lowest."
    #endif
    /* Without the empty assembly, GCC drops the calls of a function that only prefetches. */
    #define PREFETCH(address) do { __builtin_prefetch(address); __asm__ volatile(""); } while (0)
    #define QUOTED(name) #name
    #define AS_TEXT(macro) QUOTED(macro)
    """
    # Asks for memory that will be needed soon. Any address is allowed, since nothing is read.
    void prefetch "PREFETCH" (const void* address) noexcept nogil
    int trailing_zeros "__builtin_ctzll" (uint64_t bits) noexcept nogil
    const char* SOURCE_CHECKSUM "AS_TEXT(SOURCE_CHECKSUM)"  # the build defines it

BUILT_FROM = SOURCE_CHECKSUM.decode("ascii")

cdef enum:
    NONE = -1  # in place of a position, a row or an id
    SEPARATOR = 0xFF  # stands between documents and for special tokens; UTF-8 never has this byte
    # A unit of work is about one access to memory, so this is at most a few hundredths of a second.
    WORK_BETWEEN_REPORTS = 1 << 17
    BYTES_A_UNIT = 16  # of work, where bytes are read in order
    BYTES_AT_ONCE = 1 << 22  # how much is copied between two reports


@cython.final
cdef class Checkpoint:
    """Lets a loop that runs without the GIL report its progress and be stopped.

    After each stretch of work it takes the GIL, lets Python raise `KeyboardInterrupt`, and calls
    `report(done, total)`, which may raise too. It serves one thread.
    """

    cdef object report
    cdef int64_t done, total, work_left

    def __cinit__(self, report, int64_t total=0):
        self.report, self.total, self.work_left = report, total, WORK_BETWEEN_REPORTS

    cdef inline int spend(self, int64_t work) except -1 nogil:
        self.work_left -= work
        return self.look_up() if self.work_left < 0 else 0

    cdef int look_up(self) except -1 with gil:
        self.work_left = WORK_BETWEEN_REPORTS
        PyErr_CheckSignals()
        if self.report is not None:
            self.report(self.done, self.total)
        return 0


cdef object dtype_of(sample):
    """Return numpy's type for a struct, given a memory view of one such struct."""
    return np.asarray(sample).dtype


cdef object enlarged(array, int64_t used, int64_t size, Checkpoint checkpoint):
    """Return an array of at least `size` rows that begins with the first `used` of this one.

    Memory that is never written costs nothing, so the array at least doubles.
    """
    larger = np.empty(max(size, 2 * len(array)), array.dtype)
    source, target = array[:used].view(np.uint8), larger[:used].view(np.uint8)
    for start in range(0, len(source), BYTES_AT_ONCE):
        target[start : start + BYTES_AT_ONCE] = source[start : start + BYTES_AT_ONCE]
        checkpoint.spend(min(len(source), BYTES_AT_ONCE) // BYTES_A_UNIT)
    return larger


cdef int require(bint holds, str what) except -1:
    if not holds:
        raise ValueError(f"A kernel was given bad arguments: {what}.")
    return 0


cdef int64_t checked_offsets(const int64_t[::1] offsets, int64_t size) except -1:
    """Check that `offsets` cut `size` items into words, and return the longest word's length."""
    cdef int64_t word, longest = 0, words = offsets.shape[0] - 1
    cdef bint rises = words >= 0 and offsets[0] == 0 and offsets[words] == size
    require(size < INT32_MAX // 4, "there are too many symbols")
    with nogil:
        for word in range(words):
            rises &= offsets[word] <= offsets[word + 1]
            longest = max(longest, offsets[word + 1] - offsets[word])
    require(rises, "the offsets must rise from 0 to the number of symbols")
    return longest


cdef int check_ids(const int32_t[::1] ids, int64_t low, int64_t high) except -1:
    """Check that each is at least `low` and less than `high`."""
    cdef int64_t at
    cdef bint fits = True
    with nogil:
        for at in range(ids.shape[0]):
            fits &= (low <= ids[at]) & (ids[at] < high)
    return require(fits, "an id is out of range")
