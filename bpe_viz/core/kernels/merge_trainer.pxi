"""The trainer of BPE and WordPiece. A round touches only its pair's occurrences.

Invariants:
- There is a node for each position. One where a token starts names the pair that starts there, or
  NONE if the token ends its word. Any other has a number below NONE. At a token's last position,
  that is NONE minus the distance to its start, which is how the token before another is found.
- A pair's positions are a stretch of `occurrences`, in rising order. All are written in the round
  that creates the pair, so its count never rises after that. A position is not taken out when its
  node comes to name another pair, but is *stale* from then on.
- A new pair holds the new token, so its other token finds it and no hash table is needed.
- Pairs with the top count wait in the `ties` heap, ordered by the tie rule. Others wait in
  `waiting` under a count that may be too high, and are put right when they surface. Those under
  `floor`, which are most, wait nowhere until both heaps are empty and the floor is lowered.

For example, in `abab` the pair (a, b) has the positions 0 and 2, and (b, a) has 1. Merging (a, b)
into X absorbs 1 and 3. At position 0, a new pair (X, a) starts; the merge at 2 replaces that with
(X, X). Both list position 0, but it is stale for (X, a), and only (X, X) has a count.
"""

cdef struct Node:
    int32_t pair
    int32_t weight  # its word's count. If that is too large, NONE minus the word's number

cdef struct Pair:
    int64_t count
    int32_t left
    int32_t right
    int32_t start  # its stretch of `occurrences`. Until it has one, `stop` counts its positions
    int32_t stop

cdef struct Pending:  # an occurrence of a new pair, until the round is over and all are known
    int32_t position
    int32_t pair

cdef struct Round:  # the columns of `Record.rounds`
    int64_t left
    int64_t right
    int64_t count
    int64_t replaced
    int64_t tied
    int64_t is_forced

cdef Node a_node
cdef Pair a_pair
cdef Pending a_pending
cdef Round a_round
cdef object NODE = dtype_of(<Node[:1]> &a_node)
cdef object PAIR = dtype_of(<Pair[:1]> &a_pair)
cdef object PENDING = dtype_of(<Pending[:1]> &a_pending)
cdef object ROUND = dtype_of(<Round[:1]> &a_round)

cdef enum:  # why training cannot go on, named below as in stop.py
    GOING_ON, ENOUGH_MERGES, NO_PAIRS, MIN_COUNT, TEXT_LIMIT

cdef tuple STOPS = (None, "merges", "no-pairs", "min-count", "text-limit")

cdef enum:
    TOO_RARE = -2  # in place of a winner
    ROUND_COST = 8  # what a round itself takes from the budget
    FLOOR_DIVISOR = 5
    OCCURRENCES_AT_ONCE = 16
    PAIRS_AHEAD = 12  # for how many positions step 0 asks for the pairs ahead of their use
    USUAL_SPAN = 3  # the bytes of a Chinese character, or a short token of English
    CACHED_PAIRS = 1 << 15  # with more pairs of base symbols, step 0 asks for them ahead too


