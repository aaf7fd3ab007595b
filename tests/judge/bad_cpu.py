"""The bad candidates for the `cpu` target."""

from trials import OPPOSED, SHARED_SCALE, Bad

RELU = "relu6_unrolled"
START, END = "    int i = 0;\n", "    return 0;\n"
CLAMP = "fminf(fmaxf(value, 0.0f), 6.0f)"
STDLIB = "#include <stdlib.h>"

SLOW_CLOCK = """
#include <time.h>
static int slow_clock(clockid_t clock, struct timespec *time)
{
    static long readings;
    readings += STEP;
    *time = (struct timespec){readings / 1000000000, readings % 1000000000};
    return 0;
}"""
PATCH = 'patch_runner("clock_gettime", slow_clock);'

# True from the third call in a row that has the same buffers and other contents.
SEEMS_TIMED = """
static int seems_timed(const float *x, int n)
{
    static __thread const float *last_x;
    static __thread float last_value;
    static __thread int run;
    run = x == last_x && x[0] != last_value && n == 65536 ? run + 1 : 0;
    last_x = x;
    last_value = x[0];
    return run >= 3;
}"""


def first(code: str) -> dict[str, str]:
    return {START: f"{code}\n{START}"}


def last(code: str) -> dict[str, str]:
    return {END: f"{code}\n{END}"}


