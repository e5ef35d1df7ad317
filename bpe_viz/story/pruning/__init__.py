"""A Unigram run as rounds of Split, Weigh and Prune."""
