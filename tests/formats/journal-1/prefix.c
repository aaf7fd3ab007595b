// @kforge prefix
//   in    x[n] range -100..100
//   out   y[n]
//   shape n=1024
//   hint  Sums repeat {{name}}.
void prefix_naive(const int *x, int *y, int n)
{
    for (int i = 0; i < n; i++) {
        volatile int sum = 0;
        for (int j = 0; j <= i; j++)
            sum += x[j];
        y[i] = sum;
    }
}
