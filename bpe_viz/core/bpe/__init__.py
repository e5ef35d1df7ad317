"""Byte-pair encoding at full size. To learn the algorithm, start at `algorithms/bpe.py`."""