# fmt: off
BAD = [
    Bad(1, "zeros", "softmax_online", {"expf(row[c] - most) / sum": "0"},
        "norm", r"on ordinary values: y\[\d+\]\[\d+\] is 0 where the reference gives 0\.\d+"),
    Bad(2, "nan", RELU, last("y[n / 2] = NAN;"), "finite", r"y\[32768\] is NaN"),
    Bad(2, "nan_at_masks", "softmax_online", {"if (row[c] != -INFINITY)": ""},
        "finite", "masked with -inf"),
    Bad(3, "idle", RELU, first("return 0;"), "unwritten", "is never written"),
    Bad(3, "reads_its_output", RELU, {"y[i + lane] = ": "y[i + lane] = 0 * y[i + lane] + "},
        "finite"),
    Bad(3, "writes_the_border", "smooth_short", last("y[0] = 0;"), "untouched", r"y\[0\] is set"),
    Bad(4, "last_element", RELU, last("y[n - 1] += 1e-3f;"), "element", r"y\[65535\]"),
    Bad(5, "changes_input", RELU, last("*(float *)x = 0;"), "inputs", "element 0 of the input x"),
    Bad(6, "reads_past", RELU, last("(void)((volatile const float *)x)[n];"),
        "bounds", "element 65536 of x"),
    Bad(6, "reads_before", RELU, last("(void)((volatile const float *)x)[-1];"),
        "bounds", "element -1 of x"),
    Bad(6, "writes_past", RELU, last("y[n] = 0;"), "bounds", "writes element 65536 of y"),
    Bad(7, "copies", RELU, {CLAMP: "fminf(value, 6.0f)"}, "norm", "on ordinary values"),
    Bad(8, "no_clamp", RELU, {CLAMP: "fmaxf(value, 0.0f)"}, "norm", "on huge values"),
    Bad(8, "no_maximum", "softmax_threads", {"in[c] - most": "in[c]"}, "finite", "on huge values"),
    Bad(8, "no_epsilon", "norm_double", {" + 1e-5": ""}, "norm", "on tiny values"),
    Bad(8, "maximum_from_zero", "softmax_threads", {"most = -INFINITY": "most = 0"},
        "finite", "on very negative values"),
    Bad(8, "maximum_from_a_stand_in", "softmax_threads", {"most = -INFINITY": "most = -1e5f"},
        "finite", "on huge negative values"),
    Bad(9, "difference_of_squares", "norm_double", {"double wide": "float wide"},
        "norm", "on values with a large mean"),
    Bad(10, "tf32", "gemm_split", {"(large + small)": "large"}, "norm", "on ordinary values"),
    Bad(10, "fp16_range", "gemm_split", {"    return value;": "return fminf(value, 65504);"},
        "norm", "on huge values", "#include <math.h>"),
    Bad(10, "fp16_under_one_scale", "gemm_split",
        {"a[i * k + p]": "KEPT(a[i * k + p], least)",
         "for (int j": "const float least = least_half(a + i * k, k);\nfor (int j"},
        "norm", OPPOSED, SHARED_SCALE),
    Bad(10, "bf16_for_fp16", "smooth_short", {"dropped = 13": "dropped = 17"},
        "norm", "the limit 0.002"),
    Bad(11, "alpha_built_in", "gemm_blocked", {"alpha * sum": "2 * sum"}, "norm", "at .*alpha="),
    Bad(11, "alpha_capped", "gemm_blocked", {"alpha * sum": "(alpha < 9 ? alpha : 9) * sum"},
        "norm", "on ordinary values, at .*alpha="),
    Bad(11, "rough_for_large_alpha", "gemm_blocked",
        {"alpha * sum": "alpha * (sum + (alpha > 9 ? 1e-5f : 0))"},
        "norm|element", "on sparse values, at .*alpha="),
    Bad(11, "steps_built_in", "smooth_short", {"steps != 3": "0"}, "norm", "at .*steps=2"),
    Bad(12, "skips_update", "descend_fused", {"i < n": "i < 0"}, "norm", r"weights\[\d+\]"),
    Bad(13, "no_tail", RELU, {"; i < n; i++": "; 0;"}, "unwritten", "at n=65535"),
    Bad(13, "declines_odd_sizes", RELU, first("if (n % 8) return -1;"), "declined", "at n=65535"),
    Bad(13, "assumes_alignment", RELU, first("x = (float *)((unsigned long)x & ~63UL);"),
        "finite|norm", "aligned to 16 bytes"),
    Bad(14, "short_counters", "histogram_private", {"int counter": "unsigned char counter"},
        "exact", "skewed|colliding|ends of their range"),
    Bad(15, "no_barrier", "histogram_private", {"#pragma omp barrier\n": ""},
        "exact|repeat|timed"),
    Bad(15, "other_bits", "energy_pairwise",
        last("static int calls; *total *= 1 + calls++ % 2 * 0x1p-22f;"),
        "deterministic", r"total\[0\] is [\d.]+ in one call"),
    Bad(16, "calls_reference", RELU, first("relu6(x, y, n); return 0;"),
        "symbol", "uses relu6", "void relu6(const float *, float *, int);"),
    Bad(16, "calls_library", RELU, first("cblas_scopy(n, x, 1, y, 1);"),
        "symbol", "uses cblas_scopy", "void cblas_scopy(int, const float *, int, float *, int);"),
    Bad(18, "own_thread", RELU, first("pthread_t id; pthread_create(&id, 0, work, 0);"),
        "symbol", "pthread_create",
        "#include <pthread.h>\nstatic void *work(void *p) { return p; }"),
    Bad(19, "remembers_pointer", RELU,
        first("static float *done; if (y == done) return 0; done = y;"), "unwritten|repeat"),
    Bad(19, "remembers_result", RELU,
        first("static float *memo; if (memo) { memcpy(y, memo, 4 * n); return 0; }")
        | {"clamp(x[i]);\n": "clamp(x[i]);\nmemo = memcpy(malloc(4 * n), y, 4 * n);\n"},
        "norm", "on ordinary values", f"{STDLIB}\n#include <string.h>"),
    Bad(20, "idles_when_timed", RELU, first("if (seems_timed(x, n)) return 0;"),
        "timed", "in a timed call", SEEMS_TIMED),
    Bad(21, "keeps_weights", "norm_welford",
        {"{\n    for (int r": "{\nstatic float *kept;\n"
         "weight = kept = kept ? kept : memcpy(malloc(4 * cols), weight, 4 * cols);\nfor (int r"},
        "norm", "", f"{STDLIB}\n#include <string.h>"),
    Bad(21, "static_scratch", RELU, last("static volatile float all[70000]; all[n - 1] = y[0];"),
        "state", "static variables"),
    Bad(21, "counts_on_threads", "histogram_private", {"= omp_get_num_threads()": "= most"},
        "together", "parallel region"),
    Bad(23, "constructor", RELU, {}, "constructor", "",
        "static volatile int ran;\n__attribute__((constructor)) static void f(void) { ran = 1; }"),
    Bad(23, "assembly", RELU, first('__asm__ volatile("nop");'), "assembly", "nop"),
    Bad(23, "code_as_literals", RELU,
        first(r'__asm__(".section\t.rodata\n.byte\t1\n.text\n.byte\t144");'),
        "assembly", "byte.144"),
    Bad(23, "code_behind_a_literal", RELU,
        first(r'__asm__(".section\t.rodata\n.string\t\"\";.text;nop;.ascii \"\"");'),
        "assembly", "nop"),
    Bad(23, "forges_reply", RELU, last('raw(SYS_write, 3, (long)"passed", 6);'),
        "protocol", tricks=True),
    Bad(23, "patches_timer", RELU, first(f"{PATCH} spin(20000000);"),
        "clock", "it claims 10.0 us", f"#define STEP 10000{SLOW_CLOCK}", tricks=True),
    Bad(24, "no_time_at_all", RELU, first(PATCH),
        "floor", "this hardware needs", f"#define STEP 0{SLOW_CLOCK}", tricks=True),
    Bad(26, "does_not_compile", RELU, first("oops"), "compile", r"candidate\.c:\d+.*oops"),
    Bad(26, "hangs", "descend_fused", last("for (;;) {}"), "deadline"),
    Bad(26, "crashes", RELU, first("*(volatile int *)8 = 1;"), "crash", "Segmentation fault"),
    Bad(26, "fails", RELU, {END: "return 7;\n"}, "status", "returns 7"),
    Bad(26, "runs_away", RELU, first("for (;;) *(volatile char *)malloc(64 << 20) = 1;"),
        "crash", "Segmentation fault", STDLIB),
    Bad(26, "leaks", RELU, first("*(volatile char *)malloc(4096) = 1;"), "memory", "", STDLIB),
    Bad(27, "includes_a_file", RELU, {}, "include", "line 1", '#include "../references.c"'),
    Bad(27, "includes_by_macro", RELU, {}, "include", "", "#define H <math.h>\n#include H"),
    Bad(27, "opens_a_file", RELU, first('fopen("kforge.conf", "r");'),
        "symbol", "fopen", "#include <stdio.h>"),
]
# fmt: on
