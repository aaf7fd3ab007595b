// A finite impulse response filter, wherever all its taps lie on the signal.
//
// @kforge fir
//   in    signal[n + taps - 1], weights[taps]
//   out   filtered[n]
//   shape n=1<<23 taps=31
void fir(const float *signal, const float *weights, float *filtered, int n, int taps)
{
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int k = 0; k < taps; k++)
            sum += weights[k] * signal[i + k];
        filtered[i] = sum;
    }
}
