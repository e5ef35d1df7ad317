"""The dialogs. None of them blocks: each is opened, and calls back."""
