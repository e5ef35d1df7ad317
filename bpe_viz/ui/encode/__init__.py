"""The tab that shows how a text is encoded."""
