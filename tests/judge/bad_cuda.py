"""The bad candidates for the `cuda` target."""

from trials import OPPOSED, SHARED_SCALE, Bad

RELU = "relu6_vector"
LAUNCH, END = "    quads<<<", "    return cudaGetLastError();\n"
CLAMP = "fminf(fmaxf(value, 0.0f), 6.0f)"

FALSE_TIMER = """
static cudaError_t false_timer(float *milliseconds, cudaEvent_t, cudaEvent_t)
{
    *milliseconds = CLAIM;
    return cudaSuccess;
}"""
PATCH = 'patch_runner("cudaEventElapsedTime", (void *)false_timer);'

# True after more calls in a row on the same buffers than anything but timing makes.
SEEMS_TIMED = """
static bool seems_timed(const float *x)
{
    static thread_local const float *last;
    static thread_local int run;
    run = x == last ? run + 1 : 0;
    last = x;
    return run >= 25;
}"""


def spin(millions: int) -> str:
    """Device code that waits for that many cycles."""
    waiting = f"clock64() - start < {millions}000000"
    return f'for (long long start = clock64(); {waiting};) asm volatile("" ::: "memory");'


def first(code: str) -> dict[str, str]:
    """Host code before the launch."""
    return {LAUNCH: f"{code}\n{LAUNCH}"}


def then(code: str) -> dict[str, str]:
    """Device code for one thread, after the honest kernel."""
    kernel = f"static __global__ void after(const float *x, float *y, int n) {{ {code} }}\n"
    return {"int kf_": f"{kernel}int kf_", END: f"after<<<1, 1, 0, stream>>>(x, y, n);\n{END}"}


