// A tree of sums, which is far more accurate than the reference's chain.
static float add_up(const float *x, int n)
{
    return n == 1 ? x[0] * x[0] : add_up(x, n / 2) + add_up(x + n / 2, n - n / 2);
}

int kf_energy_cpu(const float *x, float *total, int n)
{
    *total = add_up(x, n);
    return 0;
}
