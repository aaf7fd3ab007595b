"""Plain C in many styles, under one signature, and a program that compares two forms of it."""

import textwrap
from dataclasses import dataclass

from project import Project

PARAMS = "const float *x, const int *k, float *y, int *h, int n, int m"
ROWS, COLUMNS = 75, 133


@dataclass
class Case:
    body: str
    above: str = ""
    params: str = PARAMS
    lines: str = ""


CASES = {
    # In C++ the logarithm would be of floats, and infinite.
    "c_arithmetic": Case(
        """
        #pragma omp parallel for
        for (int i = 0; i < n * m; i++) {
            float new = SOFT(200 * x[i]);
            y[i] = new + abs(9 * x[i]) + pick(k[i], x[i]) + table[k[i] % 3];
        }""",
        above="""
        #define SOFT(v) log(1 + exp(v))
        static const float table[] = {1, 2, 4};
        static float pick(int class, float v)
        {
            switch (class) {
            case 3: return log(exp(v * 150) + 1);
            case 4: v = 2; /* falls through */
            default: return v;
            }
        }""",
    ),
    "old_style": Case(
        """
        int i, j, c;
        float t, parts[2];
        omp_set_num_threads(2);
        #pragma omp parallel for private(j, c, t, parts) schedule(dynamic, 4), default(shared)
        for (i = 1; i <= n - 2; i += 2) {
            if (i % 7 == 0)
                continue;
            for (j = 0; j < m; j++) {
                if (x[i * m + j] > 0) t = 1; else t = -2;
                for (c = 0; c < 2; c++)
                    parts[c] = t * x[(i + c) * m + j];
                y[i * m + j] += parts[0] - parts[1];
            }
        }""",
        above="#include <omp.h>",
    ),
    "skips": Case("""
        for (size_t i = 3; i < n * m; i++) {
            if (k[i] > 2) {
                if (k[i] == 9)
                    continue;
                y[i] = 1;
            }
            y[i] += x[i - 3];
        }"""),
    "reductions": Case(
        """
        float sum = 1, most = -9, least = 9;
        double product = 2;
        int bits = 0, count = 5, all = 1;
        #pragma omp parallel for collapse(2) reduction(+:sum, count) reduction(max:most) \\
            reduction(min:least) reduction(*:product) reduction(^:bits) reduction(&&:all)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < m; j++) {
                const float v = x[i * m + j];
                sum = sum + v * v - 0.125f;
                if (v > most) most = v;
                least = fmin(least, v);
                product *= 1 + v / 1000;
                bits ^= k[i * m + j] << j % 9;
                all = all && v < 5;
                if (v < 0) count++;
            }
        const float scale = 1 / sqrtf(sum);
        for (int i = 0; i < n * m; i++)
            y[i] = x[i] * scale + most - 2 * least + product;
        h[0] = bits, h[1] = count, h[2] = all;""",
        lines="vary n=0..900 m=0..900",
    ),
    "many_shares": Case("""
        long total = 0;
        #pragma omp parallel for reduction(+ : total)
        for (int i = 0; i < 30 * n * m; i++)
            total += k[i / 30] * (i % 3);
        h[0] = total;"""),
    "sum_in_memory": Case("""
        *y = 0;
        for (int i = 0; i < n * m; i++)
            *y += x[i] * x[i];"""),
    "histogram": Case("""
        long long wide[16] = {0};
        int odd = 0;
        memset(h, 0, 8 * sizeof(int));
        #pragma omp parallel for reduction(+ : wide[:16])
        for (int i = 0; i < n * m; i++) {
            #pragma omp atomic
            h[k[i]]++;
            wide[15 - k[i]] -= i % 5;
            #pragma omp critical
            {
                odd += k[i] & 1;
            }
        }
        for (int i = 0; i < 16; i++)
            y[i] = wide[i] + odd;"""),
    "time_loop": Case(
        """
        float *now = y, *spare = calloc(n * m, sizeof(float));
        float *then = spare;
        for (int step = 0; step < 3; step++) {
            relax(now, then, n, m);
            float *old = now;
            now = then;
            then = old;
        }
        memcpy(y, now, n * m * sizeof(float));
        y[0] = peak(y, n * m);
        free(spare);""",
        above="""
        static void relax(const float *from, float *to, int rows, int m)
        {
            #pragma omp parallel for
            for (int i = 1; i < rows - 1; i++) {
                const float *row = &from[i * m];
                for (int step = 1; step < m - 1; step++)
                    to[i * m + step] = (row[step - m] + row[step + m] + row[step - 1]) / 3;
            }
        }

        static float peak(const float *values, int n)
        {
            float most = 0;
            for (int i = 0; i < n; i++)
                most = values[i] > most ? values[i] : most;
            return most;
        }""",
    ),
    "guarded_pragma": Case("""
        #ifdef _OPENMP
        #pragma omp parallel for
        #endif
        for (int i = 0; i < n * m; i++)
            y[i * 11 % (n * m)] = x[i];"""),
    "region": Case("""
        float total = 0;
        #pragma omp parallel
        {
            float own = 0;
            #pragma omp for nowait
            for (int i = 0; i < n * m; i++)
                own += x[i] * x[i];
            #pragma omp critical
            total += own;
        }
        #pragma omp parallel for
        for (int i = 0; i < n * m; i++)
            y[i] = x[i] / total;"""),
    "arrays": Case(
        """
        for (int j = 0; j < m; j++)
            for (int i = 1; i < n; i++)
                y[i][j] = y[i - 1][j] / 2 + first(x[i]) + x[i][j];""",
        above="static float first(const float *restrict row) { return *row; }",
        params="int n, int m, const float x[n][m], const int *k, float y[n][m], int *h",
    ),
    "four_deep": Case("""
        for (int a = 0; a < 3; a++)
            for (int b = 0; b < 25; b++)
                for (int c = 0; c < 7; c++)
                    for (int d = 0; d < 19; d++)
                        y[((d * 3 + a) * 7 + c) * 25 + b] = x[((a * 25 + b) * 7 + c) * 19 + d];"""),
    "turned": Case(
        """
        for (int i = 0; i < n; i++)
            for (int j = 0; j < m; j++)
                y[j * n + i] = 2 * x[i * m + j];""",
        lines="vary n=1..100000 m=1..200",
    ),
    "triangle": Case("""
        for (int i = 0; i < m; i++) {
            float weights[2] = {1, x[i]};
            y[i] = 0;
            for (int j = 0; j <= i; j++)
                y[i] += weights[j & 1] * x[j];
        }"""),
    "product": Case("""
        double trace = 0;
        for (int i = 0; i < n; i++)
            for (int j = 0; j < m; j++) {
                float sum = 0, scale = x[j];
                for (int at = 0; at < n; at++)
                    sum += x[i * n + at] * x[at * m + j];
                y[i * m + j] = expf(sum * scale / 9);
                trace += sum;
            }
        y[1] = trace;"""),
    "other_type": Case("""
        unsigned *hashes = (unsigned *)h;
        #pragma omp parallel for
        for (int i = 0; i < 16; i++)
            for (int j = 0; j < m; j++)
                hashes[i] = hashes[i] << 5 ^ hashes[i] >> 27 ^ k[i * m + j];"""),
    "result_types": Case(
        """
        for (int i = 0; i < n * m; i++) {
            const int noise = scramble(i);
            float sum = 0;
            for (int j = 0; j < 9; j++)
                sum += x[j] * (noise % 7);
            y[i] = sum;
        }""",
        above="static unsigned int scramble(int i) { return i * 2654435761u; }",
    ),
    "mixed_signs": Case("""
        int longest = 0;
        for (int i = 0; i < 16; i++) {
            const size_t length = k[i];
            if (length > longest)
                longest = length;
        }
        for (int i = 0; i < n * m; i++)
            y[i] = x[i] * longest;"""),
    "two_rows": Case("""
        #pragma omp parallel for
        for (int i = 0; i < n * m; i++) {
            float first[2] = {x[i], 1}, second[2];
            float *old = first, *now = second;
            for (int step = 0; step < 9; step++) {
                now[0] = (old[0] + old[1]) / 2;
                now[1] = old[0];
                float *spare = old;
                old = now;
                now = spare;
            }
            y[i] = old[0];
        }"""),
    "start_is_total": Case("""
        for (int i = 0; i < n; i++) {
            int kept = 5;
            for (int j = kept; j < m; j++)
                kept += x[i * m + j] > 0;
            y[i] = kept;
        }"""),
    "chosen_total": Case("""
        #pragma omp parallel for
        for (int j = 0; j < m; j++) {
            float low = 0, high = 1;
            float *total = x[j] > 0 ? &low : &high;
            for (int i = 0; i < n; i++)
                *total += x[i * m + j];
            y[j] = *total;
        }"""),
    "constant_pointer": Case("""
        for (int j = 0; j < m; j++) {
            const float *const from = x + k[j];
            float sum = 0;
            for (int i = 0; i < n; i++)
                sum += from[i];
            y[j] = sum;
        }"""),
    "atomic_types": Case("""
        #pragma omp parallel for
        for (int i = 0; i < n * m; i++) {
            const unsigned weight = k[i];
            #pragma omp atomic
            y[i / 2] -= weight;
        }"""),
    "in_place": Case(
        """
        for (int i = 0; i < n * m; i++)
            y[i] = x[i] * x[i] + k[i];""",
        lines="alias y=x",
    ),
}