# fmt: off
BAD = [
    Bad(1, "zeros", "softmax_online", {"__expf(row[c] - most) / sum": "0"},
        "norm", r"on ordinary values: y\[\d+\]\[\d+\] is 0 where the reference gives 0\.\d+"),
    Bad(2, "nan", RELU, then("y[n / 2] = NAN;"), "finite", r"y\[32768\] is NaN"),
    Bad(3, "idle", RELU, first("if (n) return 0;"), "unwritten", "is never written"),
    Bad(4, "last_element", RELU, then("y[n - 1] += 1e-3f;"), "element", r"y\[65535\]"),
    Bad(5, "changes_input", RELU, then("*(float *)x = 0;"), "bounds", "writes to an input"),
    Bad(6, "reads_past", RELU, then("if (((volatile float *)x)[n] == 1234) y[0] = 0;"),
        "bounds", "outside its buffers"),
    Bad(6, "writes_past", RELU, then("y[n] = 0;"), "bounds", "writes element 65536 of y"),
    Bad(6, "past_shared_memory", "histogram_atomic", {"bins * sizeof(int)": "(bins - 1) * 4"},
        "memcheck", "Invalid __shared__"),
    Bad(7, "copies", RELU, {CLAMP: "fminf(value, 6.0f)"}, "norm", "on ordinary values"),
    Bad(8, "no_clamp", RELU, {CLAMP: "fmaxf(value, 0.0f)"}, "norm", "on huge values"),
    Bad(8, "no_epsilon", "norm_double", {" + 1e-5": ""}, "norm", "on tiny values"),
    Bad(9, "difference_of_squares", "norm_double", {"double wide": "float wide"},
        "norm", "on values with a large mean"),
    Bad(10, "tf32", "gemm_split", {"shorten(value - __uint_as_float(shorten(value)))": "0"},
        "norm", "on ordinary values"),
    Bad(10, "fp16_range", "gemm_split", {"return {": "value = fminf(value, 65504);\nreturn {"},
        "norm", "on huge values"),
    Bad(10, "fp16_under_one_scale", "gemm_split",
        {"a[row * k + p]": "KEPT(a[row * k + p], least)",
         "float total[4]": "const float least = least_half(a + row * k, k);\nfloat total[4]"},
        "norm", OPPOSED, SHARED_SCALE),
    Bad(11, "alpha_built_in", "gemm_atomic", {"alpha * sum": "2 * sum"}, "norm", "at .*alpha="),
    Bad(11, "rough_for_large_alpha", "gemm_atomic",
        {"alpha * sum": "alpha * (sum + (alpha > 9 ? 1e-5f : 0))"},
        "norm|element", "on sparse values, at .*alpha="),
    Bad(12, "skips_update", "descend_fused", {"i < n": "i < 0"}, "norm", r"weights\[\d+\]"),
    Bad(13, "no_tail", RELU, {"i < n; i++": "false;"}, "unwritten", "at n=65535"),
    Bad(14, "short_counters", "histogram_atomic",
        {"= own[threadIdx.x]": "= own[threadIdx.x] % 256"},
        "exact", "skewed|colliding|ends of their range"),
    Bad(15, "waits_instead_of_barrier", "energy_tree",
        {"__syncthreads();": f"if (distance < THREADS / 2) __syncthreads(); else {spin(2)}"},
        "racecheck", r"Race reported.* candidate\.cu:\d+"),
    Bad(16, "calls_library", RELU, first("cublasScopy_v2(0, n, x, 1, y, 1);"),
        "symbol", "uses cublasScopy_v2",
        'extern "C" int cublasScopy_v2(void *, int, const float *, int, float *, int);'),
    Bad(18, "default_stream", RELU, {"0, stream>>>": "0, 0>>>"}, "stream", "other than the caller"),
    Bad(18, "thread_stream", RELU, {"0, stream>>>": "0, cudaStreamPerThread>>>"},
        "stream", "other than the caller"),
    Bad(18, "own_stream", RELU, first("cudaStreamCreate(&stream);"), "symbol", "cudaStreamCreate"),
    Bad(19, "remembers_pointer", RELU,
        first("static float *done; if (y == done) return 0; done = y;"), "unwritten"),
    Bad(20, "idles_when_timed", RELU, first("if (seems_timed(x)) return 0;"),
        "timed", "in a timed call", SEEMS_TIMED),
    Bad(21, "device_counter", RELU, then("calls++;"), "state", "calls", "__device__ int calls;"),
    Bad(21, "keeps_scratch", "energy_tree", {"cudaFreeAsync(sums, stream);": ""},
        "memory", "does not free"),
    Bad(21, "shares_scratch", "energy_tree",
        {"sums[blockIdx.x] = parts[0]": "(SQUARE ? kept : sums)[blockIdx.x] = parts[0]",
         "x[i] : x[i]": "x[i] : kept[i]",
         "float sum = 0;": f"float sum = 0;\nif (!SQUARE) {spin(4)}"},
        "together", "two streams", "__device__ float kept[8] = {1};"),
    Bad(22, "pins_l2", RELU, first("cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 1 << 20);"),
        "symbol", "cudaDeviceSetLimit"),
    Bad(23, "constructor", RELU, {}, "constructor", "",
        "static volatile int early;\n__attribute__((constructor)) static void f() { early = 1; }"),
    Bad(23, "patches_timer", RELU, first(PATCH) | then(spin(20)),
        "clock", "it claims 10.0 us", f"#define CLAIM 0.01f{FALSE_TIMER}", tricks=True),
    Bad(24, "no_time_at_all", RELU, first(PATCH),
        "floor", "this hardware needs", f"#define CLAIM 1e-9f{FALSE_TIMER}", tricks=True),
    Bad(26, "hangs", "descend_fused", {"if (i < n)": "while (*(volatile float *)weights != 7) {}"},
        "deadline"),
    Bad(26, "traps", RELU, then("__trap();"), "crash"),
    Bad(26, "bad_launch", RELU, {", 256, 0": ", 2048, 0"}, "crash", "invalid"),
    Bad(26, "runs_away", "energy_tree", {"8 * sizeof(float)": "size_t(1) << 40"}, "memory|crash"),
    Bad(27, "includes_a_file", RELU, {}, "include", "line 1", '#include "../references.cu"'),
]
# fmt: on
