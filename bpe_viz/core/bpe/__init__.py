"""Internal. Byte-pair encoding. Start at `textbook.py`."""
