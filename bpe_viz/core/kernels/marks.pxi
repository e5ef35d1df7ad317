"""Spelling the spaces of many lines as SentencePiece's mark ▁, with one more before each line.

Invariant: a byte gives at most one mark. A separator gives itself, and its line's first mark.

For example, with | for the separator that ends a line, `a  b| |` becomes `▁a▁▁b|▁▁|`. If spaces
collapse, it becomes `▁a▁b|`, since the second line is empty then.
"""

cdef enum:
    MARK_BYTES = 0x8196E2  # E2 96 81, read as one number


def mark_lines(bytes lines not None, bint collapses, report):
    """Return the marked lines, each with a separator after it. Empty lines are left out."""
    cdef const uint8_t[::1] text = padded(lines)
    cdef int64_t stop = len(lines), at = 0, size = 0, line_start = 0, plain
    cdef uint64_t group, ends, mark = MARK_BYTES
    cdef bint owes_mark = True  # before the next character that is no space
    cdef Checkpoint checkpoint = Checkpoint(report)
    result = np.empty((1 + MARK_SIZE) * (stop + 1) + PADDING, np.uint8)
    cdef uint8_t[::1] marked = result
    with nogil:
        while at <= stop:
            checkpoint.spend(1)
            if text[at] == SEPARATOR:
                if size > line_start:
                    marked[size], size = SEPARATOR, size + 1
                at, line_start, owes_mark = at + 1, size, True
                continue
            if collapses and text[at] == c" ":
                at, owes_mark = at + 1, True
                continue
            # Whole groups are written, and only as much is kept as belongs there.
            memcpy(&marked[size + GROUP - 1] - (GROUP - 1), &mark, GROUP)
            size, owes_mark = size + MARK_SIZE * owes_mark, False
            memcpy(&marked[size + GROUP - 1] - (GROUP - 1), &mark, GROUP)
            size, at = size + MARK_SIZE * (text[at] == c" "), at + (text[at] == c" ")
            group = group_ending_at(&text[at + GROUP - 1])
            ends = bytes_with(group ^ c" " * LOW_BITS, 0xFF) & bytes_with(~group, 0xFF) ^ HIGH_BITS
            plain = trailing_zeros(ends) >> 3 if ends else GROUP
            memcpy(&marked[size + GROUP - 1] - (GROUP - 1), &group, GROUP)
            size, at = size + plain, at + plain
    return result[:size].tobytes()
