"""References for the recipes' operations, each with other names, order and style than theirs."""

import math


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


def bare_kernel(name: str, real: str, lines: str, threads: str, params: str, body: str) -> str:
    """CUDA, with `threads` threads that are numbered `t`. `lines` are separated by semicolons."""
    header = {"__half": "cuda_fp16.h", "__nv_bfloat16": "cuda_bf16.h"}.get(real, "math.h")
    annotation = "".join(f"//   {line.strip()}\n" for line in lines.split(";"))
    return (
        f"#include <float.h>\n#include <{header}>\ntypedef {real} real;\n"
        f"// @kforge {name}\n{annotation}"
        f"//   launch grid=(({threads}) / 64 + 1) block=(64)\n"
        f"__global__ void {name}({params})\n{{\n"
        f"    const int t = blockIdx.x * blockDim.x + threadIdx.x;\n"
        f"    if (t >= {threads})\n        return;\n{body}\n}}\n"
    )


def echoes(
    name: str,
    real: str,
    sides: tuple[int, ...],
    taps: tuple[int, ...],
    planes: tuple[int, int, int],
    steps: tuple[int, int, int],
    back: bool = False,
) -> str:
    """A convolution with a bias, transposed if `back`. `planes` are the inputs and outputs of a
    group, and the groups; `steps` are the stride, padding and dilation."""
    (ins, outs, teams), (hop, edge, gap) = planes, steps
    spans = [gap * (tap - 1) + 1 - 2 * edge for tap in taps]
    ends = [
        (side - 1) * hop + span + hop // 2 if back else (side - span) // hop + 1
        for side, span in zip(sides, spans, strict=True)
    ]
    wave, mask, echo = ("".join(f"[{size}]" for size in sizes) for sizes in (sides, taps, ends))
    masks = f"[{teams * ins}][{outs}]" if back else f"[{teams * outs}][{ins}]"
    plain = len(sides) == 2 and teams == gap == 1 and not back
    hint = f"{hop}, {edge}, 1, 1, {ends[0]}" if plain else f"{hop}, {edge}, {gap}, {sides[-1]}, "
    lines = f"in wave[n][{teams * ins}]{wave}, mask{masks}{mask} range -1..2, lift[{teams * outs}]"
    lines += f"; out echo[n][{teams * outs}]{echo}; shape n=2; vary n=1..3; hint {hint}"
    cells, reach, area = (math.prod(sizes) for sizes in (ends, taps, sides))
    axes = ""
    for axis, (side, tap, end) in enumerate(zip(sides, taps, ends, strict=True)):
        cell = f"t / {math.prod(ends[axis + 1 :])} % {end}"
        shift = f"(k / {math.prod(taps[axis + 1 :])} % {tap} * {gap} - {edge})"
        axes += f"at = {cell} - {shift}, " if back else f"at = {cell} * {hop} + {shift}, "
        axes += f"hit &= at % {hop} == 0, at /= {hop}, " * back
        axes += f"hit &= at >= 0 && at < {side}, from = from * {side} + at;\n"
    pair = f"(team * {ins} + c) * {outs} + f % {outs}" if back else f"f * {ins} + c"
    body = f"""
        const int f = t / {cells} % {teams * outs}, team = f / {outs};
        const real *own = wave + (t / {cells * teams * outs} * {teams} + team) * {ins * area};
        double sum = lift[f];
        for (int k = 0; k < {reach}; k++) {{
            int at, from = 0, hit = 1;
            {axes}
            for (int c = 0; hit && c < {ins}; c++)
                sum += (double)own[c * {area} + from] * mask[({pair}) * {reach} + k];
        }}
        echo[t] = sum;"""
    params = "const real *wave, const real *mask, const real *lift, real *echo, int n"
    return bare_kernel(name, real, lines, f"n * {teams * outs * cells}", params, body)


def root_mean_square(name: str, real: str, sizes: str, one_plus: bool = False) -> str:
    """RMS norm, in place."""
    hint = "ONE_PLUS=1" if one_plus else "rms_norm("
    lines = f"inout h[tokens * dim]; in gain[dim]; {sizes}; hint {hint}"
    body = f"""
        real *own = h + t * dim;
        double energy = 0;
        for (int i = 0; i < dim; i++)
            energy += (double)own[i] * (double)own[i];
        for (int i = 0; i < dim; i++)
            own[i] = ({int(one_plus)} + (double)gain[i]) * (double)own[i] /
                     sqrt(2e-6 + energy / dim);"""
    params = "const real *gain, int dim, real *h, int tokens"
    return bare_kernel(name, real, lines, "tokens", params, body)


