"""References for the recipes' operations, each with other names, order and style than theirs."""


def softmax(name: str, rows: int, cols: int, more: str = "") -> str:
    return f"""
        #include <math.h>
        // @kforge {name}
        //   in    logits[batch][classes]
        //   out   chances[batch * classes]
        //   shape batch={rows} classes={cols}
        //   {more}
        void {name}(int classes, float *chances, const float *logits, long batch)
        {{
            for (long b = 0; b < batch; b++, logits += classes, chances += classes) {{
                float top = -INFINITY;
                double total = 0;
                for (int i = 0; i < classes; i++)
                    top = fmaxf(top, logits[i]);
                for (int i = 0; i < classes; i++)
                    total += chances[i] = expf(logits[i] - top);
                for (int i = 0; i < classes; i++)
                    chances[i] /= total;
            }}
        }}
    """


def layer_norm(
    name: str,
    rows: int,
    cols: int,
    tables: tuple[str, str] = ("gamma", "beta"),
    divisor: str = "WIDTH",
) -> str:
    """In place, with a parameter that is named like a knob."""
    return f"""
        #include <math.h>
        #define TINY 3e-4
        // @kforge {name}
        //   inout h[THREADS][WIDTH]
        //   in    beta[WIDTH], gamma[WIDTH]
        //   shape THREADS={rows} WIDTH={cols}
        void {name}(float *h, const float *{tables[0]}, const float *{tables[1]}, int THREADS,
                    int WIDTH)
        {{
            for (float *row = h; row < h + (long)THREADS * WIDTH; row += WIDTH) {{
                double mean = 0, squares = 0;
                for (int i = 0; i < WIDTH; i++)
                    mean += row[i] / (double)WIDTH;
                for (int i = 0; i < WIDTH; i++)
                    squares += (row[i] - mean) * (row[i] - mean);
                double deviation = sqrt(TINY + squares / ({divisor}));
                for (int i = 0; i < WIDTH; i++)
                    row[i] = beta[i] + gamma[i] * (row[i] - mean) / deviation;
            }}
        }}
    """


def linear(name: str, tokens: int, more: str = "") -> str:
    """The second operand is transposed, there is a bias, and one size is a constant."""
    return f"""
        enum {{ OUTPUTS = 77 }};
        // @kforge {name}
        //   in    w[OUTPUTS * inputs], offset[OUTPUTS], x[tokens * inputs]
        //   out   z[tokens * OUTPUTS]
        //   shape tokens={tokens} inputs=301
        //   {more}
        void {name}(float *z, const float *x, const float *w, const float *offset, int tokens,
                    int inputs)
        {{
            for (int t = 0; t < tokens; t++)
                for (int o = 0; o < OUTPUTS; o++) {{
                    float sum = offset[o];
                    for (int i = 0; i < inputs; i++)
                        sum += x[t * inputs + i] * w[o * inputs + i];
                    z[t * OUTPUTS + o] = sum;
                }}
        }}
    """


def update(name: str) -> str:
    """In double, with the first operand transposed, and with both of a BLAS's factors."""
    return f"""
        // @kforge {name}
        //   in    p[depth][high], q[depth][wide]
        //   inout r[high][wide]
        //   shape high=31 wide=275 depth=263 gain=1.5 keep=0.25
        void {name}(int high, int wide, int depth, double gain, const double *p, const double *q,
                    double keep, double *r)
        {{
            for (int i = 0; i < high; i++)
                for (int j = 0; j < wide; j++) {{
                    r[i * wide + j] *= keep;
                    for (int d = 0; d < depth; d++)
                        r[i * wide + j] += gain * p[d * high + i] * q[d * wide + j];
                }}
        }}
    """
