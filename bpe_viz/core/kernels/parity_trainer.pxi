"""The trainer of parity-aware BPE: the language that is worst off picks each round's pair.

Each language has a training text, and its *side* of a parallel text, which says the same in all
languages. Every one of those texts has a `MergeTrainer`, and so has the corpus as a whole.

Invariants:
- Between rounds, all trainers have made the same merges, so an id means the same in all of them.
- `lengths[n]` is the number of tokens that the side of language `n` has now.
- A language that once has no pair to offer is out for good, since no count ever rises.

For example, say the training texts are `aaaa` and `bcbc`, and the sides `aaa` and `bcbc`. The
second side is longer, 4 to 3, so round 1 merges (b, c), although (a, a) is more frequent. The
lengths are then 3 and 2, and round 2 goes to the first language.
"""


@cython.final
cdef class ParityTrainer:
    """It takes over trainers that were made `in_race`, and they keep the record of their texts.

    Once a trainer's `report` has raised an error, some may be a round ahead of `turns`.
    """

    cdef tuple trainers  # the languages, then their sides, then the whole corpus
    cdef size_t[::1] addresses  # of the same trainers, since a tuple cannot be read without the GIL
    cdef int64_t languages
    cdef int64_t[::1] lengths
    cdef uint8_t[::1] is_out
    cdef int32_t[::1] chosen  # the language of each round
    cdef readonly int64_t finished_rounds
    cdef int stop  # why no language is left, once that is so
    cdef int64_t budget
    cdef bint is_busy

    def __cinit__(self, languages, sides, MergeTrainer whole not None):
        languages, sides = tuple(languages), tuple(sides)
        require(len(languages) == len(sides) > 0, "each language needs a side")
        self.trainers, self.languages = (*languages, *sides, whole), len(languages)
        self.addresses = np.empty(len(self.trainers), np.uintp)
        cdef MergeTrainer trainer
        for number, trainer in enumerate(self.trainers):
            require(trainer is not None and trainer.in_race, "a trainer is not meant for a race")
            require(not trainer.is_busy and trainer.round == 0, "a trainer has been used")
            require(trainer.rounds.shape[0] == whole.rounds.shape[0], "the goals differ")
            ends = trainer.tokens.tokens.base["stop"], whole.tokens.tokens.base["stop"]
            require(np.array_equal(*ends), "the base symbols differ")
            trainer.is_busy = True  # so that nothing else can advance it
            self.addresses[number] = <size_t> <void*> trainer
        tables = [(<MergeTrainer> each).tokens for each in self.trainers]
        require(len(set(tables)) == len(tables), "each trainer needs a token table of its own")
        uses = [(<MergeTrainer> side).tokens.tokens.base["uses"].sum() for side in sides]
        self.lengths, self.is_out = np.array(uses, np.int64), np.zeros(len(sides), np.uint8)
        self.chosen, self.stop = np.zeros(whole.rounds.shape[0], np.int32), NO_PAIRS

    def advance(self, int64_t budget):
        """Make rounds until about `budget` occurrences are merged. Return why it ended, if so."""
        require(not self.is_busy, "the trainer is in the middle of a round")
        cdef int stop = GOING_ON
        self.budget, self.is_busy = budget, True
        with nogil:
            while stop == GOING_ON and self.budget > 0:
                stop = self.make_round()
        self.is_busy = False
        if self.finished_rounds == self.chosen.shape[0]:
            stop = ENOUGH_MERGES
        return STOPS[stop]

    def turns(self):
        """Return a view of the language that chose each finished round."""
        return self.chosen.base[: self.finished_rounds]

    cdef inline void* trainer(self, int64_t number) noexcept nogil:
        return <void*> self.addresses[number]

    cdef int make_round(self) except -1 nogil:
        cdef int64_t language
        cdef int stop
        if self.finished_rounds == self.chosen.shape[0]:
            return ENOUGH_MERGES
        while True:
            language = self.worst_off()
            if language == NONE:
                return self.stop
            stop = (<MergeTrainer> self.trainer(language)).pick()
            if stop == GOING_ON:
                break
            if stop == TEXT_LIMIT:
                return stop
            if stop == MIN_COUNT:
                self.stop = stop
            self.is_out[language] = True
        self.merge_everywhere((<MergeTrainer> self.trainer(language)).picked)
        self.chosen[self.finished_rounds] = language
        self.finished_rounds += 1
        return GOING_ON

    cdef int64_t worst_off(self) noexcept nogil:
        """Return the language whose side is longest, the first of equals. NONE if all are out."""
        cdef int64_t worst = NONE, language
        for language in range(self.languages):
            if self.is_out[language]:
                continue
            if worst == NONE or self.lengths[language] > self.lengths[worst]:
                worst = language
        return worst

    cdef int merge_everywhere(self, Round picked) except -1 nogil:
        cdef int64_t number, replaced
        cdef void* trainer
        for number in range(self.addresses.shape[0]):
            trainer = self.trainer(number)
            (<MergeTrainer> trainer).budget = self.budget
            replaced = (<MergeTrainer> trainer).follow(picked)
            self.budget = (<MergeTrainer> trainer).budget
            if self.languages <= number < 2 * self.languages:
                self.lengths[number - self.languages] -= replaced
        return 0
