"""The three algorithms in plain Python, to be read. Start with bpe.py.

Each file stands alone and uses only the standard library. The app itself runs compiled versions
(`core/kernels/`), which the tests hold equal to these.

The Code view shows `train`, `tokenize` and their helpers in a narrow column, so those have short
lines. It finds the line to light by how that line begins (see `story/code/`).
"""
