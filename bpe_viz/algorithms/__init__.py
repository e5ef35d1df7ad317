"""The three algorithms in plain Python, to be read. Start with bpe.py.

Each file stands alone and uses only the standard library. The app itself runs compiled versions
(`core/kernels/`), which the tests hold equal to these.
"""
