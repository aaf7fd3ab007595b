"""The parts that the matmul recipes give to tensor cores multiply to FP32's accuracy."""

import pytest
from project import REPOSITORY

PROGRAM = r"""
    #include "blocks/matmul_split.cuh"

    enum { BATCHES = 2, M = 37, N = 35, K = 77, LINES = (K + SPLIT_DEPTH - 1) / SPLIT_DEPTH };

    static double half_of(unsigned pair, int i) { return __uint_as_float(pair >> 16 * i << 16); }
    static double tf32(unsigned head) { return __uint_as_float(head & ~0x1fff); }

    static double dot(const SplitLine *a, const SplitLine *b)
    {
        double sum = 0;
        for (int line = 0; line < LINES; line++, a++, b++)
            for (int i = 0; i < SPLIT_DEPTH; i++)
                sum += tf32(a->heads[i]) * tf32(b->heads[i]) +
                       half_of(a->pairs[i], 0) * half_of(b->pairs[i], 0) +
                       half_of(a->pairs[i], 1) * half_of(b->pairs[i], 1);
        return sum;
    }

    int main()
    {
        emulation::Array<float> a(BATCHES * M * K, -1, 1), b(BATCHES * K * N, -1, 1);
        for (int i = 0; i < BATCHES * M * K; i++)
            a[i] = ldexpf(a[i], i % K * 2 - 70);
        for (int i = 0; i < BATCHES * K * N; i++)
            b[i] = ldexpf(b[i], 70 - i / N % K * 2);
        a[K - 1] = 0x1.fffffep127f;
        a[K] = -INFINITY;

        static SplitLine rows[BATCHES * M][LINES], cols[BATCHES * N][LINES];
        memset(rows, 0xff, sizeof rows);
        memset(cols, 0xff, sizeof cols);
        split_matrices<true, true><<<BATCHES * 2 * 3, SPLITTERS>>>(rows[0], a, M, K);
        split_matrices<false, false><<<BATCHES * 2 * 3, SPLITTERS>>>(cols[0], b, N, K);

        double worst = 0;
        for (int row = 0; row < BATCHES * M; row++)
            for (int col = 0; col < N; col++) {
                double want = 0, squares = 0, got = dot(rows[row], cols[row / M * N + col]);
                for (int i = 0; i < K; i++) {
                    double term = (double)a[row * K + i] * b[(row / M * K + i) * N + col];
                    want += term, squares += term * term;
                }
                // The largest float has a head of only 8 bits.
                double error = got == want ? 0 : fabs(got - want) / sqrt(squares) / (row ? 1 : 8);
                worst = error <= worst ? worst : error;
                if (isnan(error))
                    return 1;
            }
        printf("%g\n", worst);
    }
"""


@pytest.mark.heavy
def test_products_keep_their_accuracy_over_the_whole_range(emulator):
    worst = float(emulator.run(PROGRAM, flags=(f"-I{REPOSITORY / 'rules'}",)))
    assert 1e-8 < worst < 4e-6