@cython.final
cdef class MergeTrainer:
    """Word `w` is `ids[offsets[w] : offsets[w + 1]]`, and occurs `weights[w]` times.

    `forced` maps rounds, from 1, to the pairs that they must merge if they can. With
    `keeps_steps`, it notes the round that joins each position, and keeps a log of the counts.
    A trainer that is `in_race` serves a `ParityTrainer`, and may get merges that its text lacks.
    Once `report` has raised an error, the finished rounds can be read, but no more can be made.
    """

    # The corpus
    cdef Node[::1] nodes
    cdef const int64_t[::1] weights
    cdef TokenTable tokens
    cdef Pair[::1] pairs
    cdef int32_t[::1] occurrences
    cdef int64_t pair_count, occurrence_count
    cdef KeyMap first_pairs  # the pairs of base symbols; kept only if any will be looked up
    # The candidates
    cdef PairHeap waiting, ties
    cdef int64_t top_count, floor
    cdef int64_t tied  # how many pairs that may merge have the top count, or the top score
    # The round under way
    cdef int64_t winner
    cdef Round picked
    cdef Pending[::1] pending
    cdef int64_t pending_count, first_new_pair
    cdef int32_t round
    # The rules
    cdef int tie_rule
    cdef int64_t min_count, most_text
    cdef bint by_ratio, in_race
    cdef int64_t[:, ::1] forced
    # The record
    cdef Round[::1] rounds
    cdef readonly int64_t finished_rounds
    cdef bint keeps_steps
    cdef LogWriter log
    cdef int64_t[::1] log_ends  # by step
    cdef int32_t[::1] joined_at

    cdef Checkpoint checkpoint
    cdef int64_t budget
    cdef bint is_busy

    def __cinit__(
        self,
        const int32_t[::1] ids,
        const int64_t[::1] offsets,
        const int64_t[::1] weights,
        TokenTable tokens not None,
        *,
        int64_t merges,
        str tie,
        int64_t min_count,
        int64_t most_text,
        bint by_ratio,
        forced,
        bint keeps_steps,
        report,
        bint in_race=False,
    ):
        cdef int64_t size = ids.shape[0]
        checked_offsets(offsets, size)
        check_ids(ids, 0, tokens.base)
        require(weights.shape[0] == offsets.shape[0] - 1, "each word needs a count")
        require(tokens.size == tokens.base, "the token table has been used")
        require(merges >= 0 and most_text < INT32_MAX // 2, "a limit is out of range")
        merges = min(merges, INT32_MAX // 4 if in_race else size + 1)
        self.weights, self.tokens, self.checkpoint = weights, tokens, Checkpoint(report)
        self.tie_rule, self.by_ratio, self.in_race = TIE_RULES[tie], by_ratio, in_race
        self.min_count, self.most_text = min_count, most_text
        self.waiting, self.ties = PairHeap(tokens, FIRST), PairHeap(tokens, self.tie_rule)
        cdef bint looks_up = in_race
        self.forced = np.full((merges, 2), NONE, np.int64)
        for round, (left, right) in forced.items():
            if 1 <= round <= merges and 0 <= min(left, right) and max(left, right) < INT32_MAX:
                self.forced.base[round - 1], looks_up = (left, right), True
        self.rounds, self.log_ends = np.zeros(merges, ROUND), np.zeros(merges + 1, np.int64)
        self.keeps_steps, self.log = keeps_steps, LogWriter()
        # One more position closes the last word.
        self.joined_at = np.empty(size + 1 if keeps_steps else 1, np.int32)
        self.joined_at[self.joined_at.shape[0] - 1] = WORD_START
        # Each position is listed once, and can be absorbed once, which lists two more.
        self.nodes, self.occurrences = np.empty(size, NODE), np.empty(3 * size, np.int32)
        self.pending = np.empty(size, PENDING)
        self.pairs = np.empty(size + 1, PAIR)  # more than real text needs
        cdef KeyMap numbers = KeyMap()
        # Memory is slow the first time it is written, so a second core does that in the meantime.
        clearing = Thread(target=self.occurrences.base[:size].fill, args=[0])
        clearing.start()
        with nogil:
            self.link(ids, offsets, numbers)
        clearing.join()
        with nogil:
            self.list_first_pairs()
        self.first_pairs = numbers if looks_up else None

    def advance(self, int64_t budget):
        """Make rounds until about `budget` occurrences are merged. Return why it ended, if so."""
        require(not self.is_busy, "the trainer is in the middle of a round")
        cdef int stop = GOING_ON
        self.budget, self.is_busy = budget, True
        with nogil:
            while stop == GOING_ON and self.budget > 0:
                stop = self.make_round()
        self.is_busy = False
        if self.finished_rounds == self.rounds.shape[0]:
            stop = ENOUGH_MERGES
        return STOPS[stop]

    def record(self):
        """Return views of the finished rounds, of their log's columns and ends, and `joined_at`."""
        cdef LogWriter log = self.log
        steps, size = self.finished_rounds, self.log_ends[self.finished_rounds]
        rounds = self.rounds.base.view(np.int64).reshape(-1, sizeof(Round) // sizeof(int64_t))
        columns = log.pairs.base, log.counts.base, log.firsts.base, log.untils.base
        ends = self.log_ends.base[: steps + 1]
        return rounds[:steps], [column[:size] for column in columns], ends, self.joined_at.base

    # Step 0

    cdef int link(
        self, const int32_t[::1] ids, const int64_t[::1] offsets, KeyMap numbers
    ) except -1 nogil:
        """Make the nodes, and count the pairs of base symbols."""
        cdef int64_t word, at, start, last, number, weight
        cdef int32_t stored
        cdef Pair* pair
        cdef double total = 0
        for word in range(self.weights.shape[0]):
            start, last, weight = offsets[word], offsets[word + 1] - 1, self.weights[word]
            total += <double> weight * (last + 1 - start)
            if weight < 1 or total > 0.75 * INT64_MAX:
                with gil:
                    require(False, "the counts must be positive, and fit in 64 bits together")
            stored = weight if weight <= INT32_MAX else NONE - word
            for at in range(start, last):
                if numbers.size > CACHED_PAIRS and at + 2 * PAIRS_AHEAD < ids.shape[0]:
                    self.expect_first_pairs(ids, at, numbers)
                number = numbers.get(pair_key(ids[at], ids[at + 1]))
                if number == NONE:
                    numbers.reserve(1, self.checkpoint)
                    number = self.pair_count
                    numbers.put(pair_key(ids[at], ids[at + 1]), number)
                    self.pairs[number] = Pair(0, ids[at], ids[at + 1], 0, 0)
                    self.pair_count += 1
                pair = &self.pairs[number]
                pair.count, pair.stop = pair.count + weight, pair.stop + 1
                self.nodes[at] = Node(number, stored)
                if self.keeps_steps:
                    self.joined_at[at + 1] = NEVER
                self.checkpoint.spend(1)
            if start <= last:
                self.nodes[last] = Node(NONE, stored)
                self.tokens.tokens[ids[last]].uses += weight
                if self.keeps_steps:
                    self.joined_at[start] = WORD_START
            self.checkpoint.spend(1)
        # Any use of a symbol but at a word's end begins a pair.
        for number in range(self.pair_count):
            self.tokens.tokens[self.pairs[number].left].uses += self.pairs[number].count
        return 0

    cdef inline void expect_first_pairs(
        self, const int32_t[::1] ids, int64_t at, KeyMap numbers
    ) noexcept nogil:
        """Ask for the slot of a pair far ahead, and for the row of one whose slot has come."""
        cdef int64_t near = at + PAIRS_AHEAD, far = at + 2 * PAIRS_AHEAD
        numbers.expect(pair_key(ids[far - 1], ids[far]))
        prefetch(&self.pairs[0] + numbers.get(pair_key(ids[near - 1], ids[near])))

    cdef int list_first_pairs(self) except -1 nogil:
        cdef int64_t at, number
        self.make_stretches(0, 0)
        for at in range(self.nodes.shape[0]):
            if self.pair_count > CACHED_PAIRS and at + 2 * PAIRS_AHEAD < self.nodes.shape[0]:
                prefetch(&self.pairs[0] + self.nodes[at + 2 * PAIRS_AHEAD].pair)
                number = max(self.nodes[at + PAIRS_AHEAD].pair, 0)
                prefetch(&self.occurrences[0] + self.pairs[number].stop)
            if self.nodes[at].pair != NONE:
                self.list_occurrence(at, self.nodes[at].pair)
            self.checkpoint.spend(1)
        self.floor = 1
        for number in range(self.pair_count):
            self.floor = max(self.floor, self.pairs[number].count + 1)
        if self.keeps_steps:
            self.log.reserve(0, self.pair_count, self.checkpoint)
            for number in range(self.pair_count):
                self.log.introduce(number, 0)
            self.write_log()
        return 0

    # A round

    cdef int make_round(self) except -1 nogil:
        cdef int stop = self.pick()
        if stop == GOING_ON:
            self.play(self.picked, self.winner)
        return stop

    cdef int pick(self) except -1 nogil:
        """Set `winner` and `picked` for the next round, or return why there is none."""
        if self.round == self.rounds.shape[0]:
            return ENOUGH_MERGES
        cdef int64_t winner = self.winner_by_ratio() if self.by_ratio else self.winner_by_count()
        cdef int64_t forced = self.forced_pair()
        if forced != NONE:
            winner = forced
        elif winner == NONE:
            return NO_PAIRS
        elif winner == TOO_RARE or self.pairs[winner].count < self.min_count:
            return MIN_COUNT
        cdef Pair* pair = &self.pairs[winner]
        cdef int64_t text = self.tokens.text_size(pair.left) + self.tokens.text_size(pair.right)
        if self.tokens.total_text_size() + text > self.most_text:
            return TEXT_LIMIT
        self.winner = winner
        self.picked = Round(pair.left, pair.right, pair.count, 0, self.tied, forced != NONE)
        return GOING_ON

    cdef int64_t follow(self, Round picked) except -1 nogil:
        """Play a round that was picked in another text. Its pair need not occur in this one."""
        return self.play(picked, self.find_pair(picked.left, picked.right))

    cdef int64_t play(self, Round picked, int64_t winner) except -1 nogil:
        """Make the round's token, and merge the pair `winner`. Return how often it was replaced."""
        cdef Round* row = &self.rounds[self.round]
        row[0] = picked
        self.round += 1
        self.tokens.add(picked.left, picked.right, self.checkpoint)
        cdef Token* token = &self.tokens.tokens[self.tokens.size - 1]
        token.first_pair = self.first_new_pair = self.pair_count
        self.budget -= ROUND_COST
        cdef Pair pair
        if winner != NONE:
            pair = self.pairs[winner]  # a copy, of how it was before the merge
            self.reserve(pair.stop - pair.start)
            self.budget -= pair.stop - pair.start
            row.replaced = token.uses = self.merge(winner)
            self.tokens.tokens[pair.left].uses -= token.uses
            self.tokens.tokens[pair.right].uses -= token.uses
            self.list_new_pairs(pair.start, pair.stop)
        if self.keeps_steps:
            self.write_log()
        self.finished_rounds = self.round
        return row.replaced

    cdef int reserve(self, int64_t positions) except -1 nogil:
        """Make room for the pairs that a merge at this many positions can create."""
        # The new token can meet each token on either side. Each new pair may replace an old one.
        cdef int64_t known = self.pair_count, new = 2 * min(positions, self.tokens.size)
        if known + new > self.pairs.shape[0]:
            with gil:
                self.pairs = enlarged(self.pairs.base, known, known + new, self.checkpoint)
        if self.keeps_steps:
            self.log.reserve(known, 2 * new + 1, self.checkpoint)
        return 0

    # Picking the winner

    cdef int64_t winner_by_count(self) except -3 nogil:
        """Return the pair that the rules pick, or NONE. Bring `top_count` and `tied` up to date."""
        cdef int64_t number
        while self.ties.size and self.pairs[self.ties.items[0].pair].count != self.top_count:
            self.enqueue(self.ties.pop())
        while True:
            while self.waiting.size:
                if self.ties.size and -self.waiting.items[0].key != self.top_count:
                    break
                self.top_count = -self.waiting.items[0].key
                self.enqueue(self.waiting.pop())
            if self.ties.size:
                return self.ties.items[0].pair
            if self.floor == 1:
                return NONE
            self.floor = max(1, self.floor // FLOOR_DIVISOR)
            for number in range(self.pair_count):
                if self.pairs[number].count >= self.floor:
                    self.enqueue(number)
            self.checkpoint.spend(self.pair_count)

    cdef inline int enqueue(self, int64_t number) except -1 nogil:
        cdef Pair* pair = &self.pairs[number]
        self.checkpoint.spend(1)
        if pair.count < self.floor or not self.tokens.may_merge(pair.left, pair.right):
            return 0
        self.checkpoint.spend(ROUND_COST)
        if pair.count != self.top_count:
            return self.waiting.push(-pair.count, number, self.checkpoint)
        self.tied += 1
        return self.ties.push(self.tie_key(number), number, self.checkpoint)

    cdef int64_t winner_by_ratio(self) except -3 nogil:
        """Return the pair with the best count / (left × right), or NONE, or TOO_RARE.

        A merge changes the score of every pair with either half, so all pairs are looked at.
        Scores that floats cannot tell apart are cross-multiplied. The products may overflow, but
        their difference is small, and so still right.
        """
        cdef int64_t best = NONE, number, lead
        cdef uint64_t left, right, best_count = 0, best_parts = 1
        cdef double score, best_score = 0
        cdef Pair* pair
        self.tied = 0
        self.budget -= self.pair_count >> 4
        for number in range(self.pair_count):
            self.checkpoint.spend(1)
            pair = &self.pairs[number]
            if pair.count < max(self.min_count, 1):
                if best == NONE and pair.count and self.tokens.may_merge(pair.left, pair.right):
                    best = TOO_RARE
                continue
            left, right = self.tokens.tokens[pair.left].uses, self.tokens.tokens[pair.right].uses
            score = pair.count / (<double> <int64_t> left * <int64_t> right)
            if score < best_score * (1 - 1e-14) or not self.tokens.may_merge(pair.left, pair.right):
                continue
            lead = 1
            if score <= best_score * (1 + 1e-14):
                lead = <int64_t> (<uint64_t> pair.count * best_parts - best_count * left * right)
            if lead < 0:
                continue
            self.tied = 1 if lead else self.tied + 1
            if lead or self.ties.precedes(self.tie_key(number), self.tie_key(best)):
                best, best_score, best_count, best_parts = number, score, pair.count, left * right
        return best

    cdef int64_t forced_pair(self) noexcept nogil:
        """Return the pair that this round is to merge, if it occurs and may merge; else NONE."""
        cdef int64_t left = self.forced[self.round, 0], right = self.forced[self.round, 1]
        if left == NONE or max(left, right) >= self.tokens.size:
            return NONE
        return self.find_pair(left, right) if self.tokens.may_merge(left, right) else NONE

    cdef int64_t find_pair(self, int32_t left, int32_t right) noexcept nogil:
        """Return the pair of these two tokens, or NONE if it does not occur."""
        cdef int64_t younger = max(left, right), stop = self.pair_count, number
        cdef Pair* pair
        if younger < self.tokens.base:
            number = self.first_pairs.get(pair_key(left, right))
            return number if number != NONE and self.pairs[number].count else NONE
        # It was created in the round that made the younger of its tokens.
        if younger + 1 < self.tokens.size:
            stop = self.tokens.tokens[younger + 1].first_pair
        for number in range(self.tokens.tokens[younger].first_pair, stop):
            pair = &self.pairs[number]
            if pair.left == left and pair.right == right and pair.count:
                return number
        return NONE

    cdef inline int64_t tie_key(self, int64_t number) noexcept nogil:
        if self.tie_rule == FIRST:
            return self.earliest(number)
        return pair_key(self.pairs[number].left, self.pairs[number].right)

    cdef inline int32_t earliest(self, int64_t number) noexcept nogil:
        """Return the first position of a pair that occurs, and drop the stale ones before it."""
        cdef Pair* pair = &self.pairs[number]
        while self.nodes[self.occurrences[pair.start]].pair != number:
            pair.start += 1
        return self.occurrences[pair.start]

    # Merging

    cdef int64_t merge(self, int64_t winner) except -1 nogil:
        """Replace a pair everywhere. Return how often, by the words' counts.

        It goes in batches, so that memory can be asked for well ahead of its use: first a batch's
        nodes, and then, for those that are not stale, the pairs beside them.
        """
        cdef int64_t low = self.pairs[winner].start, stop = self.pairs[winner].stop
        cdef int64_t left_span = self.tokens.tokens[self.pairs[winner].left].span, replaced = 0
        cdef int64_t span = self.tokens.tokens[self.tokens.size - 1].span, high, kept, item, at
        self.pending_count = 0
        for item in range(low, min(low + OCCURRENCES_AT_ONCE, stop)):
            self.expect_nodes(self.occurrences[item], span)
        while low < stop:
            high, kept = min(low + OCCURRENCES_AT_ONCE, stop), low
            for item in range(low, high):
                at = self.occurrences[kept] = self.occurrences[item]
                kept += self.nodes[at].pair == winner
            for item in range(low, kept):
                self.expect_neighbours(self.occurrences[item], left_span)
            for item in range(high, min(high + OCCURRENCES_AT_ONCE, stop)):
                self.expect_nodes(self.occurrences[item], span)
            for item in range(low, kept):
                # In `aaa`, the second occurrence of (a, a) is gone once the first is merged.
                if self.nodes[self.occurrences[item]].pair == winner:
                    replaced += self.merge_at(self.occurrences[item], left_span)
            self.checkpoint.spend(2 * (high - low))
            low = high
        return replaced

    cdef inline void expect_nodes(self, int64_t at, int64_t span) noexcept nogil:
        """Ask for the end of an occurrence, and for about where the token before it starts."""
        prefetch(&self.nodes[at] - USUAL_SPAN)
        prefetch(&self.nodes[at] + span - 1)

    cdef inline void expect_neighbours(self, int64_t at, int64_t left_span) noexcept nogil:
        prefetch(&self.pairs[0] + self.nodes[at + left_span].pair)
        prefetch(&self.pairs[0] + self.nodes[self.start_before(at)].pair)

    cdef inline int64_t start_before(self, int64_t at) noexcept nogil:
        """Return where the token before this one starts. It may be the last of another word.

        The first position has none before it, and gets the last token of the last word.
        """
        at = (at if at else self.nodes.shape[0]) - 1
        return at + min(self.nodes[at].pair - NONE, 0)

    cdef inline int64_t merge_at(self, int64_t at, int64_t left_span) noexcept nogil:
        """Join the two tokens at this position, and return their word's count."""
        cdef Node* node = &self.nodes[at]
        cdef Node* absorbed = &self.nodes[at + left_span]
        cdef int32_t new = self.tokens.size - 1, following = absorbed.pair, id
        cdef int64_t before = self.start_before(at), span = self.tokens.tokens[new].span
        cdef int64_t weight = node.weight if node.weight > 0 else self.weights[NONE - node.weight]
        cdef int32_t preceding = self.nodes[before].pair
        cdef Token* neighbour
        self.lower(node.pair, weight)
        node.pair, absorbed.pair = NONE, NONE - left_span
        self.nodes[at + span - 1].pair = NONE - (span - 1)
        if preceding != NONE:
            self.lower(preceding, weight)
            id = self.pairs[preceding].left
            neighbour = &self.tokens.tokens[id]
            if neighbour.as_left < self.first_new_pair:
                neighbour.as_left = self.new_pair(id, new)
            self.add_occurrence(before, neighbour.as_left, weight)
        if following != NONE:
            self.lower(following, weight)
            id = self.pairs[following].right
            neighbour = &self.tokens.tokens[id]
            if neighbour.as_right < self.first_new_pair:
                neighbour.as_right = self.new_pair(new, id)
            self.add_occurrence(at, neighbour.as_right, weight)
        if self.keeps_steps:
            self.joined_at[at + left_span] = self.round
        return weight

    cdef inline void lower(self, int64_t number, int64_t weight) noexcept nogil:
        cdef Pair* pair = &self.pairs[number]
        if pair.count == self.top_count and number < self.first_new_pair:
            self.tied -= self.tokens.may_merge(pair.left, pair.right)
        pair.count -= weight
        if self.keeps_steps:
            self.log.touch(number, self.round)

    cdef inline int32_t new_pair(self, int32_t left, int32_t right) noexcept nogil:
        self.pairs[self.pair_count] = Pair(0, left, right, 0, 0)
        if self.keeps_steps:
            self.log.introduce(self.pair_count, self.round)
        self.pair_count += 1
        return self.pair_count - 1

    cdef inline void add_occurrence(
        self, int32_t at, int32_t number, int64_t weight
    ) noexcept nogil:
        self.nodes[at].pair = number
        self.pending[self.pending_count] = Pending(at, number)
        self.pending_count += 1
        self.pairs[number].count += weight
        self.pairs[number].stop += 1

    # After the merge

    cdef int list_new_pairs(self, int64_t free, int64_t free_stop) except -1 nogil:
        cdef int64_t item, number
        self.make_stretches(free, free_stop)
        for item in range(self.pending_count):
            self.list_occurrence(self.pending[item].position, self.pending[item].pair)
            self.checkpoint.spend(1)
        if not self.by_ratio:
            for number in range(self.first_new_pair, self.pair_count):
                self.enqueue(number)
        return 0

    cdef void make_stretches(self, int64_t free, int64_t free_stop) noexcept nogil:
        """Give each new pair an empty stretch. The winner's old one is used while it lasts."""
        cdef int64_t number
        cdef Pair* pair
        for number in range(self.first_new_pair, self.pair_count):
            pair = &self.pairs[number]
            if free + pair.stop <= free_stop:
                pair.start = free
                free += pair.stop
            else:
                pair.start = self.occurrence_count
                self.occurrence_count += pair.stop
            pair.stop = pair.start

    cdef inline void list_occurrence(self, int32_t at, int64_t number) noexcept nogil:
        self.occurrences[self.pairs[number].stop] = at
        self.pairs[number].stop += 1

    cdef int write_log(self) except -1 nogil:
        cdef int64_t item, number
        cdef Pair* pair
        for item in range(self.log.touched_size):
            number = self.log.touched[item]
            pair = &self.pairs[number]
            self.log.close(number, self.round)
            if pair.count:
                self.log.open(
                    number, pair_key(pair.left, pair.right), pair.count, self.earliest(number)
                )
            self.checkpoint.spend(4)
        self.log.touched_size, self.log_ends[self.round] = 0, self.log.size
        return 0
