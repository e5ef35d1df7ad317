# cython: language_level=3, wraparound=False, cdivision=True, initializedcheck=False
# cython: auto_pickle=False, binding=False
"""The one compiled extension. Its parts are included below, each after those that it uses.

Rules that hold in all parts:
- A method that Python can call checks its arguments before it releases the GIL. The methods
  below it check nothing, and users' builds do not check indices either.
- Every array is indexed through a memory view, so that the tests' build does check each index.
- A row of an array is changed through a pointer, because assigning a struct copies it.
- An index is never negative: `[-1]` does not mean the last item here.
- Every long loop spends its work on a `Checkpoint`, and so can be stopped.
"""

include "support.pxi"
include "key_map.pxi"

# From text to counted words.
include "characters.pxi"
include "scanner.pxi"
include "marks.pxi"
include "word_table.pxi"
include "clusters.pxi"
include "rewriter.pxi"

# From words to ids.
include "speller.pxi"
include "merge_table.pxi"
include "seams.pxi"
include "trie.pxi"
include "last_halves.pxi"
include "best_paths.pxi"
include "id_lists.pxi"

# Training by merging pairs: BPE and WordPiece.
include "token_table.pxi"
include "pair_heap.pxi"
include "count_log.pxi"
include "merge_trainer.pxi"
include "parity_trainer.pxi"

# Training by pruning tokens: Unigram.
include "substrings.pxi"
include "log_add.pxi"
include "lattices.pxi"
include "removal_losses.pxi"