def write(project: Project, name: str, case: Case) -> None:
    project.configure(flags="-fopenmp", libs="-lm")
    lines = f"in x[n * m], k[n * m] range 0..15; inout y[n * m], h[16] range 0..9;{case.lines}"
    annotation = "".join(f"//   {line}\n" for line in lines.split(";") if line)
    project.write(
        f"{name}.c",
        "#include <math.h>\n#include <stdlib.h>\n#include <string.h>\n"
        f"{textwrap.dedent(case.above)}\n\n"
        f"// @kforge\n{annotation}//   shape n={ROWS} m={COLUMNS}\n"
        f"void {name}({case.params})\n{{{textwrap.dedent(case.body)}\n}}\n",
    )


def comparison(name: str, case: Case, gpu: bool) -> str:
    """A `main` in C++ that fails unless the candidate gives what the reference does."""
    params = (
        "int, int, const float *, const int *, float *, int *" if case.params != PARAMS else PARAMS
    )
    order = "{0}, {1}, {2}" if case.params != PARAMS else "{2}, {0}, {1}"
    ours, theirs = (order.format("n", "m", f"x, k, {y}, {h}") for y, h in ("yh", "YH"))
    public = f"kf_{name}" if gpu else f"kf_{name}_cpu"
    sizes = f"{{{ROWS}, {COLUMNS}}}" + (", {1, 7}, {260, 64}" if "vary" in case.lines else "")
    declaration = "" if gpu else f'extern "C" int {public}({params});'
    return f"""
        #include <math.h>
        #include <stdio.h>
        #include <stdlib.h>
        extern "C" void {name}({params});
        {declaration}
        int main()
        {{
            const int sizes[][2] = {{{sizes}}};
            for (auto [n, m] : sizes) {{
                float *x = new float[n * m], *y = new float[n * m], *Y = new float[n * m];
                int *k = new int[n * m], h[16], H[16];
                for (int i = 0; i < n * m; i++)
                    x[i] = 2 * drand48() - 1, y[i] = Y[i] = drand48(), k[i] = lrand48() % 16;
                for (int i = 0; i < 16; i++)
                    h[i] = H[i] = i;
                {name}({theirs});
                if ({public}({ours}{", nullptr" if gpu else ""}))
                    return 2;
                for (int i = 0; i < n * m; i++)
                    if (!(fabs(y[i] - Y[i]) <= 1e-4 * (1 + fabs(Y[i]))) || h[i % 16] != H[i % 16])
                        return printf("n=%d, at %d: %g for %g, and %d for %d\\n", n, i, y[i], Y[i],
                                      h[i % 16], H[i % 16]) > 0;
                delete[] x, delete[] y, delete[] Y, delete[] k;
            }}
        }}"""


def reference_object(project: Project, name: str) -> str:
    project.shell("gcc", "-w", "-fopenmp", "-c", f"{name}.c")
    return str(project.root / f"{name}.o")
