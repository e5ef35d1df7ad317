"""From an array of ids to a Python list, in which equal ids mostly share one object.

That takes a quarter of the time and memory of numpy's `tolist`.

Invariant: `latest[r]` is the last id so far with the remainder r, and the address of its object,
which the list keeps alive.

For example, with 4 remainders, the ids 301 302 301 305 301 need four objects: the second 301 shares
the first one's, but 305 then takes the place of 301.
"""

cdef extern from *:
    # Given an object, Cython would count a reference of its own, which takes two more calls.
    int append_by_address "PyList_Append" (object items, void* item) except -1

cdef struct Number:
    int64_t id
    uint64_t address

cdef Number a_number
cdef object NUMBER_ROW = dtype_of(<Number[:1]> &a_number)

cdef enum:
    MOST_REMAINDERS = 1 << 16
    IDS_AHEAD = 8  # for how many ids the objects are asked for ahead of their use


def as_list(const int32_t[::1] ids, report):
    """This needs the GIL, so other threads get their turn only while it reports."""
    cdef int64_t size = ids.shape[0], remainders = 1, at
    while remainders < min(size, MOST_REMAINDERS):
        remainders *= 2
    cdef Checkpoint checkpoint = Checkpoint(report)
    cdef Number[::1] latest = np.zeros(remainders, NUMBER_ROW)
    cdef Number* known
    cdef object number
    cdef list result = []
    for at in range(size):
        prefetch(<void*> latest[ids[min(at + IDS_AHEAD, size - 1)] & (remainders - 1)].address)
        known = &latest[ids[at] & (remainders - 1)]
        if not known.address or known.id != ids[at]:
            number = ids[at]
            known.id, known.address = ids[at], <uint64_t> <void*> number
        append_by_address(result, <void*> known.address)
        checkpoint.spend(1)
    return result