def standard_scores(name: str, real: str, sizes: str) -> str:
    """Layer norm, with a weight and no bias."""
    lines = f"in raw[n][dim], gain[dim]; out z[n][dim]; {sizes}; hint 0.001f) HAS_WEIGHT=1"
    body = """
        double mean = 0, squares = 0;
        for (int i = 0; i < dim; i++)
            mean += (double)raw[t * dim + i] / dim;
        for (int i = 0; i < dim; i++)
            squares += pow((double)raw[t * dim + i] - mean, 2);
        for (int i = 0; i < dim; i++)
            z[t * dim + i] =
                (double)gain[i] * ((double)raw[t * dim + i] - mean) / sqrt(squares / dim + 1e-3);"""
    params = "real *z, const real *gain, const real *raw, int n, int dim"
    return bare_kernel(name, real, lines, "n", params, body)


PARTITION = """
        double top = -INFINITY, mass = 0;
        for (int i = 0; i < words; i++)
            top = fmax(top, (double)row[i]);
        for (int i = 0; i < words; i++)
            mass += exp((double)row[i] - top);"""


def likelihoods(name: str, real: str, sizes: str, logarithm: bool = True) -> str:
    """Log-softmax, or softmax."""
    hint = "log_softmax(" if logarithm else "softmax("
    lines = f"in scores[n][words]; out odds[n][words]; {sizes}; hint {hint}"
    value = "(double)row[i] - top - log(mass)" if logarithm else "exp((double)row[i] - top) / mass"
    body = f"""
        const real *row = scores + t * words;{PARTITION}
        for (int i = 0; i < words; i++)
            odds[t * words + i] = {value};"""
    params = "int words, real *odds, const real *scores, int n"
    return bare_kernel(name, real, lines, "n", params, body)


def surprise(name: str, real: str, sizes: str, label: str = "int", total: int = 0) -> str:
    """Cross entropy as floats: of each row, or their mean (1) or sum (2). -1 is no label."""
    lines = f"in truth[n] range -1..words - 1, scores[n][words]; out nats[{1 if total else 'n'}]"
    lines += f"; {sizes}" + (f"; hint TOTAL={total}" if total else "")
    body = f"""
        double sum = 0;
        for (int r = t; r < {"n" if total else "t + 1"}; r++) {{
            const real *row = scores + r * words;{PARTITION}
            sum += truth[r] < 0 ? 0 : log(mass) + top - (double)row[truth[r]];
        }}
        nats[t] = sum / {"n" if total == 1 else 1};"""
    params = f"float *nats, const {label} *truth, const real *scores, int n, int words"
    return bare_kernel(name, real, lines, "1" if total else "n", params, body)


CURVES = {
    1: "fmax(v, 0.0)",
    2: "v * erfc(-v / sqrt(2.0)) / 2",
    3: "v / (1 + exp(-sqrt(8 / M_PI) * v * (1 + 0.044715 * v * v)))",
    4: "v * (1 / (1 + exp(-v)))",
    5: "1 / (1 + exp(-v))",
    6: "tanh(v)",
    7: "fmax(v, v * 0.2)",
    8: "v < 0 ? exp(v) - 1 : v",
    9: "v > 40 ? v : log(1 + exp(v))",
}


def neurons(name: str, real: str, curve: int, gated: bool = False) -> str:
    """An activation: in place, or else times a second input."""
    lines = "in up[n][3], pre[n][3]; out post[3 * n]" if gated else "inout post[n][3]"
    call = "(pre, up, post, (long long)n * 3, 0) GATED=1 " if gated else ""
    lines += f"; shape n=1001; vary n=0..3000; hint {call}ACTIVATION={curve}"
    body = f"""
        const double v = {"pre" if gated else "post"}[t];
        post[t] = ({CURVES[curve]}) * {"(double)up[t]" if gated else 1};"""
    params = "int n, real *post" + (", const real *up, const real *pre" if gated else "")
    return bare_kernel(name, real, lines, "3 * n", params, body)


def planar(name: str, real: str, sizes: str) -> str:
    """Transposes in batches, from pixels of several bands to planes."""
    bounds = " range 0..99999" if real == "int" else ""
    lines = f"in mixed[n][pixels][bands]{bounds}; out planes[n][bands][pixels]; {sizes}"
    body = """
        const int band = t % bands, pixel = t / bands % pixels, image = t / bands / pixels;
        planes[(image * bands + band) * pixels + pixel] = mixed[t];"""
    params = "real *planes, const real *mixed, int bands, int pixels, int n"
    return bare_kernel(name, real, lines + "; hint BATCHED=1", "n * pixels * bands", params, body)


STATISTICS = {
    0: ("0", "s + v", "s"),
    1: ("0", "s + v", "s / days"),
    2: ("-INFINITY", "v > s ? v : s", "s"),
    3: ("INFINITY", "v < s ? v : s", "s"),
    4: ("0", "s + v * v", "s"),
    5: ("0", "s + v * v", "s / days"),
    6: ("0", "s + v * v", "sqrt(s)"),
}


