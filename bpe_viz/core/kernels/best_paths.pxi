"""Unigram's encoder: Viterbi's best path through all the tokens that fit a text.

Invariants:
- `steps[i]` is the last token of the best path to byte `low + i`, for the bytes up to `reach`.
- No token reaches across `low`, so the path up to there is settled and has been written. That
  keeps `steps` short and in the cache, however long the text is.
- Every character has a token of its own, if only the unknown one, so a path to its end exists
  whatever the scores are.

For example, with the scores a: -1, b: -2 and ab: -2.5, the start of `ab` offers -1 to byte 1 and
-2.5 to byte 2. Byte 1 then offers -3 to byte 2, which is no better, so the path is `ab`.
"""

cdef struct Step:
    double total  # the sum of the scores on the path
    int32_t start  # where its last token starts, from `low`; NONE while no path is known
    int32_t token  # NONE for an unknown character

cdef Step a_step
cdef object STEP = dtype_of(<Step[:1]> &a_step)

cdef enum:
    SETTLE_AFTER = 256  # bytes
    RESCALE_BELOW = -100_000  # where sentencepiece starts its running sum afresh


cdef bint starts_longer(
    Step[::1] steps, int64_t start, int64_t end, Checkpoint checkpoint
) except -1 nogil:
    """Compare the path whose last token is `start:end` with the best one to `end` so far.

    Both are followed back to where they part. Tell whether the first has the longer token there.
    """
    cdef int64_t other_start = steps[end].start, other_end = end
    while start != other_start:
        if start > other_start:
            start, end = steps[start].start, start
        else:
            other_start, other_end = steps[other_start].start, other_start
        checkpoint.spend(1)
    return end > other_end


@cython.final
cdef class BestPaths:
    """`scores` run like the trie's tokens.

    If `sums_like` is "sentencepiece", sums are rounded to 32 bits as in that library. If it is
    "plamo", they are rounded to four decimals, and a tie goes to the longer first token. A
    character without a token is spelled in the `fallback` tokens, if there are any.
    """

    cdef Trie trie
    cdef const double[::1] scores
    cdef double unknown_score
    cdef bint like_sentencepiece, like_plamo
    cdef int32_t[::1] fallback

    def __cinit__(
        self,
        Trie trie not None,
        const double[::1] scores,
        double unknown_score,
        str sums_like not None,
        fallback,
    ):
        require(scores.shape[0] == trie.ids.shape[0], "each token needs a score")
        require(len(fallback) in (0, 256), "there must be a fallback token for each byte")
        self.trie, self.scores, self.unknown_score = trie, scores, unknown_score
        self.like_sentencepiece = sums_like == "sentencepiece"
        self.like_plamo, self.fallback = sums_like == "plamo", np.array(fallback, np.int32)

    def encode(
        self,
        const uint8_t[::1] text,
        const int64_t[::1] offsets,
        int32_t unknown,
        report,
    ):
        """Return all words' tokens end to end, and where each word's begin."""
        cdef int64_t longest = checked_offsets(offsets, text.shape[0])
        cdef int64_t words = offsets.shape[0] - 1, word, size = 0
        cdef Checkpoint checkpoint = Checkpoint(report, text.shape[0])
        cdef Step[::1] steps = np.empty(longest + 1, STEP)
        all_ids, all_bounds = np.empty(text.shape[0], np.int32), np.zeros(words + 1, np.int64)
        cdef int32_t[::1] ids = all_ids
        cdef int64_t[::1] bounds = all_bounds
        with nogil:
            for word in range(words):
                size = self.encode_word(
                    text, offsets[word], offsets[word + 1], steps, unknown, ids, size, checkpoint
                )
                bounds[word + 1] = size
        return all_ids[:size], all_bounds

    cdef int64_t encode_word(
        self,
        const uint8_t[::1] text,
        int64_t start,
        int64_t stop,
        Step[::1] steps,
        int32_t unknown,
        int32_t[::1] ids,
        int64_t size,
        Checkpoint checkpoint,
    ) except -1 nogil:
        """Write the word's tokens from `ids[size]` on, and return where they end."""
        cdef int64_t low = start, reach = start, after, end, node, token, at
        cdef double so_far, total
        cdef Step* step
        steps[0].total = 0
        while start < stop:
            step = &steps[start - low]
            # An unknown character may yet fuse with the next, so the path cannot end in one.
            if start == reach and start - low > SETTLE_AFTER and step.token != NONE:
                size = self.write_path(text, low, start, steps, unknown, ids, size)
                steps[0].total, low, checkpoint.done = step.total, start, start
            so_far = steps[start - low].total
            if self.like_sentencepiece and so_far < RESCALE_BELOW:
                for at in range(start - low, reach - low + 1):
                    steps[at].total = <float> (steps[at].total - so_far)
                so_far = steps[start - low].total

            after = start + 1
            while after < stop and continues_character(text[after]):
                after += 1
            node, end = ROOT, start
            while end < after or (end < stop and node != NONE):
                node = self.trie.child(node, text[end]) if node != NONE else NONE
                token = self.trie.rows[node].token if node != NONE else NONE
                end += 1
                if token == NONE and end != after:
                    continue
                while reach < end:
                    reach += 1
                    steps[reach - low] = Step(0, NONE, NONE)
                total = so_far + (self.unknown_score if token == NONE else self.scores[token])
                if self.like_sentencepiece:
                    total = <float> total
                elif self.like_plamo:
                    total = rint(total * 10_000) / 10_000
                # Only a better path replaces another, so on a tie the longest last token wins.
                step = &steps[end - low]
                if step.start == NONE or total > step.total:
                    step[0] = Step(total, start - low, token)
                elif self.like_plamo and total == step.total:
                    if starts_longer(steps, start - low, end - low, checkpoint):
                        step[0] = Step(total, start - low, token)
            checkpoint.spend(end - start)
            start = after
        checkpoint.done = stop
        return self.write_path(text, low, stop, steps, unknown, ids, size)

    cdef int64_t write_path(
        self,
        const uint8_t[::1] text,
        int64_t low,
        int64_t high,
        Step[::1] steps,
        int32_t unknown,
        int32_t[::1] ids,
        int64_t size,
    ) noexcept nogil:
        """Follow the path backwards, and then turn it round. Return where it ends in `ids`."""
        cdef int64_t first = size, end = high - low, byte, last
        cdef Step* step
        while end:
            step = &steps[end]
            if step.token != NONE:
                ids[size], size = self.trie.ids[step.token], size + 1
            elif self.fallback.shape[0]:
                for byte in range(low + end - 1, low + step.start - 1, -1):
                    ids[size], size = self.fallback[text[byte]], size + 1
            elif unknown >= 0 and (size == first or ids[size - 1] != unknown):
                ids[size], size = unknown, size + 1
            end = step.start
        last = size - 1
        while first < last:
            ids[first], ids[last] = ids[last], ids[first]
            first, last = first + 1, last - 1
        return size
