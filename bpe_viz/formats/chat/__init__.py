"""What a chat becomes: a model's Jinja template lays the messages out as one text."""
