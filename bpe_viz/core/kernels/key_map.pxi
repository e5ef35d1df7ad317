"""The hash table that the other kernels use, from 64-bit keys to numbers that are not negative.

Invariants:
- The number of slots is a power of two, and at least half of them are free.
- A key stands in the first slot, from its home on, that was free when it came. None is removed.

For example, with 8 slots, two keys whose home is 7 stand in the slots 7 and 0. The search for a
third key with that home passes both, and ends at slot 1, which is free.
"""

cdef struct Slot:
    uint64_t key
    int64_t number_plus_one  # so that a slot of zeros is free

cdef enum:
    SLOTS_A_PAGE = 256
    SLOTS_CLAIMED = 1 << 21  # more would take too long for a step that cannot be stopped

cdef Slot a_slot
cdef object SLOT = dtype_of(<Slot[:1]> &a_slot)


cdef inline uint64_t scrambled(uint64_t key) noexcept nogil:
    """Return a number whose high bits differ even for similar keys."""
    return (key ^ key >> 29) * 0x2545F4914F6CDD1DULL


cdef inline uint64_t pair_key(int32_t left, int32_t right) noexcept nogil:
    return <uint64_t> <uint32_t> left << 32 | <uint32_t> right


@cython.final
cdef class KeyMap:
    cdef Slot[::1] slots
    cdef int64_t size

    def __cinit__(self, int64_t room=0):
        self.slots = np.zeros(2 << int(room).bit_length(), SLOT)
        # The system would make each page twice if a search read it before anything is written.
        cdef int64_t page
        for page in range(min(self.slots.shape[0], SLOTS_CLAIMED) // SLOTS_A_PAGE):
            self.slots[page * SLOTS_A_PAGE].key = 0

    cdef inline int64_t home(self, uint64_t key) noexcept nogil:
        return scrambled(key) >> 32 & (self.slots.shape[0] - 1)

    cdef inline void expect(self, uint64_t key) noexcept nogil:
        prefetch(&self.slots[self.home(key)])

    cdef inline Slot* slot_of(self, uint64_t key) noexcept nogil:
        """Return the slot where this key is, or would be."""
        cdef int64_t at = self.home(key)
        while self.slots[at].key != key and self.slots[at].number_plus_one:
            at = (at + 1) & (self.slots.shape[0] - 1)
        return &self.slots[at]

    cdef inline int64_t get(self, uint64_t key) noexcept nogil:
        """Return the key's number, or NONE if it has none."""
        return self.slot_of(key).number_plus_one - 1

    cdef inline int64_t number(self, uint64_t key) noexcept nogil:
        """Return the key's number. New keys are numbered from 0, and need reserved room."""
        cdef Slot* slot = self.slot_of(key)
        if not slot.number_plus_one:
            self.size += 1
            slot.key, slot.number_plus_one = key, self.size
        return slot.number_plus_one - 1

    cdef inline void put(self, uint64_t key, int64_t number) noexcept nogil:
        """Give the key this number. A new key needs reserved room."""
        cdef Slot* slot = self.slot_of(key)
        self.size += not slot.number_plus_one
        slot.key, slot.number_plus_one = key, number + 1

    cdef inline int reserve(self, int64_t more, Checkpoint checkpoint) except -1 nogil:
        if 2 * (self.size + more) > self.slots.shape[0]:
            self.grow(self.size + more, checkpoint)
        return 0

    cdef int grow(self, int64_t room, Checkpoint checkpoint) except -1 with gil:
        cdef KeyMap larger = KeyMap(room)
        cdef int64_t at
        with nogil:
            for at in range(self.slots.shape[0]):
                if self.slots[at].number_plus_one:
                    larger.slot_of(self.slots[at].key)[0] = self.slots[at]
                    checkpoint.spend(1)
        self.slots = larger.slots
        return 0
