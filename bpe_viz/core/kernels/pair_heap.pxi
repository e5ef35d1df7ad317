"""A binary heap of pairs, in which the trainer's candidates wait.

Invariant: no item precedes its parent, which for item `i` is item `(i - 1) // 2`. So item 0 is
the first by the heap's rule.

For example, pushing the keys 5, 3 and 4 gives the items 3 5 4. Popping takes the 3 and leaves 4 5.
"""

cdef struct HeapItem:
    int64_t key
    int64_t pair

cdef HeapItem a_heap_item
cdef object HEAP_ITEM = dtype_of(<HeapItem[:1]> &a_heap_item)


@cython.final
@cython.internal
cdef class PairHeap:
    cdef HeapItem[::1] items
    cdef int64_t size
    cdef TokenTable tokens
    cdef int rule  # a tie rule; under FIRST, the smallest key simply comes first

    def __cinit__(self, TokenTable tokens, int rule):
        self.items, self.tokens, self.rule = np.empty(64, HEAP_ITEM), tokens, rule

    cdef inline bint precedes(self, int64_t a, int64_t b) noexcept nogil:
        return self.tokens.precedes(a, b, self.rule)

    cdef int push(self, int64_t key, int64_t pair, Checkpoint checkpoint) except -1 nogil:
        cdef int64_t at = self.size
        if at == self.items.shape[0]:
            with gil:
                self.items = enlarged(self.items.base, at, at + 1, checkpoint)
        while at and self.precedes(key, self.items[(at - 1) >> 1].key):
            self.items[at] = self.items[(at - 1) >> 1]
            at = (at - 1) >> 1
        self.items[at] = HeapItem(key, pair)
        self.size += 1
        return 0

    cdef int64_t pop(self) noexcept nogil:
        """Remove the first item, and return its pair."""
        cdef int64_t first = self.items[0].pair, at = 0, child = 1
        self.size -= 1
        cdef HeapItem last = self.items[self.size]
        while child < self.size:
            if child + 1 < self.size:
                child += self.precedes(self.items[child + 1].key, self.items[child].key)
            if not self.precedes(self.items[child].key, last.key):
                break
            self.items[at] = self.items[child]
            at, child = child, 2 * child + 1
        self.items[at] = last
        return first
