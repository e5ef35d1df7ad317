"""From a corpus's words to the history of a run."""
