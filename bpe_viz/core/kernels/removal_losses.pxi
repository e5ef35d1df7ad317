"""Each word's best path, and how much worse it would be without each of its tokens.

Invariants, for the word at hand, with places counted from its start:
- `places[i].total` is the score of the best path to place i, and `last` is that path's last token.
- `following` leads from a place to the next one that has the same last token.

Removing a token changes nothing before the first place where it is a last token. From there on,
`lost` is how much worse the best path to a place gets. Once that has been the same for as many
places as the longest token has characters, it stays so until the token is next a last token, and
the search jumps there. So a long word costs time only around the token's occurrences.

For example, with a: -2, b: -2 and ab: -3, the best path through `abab` scores -6. Without `ab`,
1 is lost at the places 2 and 3, and 2 at place 4, so the removal loss of `ab` is 2.
"""

cdef struct Place:
    int64_t total
    int64_t lost
    int32_t last
    int32_t following

cdef struct Seen:  # what is known about a token
    int32_t met_in  # the last word in which it was a last token
    int32_t first_met_at  # the first such place in that word
    int32_t weighed_in  # the last word for which its loss has been added

cdef Place a_place
cdef Seen a_seen
cdef object PLACE = dtype_of(<Place[:1]> &a_place)
cdef object SEEN = dtype_of(<Seen[:1]> &a_seen)


def removal_losses(Chains ending not None, int64_t first_word, int64_t stop_word, report):
    """Return these words' loss, each token's uses, and the loss that removing it would add."""
    require(not ending.are_starting, "the chains must be those of ending tokens")
    require(0 <= first_word <= stop_word <= ending.text.words, "there are no such words")
    cdef PathWeigher weigher = PathWeigher(ending, Checkpoint(report))
    cdef int64_t word, loss = 0
    with nogil:
        for word in range(first_word, stop_word):
            weigher.find_path(word)
            weigher.weigh_path(word)
            loss -= ending.text.counts[word] * weigher.places[weigher.length].total
    return loss, weigher.uses.base, weigher.losses.base


@cython.final
@cython.internal
cdef class PathWeigher:
    cdef Chains ending
    cdef Checkpoint checkpoint
    cdef int64_t widest  # the length of the longest token that is kept
    cdef int64_t start, length  # of the word at hand
    cdef Place[::1] places
    cdef Seen[::1] seen
    cdef int64_t[::1] uses, losses

    def __cinit__(self, Chains ending, Checkpoint checkpoint):
        cdef int64_t tokens = ending.links.shape[0], longest_word = 0, token, word
        self.ending, self.checkpoint, self.widest = ending, checkpoint, 1
        for token in range(tokens):
            if ending.first_kept[token] == token:
                self.widest = max(self.widest, ending.links[token].length)
        for word in range(ending.text.words):
            longest_word = max(longest_word, ending.text.ends[word] - ending.text.start_of(word))
        self.places, self.seen = np.empty(longest_word + 1, PLACE), np.full(tokens, NONE, SEEN)
        self.uses, self.losses = np.zeros(tokens, np.int64), np.zeros(tokens, np.int64)

    cdef int find_path(self, int64_t word) except -1 nogil:
        """Viterbi. A chain starts with its longest token, which so wins a tie."""
        cdef int64_t end, total, best
        cdef int32_t token, last
        cdef Link* link
        cdef Seen* seen
        self.start = self.ending.text.start_of(word)
        self.length = self.ending.text.ends[word] - self.start
        self.places[0].total = 0
        for end in range(1, self.length + 1):
            token, best, last = self.ending.first(self.start + end), 0, NONE
            while token != NONE:
                link = &self.ending.links[token]
                total = self.places[end - link.length].total + link.score
                if last == NONE or total > best:
                    best, last = total, token
                token = link.shorter
                self.checkpoint.spend(1)
            if last == NONE:
                with gil:
                    require(False, "a character has no token")
            self.places[end].total, self.places[end].last = best, last
        for end in range(self.length, 0, -1):
            seen = &self.seen[self.places[end].last]
            self.places[end].following = seen.first_met_at if seen.met_in == word else INT32_MAX
            seen.met_in, seen.first_met_at = word, end
            self.checkpoint.spend(1)
        return 0

    cdef int weigh_path(self, int64_t word) except -1 nogil:
        cdef int64_t end = self.length, count = self.ending.text.counts[word]
        cdef int32_t token, length
        while end:
            token = self.places[end].last
            length = self.ending.links[token].length
            self.uses[token] += count
            if length > 1 and self.seen[token].weighed_in != word:
                self.seen[token].weighed_in = word
                self.losses[token] += count * self.loss_without(token)
            end -= length
            self.checkpoint.spend(1)
        return 0

    cdef int64_t loss_without(self, int32_t without) except? -1 nogil:
        cdef int64_t end = self.seen[without].first_met_at, upcoming = end, resumed = end
        cdef int64_t settled = 0  # stands for `lost` at the places before `resumed`
        cdef int64_t latest = 0, steady = 0, start, total, best
        cdef int32_t token
        cdef bint found
        cdef Link* link
        cdef Place* place
        while end <= self.length:
            token, best, found = self.ending.first(self.start + end), 0, False
            while token != NONE:
                link = &self.ending.links[token]
                start = end - link.length
                total = self.places[start].total + link.score
                total -= self.places[start].lost if start >= resumed else settled
                if token != without and (not found or total > best):
                    best, found = total, True
                token = link.shorter
                self.checkpoint.spend(1)
            place = &self.places[end]
            place.lost = place.total - best
            steady, latest = steady + 1 if place.lost == latest else 1, place.lost
            if end == upcoming:
                upcoming = place.following
            end += 1
            if steady >= self.widest:
                settled, resumed, end = latest, upcoming, upcoming
        return latest