def statistic(name: str, real: str, kind: int, sizes: str, result: str = "real") -> str:
    """A reduction over days: the middle axis if `sizes` has sites, or else the last."""
    sites, axis = ("sites", "[sites]") if "sites" in sizes else ("1", "")
    lines = f"in daily[years][days]{axis}; out yearly[years]{axis}; {sizes}"
    start, step, end = STATISTICS[kind]
    body = f"""
        double s = {start};
        for (int day = 0; day < days; day++) {{
            const double v = daily[(t / {sites} * days + day) * {sites} + t % {sites}];
            s = {step};
        }}
        yearly[t] = {end};"""
    params = f"{result} *yearly, int days, const real *daily, int years" + ", int sites" * bool(
        axis
    )
    hint = f"; hint REDUCTION={kind}" if kind else ""
    return bare_kernel(name, real, lines + hint, f"years * {sites}", params, body)


def projection(name: str, real: str, sizes: str, transposed: bool = False) -> str:
    """A matrix times a vector, with a bias; or transposed, with both of a BLAS's factors."""
    if transposed:
        lines = f"in v[ins], w[ins][outs]; inout u[outs]; {sizes.replace('shape', 'shape p=2 q=3')}"
        params, weight, end = "float p, float q", "i * outs + t", "p * s + q * (double)u[t]"
    else:
        lines = f"in v[ins], w[outs * ins], shift[outs]; out u[outs]; {sizes}"
        params, weight, end = "const real *shift", "t * ins + i", "s + (double)shift[t]"
    body = f"""
        double s = 0;
        for (int i = 0; i < ins; i++)
            s += (double)w[{weight}] * (double)v[i];
        u[t] = {end};"""
    params = f"real *u, const real *v, const real *w, int ins, int outs, {params}"
    return bare_kernel(name, real, lines + "; hint matvec(", "outs", params, body)


def balances(name: str, real: str, sizes: str, opening: bool = False, back: bool = False) -> str:
    """Prefix sums: inclusive, or exclusive and in place; from the end if `back`."""
    bounds = " range -999..9999" if real == "int" else ""
    if opening:
        lines, source = f"inout book[n][days]{bounds}; hint EXCLUSIVE=1", "book"
    else:
        lines, source = f"in flow[n][days]{bounds}; out book[n][days]; hint prefix_sum(", "flow"
    lines = lines.replace("prefix_sum(", "") + " BACKWARDS=1" if back else lines
    body = f"""
        double balance = 0;
        for (int day = 0; day < days; day++) {{
            const int i = t * days + {"days - 1 - day" if back else "day"};
            const double after = balance + (double){source}[i];
            book[i] = {"balance" if opening else "after"};
            balance = after;
        }}"""
    params = "int days, int n, real *book" + ("" if opening else ", const real *flow")
    return bare_kernel(name, real, f"{lines}; {sizes}", "n", params, body)


def shrink(name: str, real: str, kind: int, span: int, hop: int, edge: int, bands: int = 1) -> str:
    """Pooling: the maximum (0), the mean (1), or the mean of what is inside (2)."""
    oh, ow = (f"(({side} + {2 * edge - span}) / {hop} + 1)" for side in "hw")
    last, layout = (f"[{bands}]", " CHANNELS_LAST=1") if bands > 1 else ("", "")
    lines = f"in big[n][2][h][w]{last}; out small[n][2][{oh}][{ow}]{last}; shape n=3 h=23 w=38"
    lines += f"; vary n=0..4 h={span}..40 w={span}..70"
    lines += f"; hint {span}, {hop}, {edge}, 0){layout} " + (
        f"POOLING={kind}" if kind else "FLOOR=1"
    )
    body = f"""
        const int x = t / {bands} % {ow}, y = t / {bands} / {ow} % {oh};
        const int plane = t / {bands} / {ow} / {oh};
        const int v0 = y * {hop} - {edge}, u0 = x * {hop} - {edge};
        double top = -FLT_MAX, sum = 0, seen = 0;
        for (int v = max(v0, 0); v < min(v0 + {span}, h); v++)
            for (int u = max(u0, 0); u < min(u0 + {span}, w); u++) {{
                const double pixel = big[((plane * h + v) * w + u) * {bands} + t % {bands}];
                top = fmax(top, pixel), sum += pixel, seen++;
            }}
        small[t] = {("top", f"sum / {span * span}", "sum / seen")[kind]};"""
    params = "real *small, const real *big, int w, int h, int n"
    return bare_kernel(name, real, lines, f"n * 2 * {oh} * {ow} * {bands}", params, body)
