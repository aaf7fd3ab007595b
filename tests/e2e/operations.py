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


def update(name: str, real: str = "double", high: int = 11) -> str:
    """In batches, with the first operand transposed, and with both of a BLAS's factors."""
    return f"""
        // @kforge {name}
        //   in    p[count][depth][high], q[count][depth][wide]
        //   inout r[count][high][wide]
        //   shape count=3 high={high} wide=275 depth=263 gain=1.5 keep=0.25
        void {name}(int high, int wide, int depth, {real} gain, const {real} *p, const {real} *q,
                    {real} keep, {real} *r, int count)
        {{
            for (; count--; p += depth * high, q += depth * wide, r += high * wide)
                for (int i = 0; i < high; i++)
                    for (int j = 0; j < wide; j++) {{
                        r[i * wide + j] *= keep;
                        for (int d = 0; d < depth; d++)
                            r[i * wide + j] += gain * p[d * high + i] * q[d * wide + j];
                    }}
        }}
    """


def dense_layer(name: str, real: str, tokens: int, inputs: int, outputs: int) -> str:
    """CUDA. A bare kernel with the second operand transposed, a bias and GELU."""
    return f"""
        #include <cuda_bf16.h>
        #include <cuda_fp16.h>
        typedef {real} real;
        constexpr int FAN_IN = {inputs};
        // @kforge {name}
        //   in     weights[units][FAN_IN], shift[units], x[tokens][FAN_IN]
        //   out    y[tokens * units]
        //   shape  tokens={tokens} units={outputs}
        //   vary   tokens=1..{2 * tokens}
        //   launch grid=(cdiv(tokens * units, 128)) block=(128)
        //   hint   HAS_BIAS=1 ACTIVATION=2
        __global__ void {name}(int units, real *y, const real *weights, const real *shift,
                               const real *x, int tokens)
        {{
            const int index = blockIdx.x * blockDim.x + threadIdx.x, unit = index % units;
            if (index >= tokens * units)
                return;
            float z = shift[unit];
            for (int i = 0; i < FAN_IN; i++)
                z += float(weights[unit * FAN_IN + i]) * float(x[index / units * FAN_IN + i]);
            y[index] = z / 2 * (1 + erff(z / sqrtf(2)));
        }}
    """


def attention(name: str, width: int, seen: str = "token + 1", more: str = "") -> str:
    """CUDA. A bare kernel in BF16, with heads inside tokens, its own scale and two lengths."""
    return f"""
        #include <cuda_bf16.h>
        typedef __nv_bfloat16 real;
        enum {{ HEADS = 3, DIM = {width} }};
        // @kforge {name}
        //   in     asked[n][tokens][HEADS][DIM]
        //   in     labels[n][slots][HEADS][DIM], facts[n][slots][HEADS][DIM]
        //   out    mixed[n * tokens * HEADS * DIM]
        //   shape  n=2 tokens=333 slots=401 sharpness=0.11
        //   launch grid=(tokens, HEADS, n) block=(DIM)
        //   {more}
        __global__ void {name}(real *mixed, float sharpness, const real *labels, const real *facts,
                               const real *asked, int slots, int tokens, int n)
        {{
            const int token = blockIdx.x, own = (blockIdx.z * tokens + token) * HEADS + blockIdx.y;
            float peak = -INFINITY, mass = 0, mix = 0;
            for (int slot = 0; slot < min(slots, {seen}); slot++) {{
                const int other = (blockIdx.z * slots + slot) * HEADS + blockIdx.y;
                float logit = 0;
                for (int d = 0; d < DIM; d++)
                    logit += float(asked[own * DIM + d]) * float(labels[other * DIM + d]);
                logit = __fmul_rn(logit, sharpness);
                const float raised = fmaxf(peak, logit);
                const float fade = expf(peak - raised), share = expf(logit - raised);
                mass = mass * fade + share;
                mix = mix * fade + share * float(facts[other * DIM + threadIdx.x]);
                peak = raised;
            }}
            mixed[own * DIM + threadIdx.x] = mix / mass;
        }}
    """


def convolution(name: str, planes: int, pool: int = 1, more: str = "") -> str:
    """With constant sizes, none of them square, a ReLU, and a pool whose squares are 2 apart."""
    hop = min(pool, 2)
    rows, cols = ((side - pool) // hop + 1 for side in (18, 38))
    return f"""
        enum {{ PLANES = {planes}, H = 37, W = 76, MAPS = 41, KH = 5, KW = 4, STEP = 2, EDGE = 1 }};
        enum {{ SPAN = {pool}, HOP = {hop} }};
        enum {{ OH = ((H + 2 * EDGE - KH) / STEP + 1 - SPAN) / HOP + 1 }};
        enum {{ OW = ((W + 2 * EDGE - KW) / STEP + 1 - SPAN) / HOP + 1 }};

        static float respond(const float *picture, const float *mask, int y, int x)
        {{
            float total = 0;
            for (int t = 0; t < PLANES * KH * KW; t++) {{
                int v = y * STEP + t / KW % KH - EDGE, u = x * STEP + t % KW - EDGE;
                if (v >= 0 && v < H && u >= 0 && u < W)
                    total += mask[t] * picture[(t / (KH * KW) * H + v) * W + u];
            }}
            return total;
        }}

        // @kforge {name}
        //   in    masks[MAPS][PLANES][KH][KW], pictures[count][PLANES][H][W]
        //   out   maps[count][MAPS][OH][OW]
        //   shape count=7
        //   precision tf32
        //   hint  5, 4, 2, 1, {pool}, {hop}, {rows}, {cols})) RELU=1
        //   {more}
        void {name}(long count, float *maps, const float *masks, const float *pictures)
        {{
            for (long i = 0; i < count * MAPS * OH * OW; i++) {{
                const float *picture = pictures + i / (MAPS * OH * OW) * PLANES * H * W;
                const float *mask = masks + i / (OH * OW) % MAPS * PLANES * KH * KW;
                maps[i] = 0;
                for (int s = 0; s < SPAN * SPAN; s++) {{
                    float r = respond(picture, mask, i / OW % OH * HOP + s / SPAN,
                                      i % OW * HOP + s % SPAN);
                    maps[i] = r > maps[i] ? r : maps[i];
                }}
            }}
        }}
    """
