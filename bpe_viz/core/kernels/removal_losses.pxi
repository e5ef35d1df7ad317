"""Each word's best path, and how much worse it would be without each of its tokens.

Invariants, for the word at hand, with places counted from its start:
- `places[i].total` is the score of the best path to place i, and `last` is that path's last token.
- `following` leads from a place to the next one that has the same last token.

Removing a token changes nothing before the first place where it is a last token. From there on,
`lost` is how much worse the best path to a place gets. Once that has been the same for as many
places as the longest token has characters, it stays so until the token is next a last token, and
the search jumps there. So a long word costs time only around the token's occurrences. No later
place can lose less than that settled amount, so one whose own path loses no more keeps that path.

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

cdef enum:
    PLACES_AROUND = 6  # a search reads about this far back, and twice as far on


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
            weigher.weigh_path(word, 1 - second_half if word == middle else NONE)
    return weigher.uses.base, weigher.losses.base


@cython.final
@cython.internal
cdef class PathWeigher:
    cdef Chains ending
    cdef Checkpoint checkpoint
    cdef int64_t widest  # the length of the longest token that is kept
    cdef int64_t start, length  # of the word at hand
    cdef int64_t settled, resumed  # `settled` stands for `lost` at the places before `resumed`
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
            longest_word = max(longest_word, ending.text.length_of(word))
        self.places, self.seen = np.empty(longest_word + 1, PLACE), np.full(tokens, NONE, SEEN)
        self.uses, self.losses = np.zeros(tokens, np.int64), np.zeros(tokens, np.int64)

    cdef int find_path(self, int64_t word) except -1 nogil:
        """Viterbi. A chain starts with its longest token, which so wins a tie."""
        cdef int64_t end, total, best
        cdef int32_t token, last
        cdef Link* link
        cdef Seen* seen
        self.start, self.length = self.ending.text.start_of(word), self.ending.text.length_of(word)
        self.places[0].total = 0
        for end in range(1, self.length + 1):
            token, best, last = self.ending.first(self.start + end), INT64_MIN, NONE
            while token != NONE:
                link = &self.ending.links[token]
                total = self.places[end - link.length].total + link.score
                best, last = max(best, total), token if total > best else last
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

    cdef int weigh_path(self, int64_t word, int skipped) except -1 nogil:
        """It leaves out the tokens whose lowest bit is `skipped`, unless that is NONE."""
        cdef int64_t end = self.length, count = self.ending.text.counts[word]
        cdef int32_t token, length
        while end:
            token = self.places[end].last
            length = self.ending.links[token].length
            end -= length
            self.checkpoint.spend(1)
            if token & 1 == skipped:
                continue
            self.uses[token] += count
            if length > 1 and self.seen[token].weighed_in != word:
                self.seen[token].weighed_in = word
                self.losses[token] += count * self.loss_without(token)
        return 0

    cdef int64_t loss_without(self, int32_t without) except? -1 nogil:
        cdef int64_t end = self.seen[without].first_met_at, upcoming = end
        cdef int64_t latest = 0, steady = 0
        cdef Place* place
        self.settled, self.resumed = 0, end
        while end <= self.length:
            place = &self.places[end]
            if end == upcoming:
                upcoming = place.following
                self.expect(upcoming)
            place.lost = self.lost_at(end - self.ending.links[place.last].length)
            if place.last == without or place.lost != self.settled:
                place.lost = place.total - self.best_without(without, end)
            steady, latest = steady + 1 if place.lost == latest else 1, place.lost
            end += 1
            if steady >= self.widest:
                self.settled, self.resumed, end = latest, upcoming, upcoming
            self.checkpoint.spend(1)
        return latest

    cdef inline int64_t lost_at(self, int64_t place) noexcept nogil:
        cdef int64_t lost = self.places[place].lost
        return lost if place >= self.resumed else self.settled

    cdef inline int64_t best_without(self, int32_t without, int64_t end) except? -1 nogil:
        """Return the score of the best path to this place that does not use this token."""
        cdef int32_t token = self.ending.first(self.start + end)
        cdef int64_t best = INT64_MIN, start, total
        cdef Link* link
        while token != NONE:
            link = &self.ending.links[token]
            start = end - link.length
            total = self.places[start].total - self.lost_at(start) + link.score
            best = max(best, INT64_MIN if token == without else total)
            token = link.shorter
            self.checkpoint.spend(1)
        return best

    cdef inline void expect(self, int64_t place) noexcept nogil:
        """Ask for the places around one that the search will jump to."""
        cdef int64_t near
        if place <= self.length:
            prefetch(&self.ending.longest[self.start + place])
            for near in range(place - PLACES_AROUND, place + 2 * PLACES_AROUND, 2):
                prefetch(&self.places[0] + near)
