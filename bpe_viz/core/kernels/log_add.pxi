"""Adding two probabilities that are given as logarithms, as `log_add` in algorithms/unigram.py.

The sum is the larger one plus a *gain* of log1p(exp(-gap)), where the gap is their difference. The
library's two functions are slow, so the gain is first estimated from a table of polynomials.

Invariant: the result has the same bits as with the library. Its gain differs from the estimate by
less than `DOUBT`, so the estimate is used only if both ends of that range round to the same sum.

For example, -20 and -21 have the gap 1 and the gain 0.3132..., which is known to 15 decimals. The
sum -19.6867... holds only 14, so the doubt is nearly always rounded away.
"""

cdef enum:
    ROWS_A_UNIT = 16  # row `r` holds the Taylor series of the gain around the gap r / 16
    WIDEST_GAP = 40
    TERMS = 8

cdef extern from *:
    """
    /* For Windows, Zig links an exp of its own, whose last bit can differ from Python's. */
    #if defined(_WIN32) && defined(__x86_64__)
    extern double (*__imp_exp)(double);
    #define exp(x) __imp_exp(x)
    #endif
    """
    const double DOUBT "1e-15"  # as a share of the gain. The most that was seen is 4.4e-16
    # Adding this rounds a gap to sixteenths, whose number then stands in the sum's lowest bits.
    const double ROUNDER "0x1p48"


cdef object gain_series():
    """The gain's slope is -s, where s = 1 / (1 + exp(gap)), and the slope of s is s × s - s."""
    gaps = [row / <double> ROWS_A_UNIT for row in range(WIDEST_GAP * ROWS_A_UNIT + 1)]
    series = [np.array([log1p(exp(-gap)) for gap in gaps])]
    s = [1 / (1 + np.exp(gaps))]
    for power in range(1, TERMS):
        series.append(-s[power - 1] / power)
        square = sum([s[at] * s[power - 1 - at] for at in range(power)])
        s.append((square - s[power - 1]) / power)
    return np.column_stack(series).ravel()


cdef double[::1] GAINS = gain_series()


cdef inline double log_add(double a, double b) noexcept nogil:
    cdef double larger = max(a, b), gap = fabs(a - b), rounded = gap + ROUNDER
    cdef double x, square, fourth, gain
    cdef uint64_t bits
    cdef const double* c  # the row's coefficients
    if gap < WIDEST_GAP:
        memcpy(&bits, &rounded, sizeof(bits))
        c, x = &GAINS[<uint32_t> bits * TERMS], gap - (rounded - ROUNDER)
        square = x * x
        # The terms are paired, so that the processor can work on several at once.
        fourth = square * square
        gain = (c[4] + c[5] * x) * fourth + (c[6] + c[7] * x) * (fourth * square)
        gain = c[0] + ((c[1] * x + (c[2] + c[3] * x) * square) + gain)
        if larger + gain * (1 - DOUBT) == larger + gain * (1 + DOUBT):
            return larger + gain
    return larger + log1p(exp(-gap))


def log_sum(double a, double b):
    """Let Python call `log_add`, so that the two ways can be compared."""
    return log_add(a, b)
