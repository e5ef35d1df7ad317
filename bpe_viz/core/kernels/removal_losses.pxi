"""Each word's best path, and how much worse it would be without each of its tokens.

Invariants, for the word at hand, with places counted from its start:
- `places[i].total` is the score of the best path to place i, and `last` is that path's last token.
  `lead` is how far it is ahead of the best path that ends in another token.
- `reach` is the furthest place whose best path goes through this one. On the word's own best path,
  that is the word's end.
- A place *matters* if it is on that path, or if its reach comes within a token's length of a later
  place that matters and has the same last token. Losing any other place never reaches the path.

A search starts at a place that matters, and goes on without that place's last token. `lost` is how
much worse the best path to each place gets. Once that has been the same for as many places as the
longest token has characters, it stays so until the token next matters, and the search ends. A
token's loss is the sum over its searches, so a long word costs time only around the token's uses.

No place can lose less than the least of those just before it, which is the `floor`. So a path that
loses no more than the floor and its lead is still the best, and the others need not be tried.

For example, with a: -2, b: -2 and ab: -3, the best path through `abab` scores -6. Without `ab`,
1 is lost at the places 2 and 3, and 2 at place 4, so the removal loss of `ab` is 2.
"""

cdef struct Place:
    int64_t total
    int64_t lead
    int64_t lost
    int32_t last
    int32_t reach  # NONE, once the place is known not to matter

cdef extern from *:
    const int64_t NO_PATH "(INT64_MIN + 1)"  # lower than any score

cdef Place a_place
cdef object PLACE = dtype_of(<Place[:1]> &a_place)


def removal_losses(Chains ending not None, bint second_half, report):
    """Return each token's uses in one half of the text, and the loss that removing it would add.

    The word in the middle may be the whole text. So the halves share it: the first takes its even
    tokens, and the second its odd ones.
    """
    require(not ending.are_starting, "the chains must be those of ending tokens")
    cdef PathWeigher weigher = PathWeigher(ending, Checkpoint(report))
    cdef int64_t words = ending.text.words, word
    cdef int64_t middle = np.searchsorted(ending.text.ends, ending.text.size // 2)
    cdef int64_t first_word = middle if second_half else 0
    cdef int64_t stop_word = words if second_half else min(middle + 1, words)
    with nogil:
        for word in range(first_word, stop_word):
            weigher.find_path(word)
            weigher.find_what_matters()
            weigher.weigh(word, 1 - second_half if word == middle else NONE)
    return weigher.uses.base, weigher.losses.base


@cython.final
@cython.internal
cdef class PathWeigher:
    cdef Chains ending
    cdef Checkpoint checkpoint
    cdef int64_t widest  # the length of the longest token that is kept
    cdef int64_t start, length  # of the word at hand
    cdef Place[::1] places
    # By token, as positions of the text, so that what an earlier word has left is told apart.
    cdef int32_t[::1] next_mattering, searched_until
    cdef int64_t[::1] uses, losses

    def __cinit__(self, Chains ending, Checkpoint checkpoint):
        cdef int64_t tokens = ending.links.shape[0], longest_word = 0, token, word
        self.ending, self.checkpoint, self.widest = ending, checkpoint, 1
        for token in range(tokens):
            if ending.first_kept[token] == token:
                self.widest = max(self.widest, ending.links[token].length)
        for word in range(ending.text.words):
            longest_word = max(longest_word, ending.text.length_of(word))
        self.places = np.empty(longest_word + 1, PLACE)
        self.next_mattering, self.searched_until = np.zeros((2, tokens), np.int32)
        self.uses, self.losses = np.zeros(tokens, np.int64), np.zeros(tokens, np.int64)

    cdef int find_path(self, int64_t word) except -1 nogil:
        """Viterbi. A chain starts with its longest token, which so wins a tie."""
        cdef int64_t end, total, best, second
        cdef int32_t token, last
        cdef Link* link
        self.start, self.length = self.ending.text.start_of(word), self.ending.text.length_of(word)
        self.places[0].total = 0
        for end in range(1, self.length + 1):
            token, last = self.ending.first(self.start + end), NONE
            best = second = NO_PATH
            while token != NONE:
                link = &self.ending.links[token]
                total = self.places[end - link.length].total + link.score
                second = max(second, min(best, total))
                best, last = max(best, total), token if total > best else last
                token = link.shorter
                self.checkpoint.spend(1)
            if last == NONE:
                with gil:
                    require(False, "a character has no token")
            self.places[end] = Place(best, best - second, 0, last, end)
        return 0

    cdef int find_what_matters(self) except -1 nogil:
        cdef int64_t end, following
        cdef Place* place
        cdef Place* before
        for end in range(self.length, 0, -1):
            place = &self.places[end]
            before = &self.places[end - self.ending.links[place.last].length]
            before.reach = max(before.reach, place.reach)
            following = self.next_mattering[place.last] - self.start
            if place.reach == self.length or 0 < following <= place.reach + self.widest:
                self.next_mattering[place.last] = self.start + end
            else:
                place.reach = NONE
            self.checkpoint.spend(1)
        return 0

    cdef int weigh(self, int64_t word, int skipped) except -1 nogil:
        """It leaves out the tokens whose lowest bit is `skipped`, unless that is NONE."""
        cdef int64_t end, count = self.ending.text.counts[word]
        cdef int32_t token
        for end in range(1, self.length + 1):
            token = self.places[end].last
            self.checkpoint.spend(1)
            if self.places[end].reach == NONE or token & 1 == skipped:
                continue
            if self.places[end].reach == self.length:
                self.uses[token] += count
            if self.ending.links[token].length > 1:
                if self.searched_until[token] < self.start + end:
                    self.losses[token] += count * self.search(token, end)
        return 0

    cdef int64_t search(self, int32_t without, int64_t first) except? -1 nogil:
        """Return what is lost, from the place `first` until that has settled."""
        cdef int64_t end = first, latest = 0, steady = 0, parent, lost
        cdef int64_t floor = 0, next_floor = INT64_MAX, floor_due = first + self.widest
        cdef Place* place
        while end <= self.length and steady < self.widest:
            if end == floor_due:
                floor, next_floor, floor_due = next_floor, INT64_MAX, end + self.widest
            place = &self.places[end]
            parent = end - self.ending.links[place.last].length
            lost = self.places[parent].lost if parent >= first else 0
            if place.last == without or lost - floor > place.lead:
                lost = place.total - self.best_without(without, first, end)
            place.lost, next_floor = lost, min(next_floor, lost)
            steady, latest = steady + 1 if place.lost == latest else 1, place.lost
            end += 1
            self.checkpoint.spend(1)
        self.searched_until[without] = self.start + end - 1
        return latest

    cdef inline int64_t best_without(
        self, int32_t without, int64_t first, int64_t end
    ) except? -1 nogil:
        """Return the score of the best path to this place that does not use this token."""
        cdef int32_t token = self.ending.first(self.start + end)
        cdef int64_t best = INT64_MIN, total, lost
        cdef Link* link
        while token != NONE:
            link = &self.ending.links[token]
            lost = self.places[end - link.length].lost
            total = self.places[end - link.length].total + link.score
            total -= lost if end - link.length >= first else 0
            best = max(best, INT64_MIN if token == without else total)
            token = link.shorter
            self.checkpoint.spend(1)
        return best
