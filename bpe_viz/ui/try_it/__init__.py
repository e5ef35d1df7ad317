"""The try-it field and its tokens."""
