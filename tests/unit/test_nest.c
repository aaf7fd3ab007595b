/* Which loops of plain C are shown to be parallel, and which are not. */
#include "annotated.h"
#include "rewrite/nest.h"
#include "rewrite/plain.h"

#define BUFFERS "in x[n][m], k[n] range 0..3;inout y[n][m], z[n][m];shape n=40 m=50"
#define ROWS "for (int i = 0; i < n; i++) "
#define COLUMNS "for (int j = 0; j < m; j++) "

/* The depth of the nest that starts at the first loop over i or j, and its reductions. */
static const char *describe(struct arena *arena, const char *lines, const char *body)
{
    const struct kernel *kernel =
        annotated(arena, arena_printf(arena, BUFFERS ";%s", lines),
                  "const float *x, const int *k, float *y, float *z, int n, int m", body);
    struct program program = {.arena = arena, .kernel = kernel, .shape = kernel->shapes};
    program_load(&program, kernel->slice, LANGUAGE_C, "f", -1);
    plain_prepare(&program);
    assert_non_null(program.entry);
    const struct function *entry = program_function(&program, "f");
    struct node **loop = node_find(arena, entry->body, NODE_FOR).items;
    while (!word_among((*loop)->kids[FOR_START]->text, "i j"))
        loop++;
    struct nest nest;
    if (!nest_read(&program, entry, *loop, NEST_DEEPEST, &nest))
        return "0";
    const char *text = arena_printf(arena, "%zu", nest.depth);
    for (size_t i = 0; i < nest.reductions.count; i++)
        text = arena_printf(arena, "%s %s", text, nest.reductions.items[i].sign);
    return text;
}

static void assert_all(struct arena *arena, const char *lines, const char *const (*cases)[2],
                       size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!text_equal(describe(arena, lines, cases[i][1]), cases[i][0]))
            fail_msg("%s, not %s, for: %s", describe(arena, lines, cases[i][1]), cases[i][0],
                     cases[i][1]);
}

static void rounds_that_may_meet_in_memory_are_told_from_those_that_cannot(void **state)
{
    static const char *const cases[][2] = {
        {"2", ROWS COLUMNS "y[i * m + j] += x[j];"},
        {"2", COLUMNS ROWS "y[i * m + j] += x[j];"},
        {"2", ROWS COLUMNS "y[j * n + n - 1 - i] = x[k[i]];"},
        {"2", ROWS "{ float *row = &y[i * m]; " COLUMNS "row[j]++; }"},
        {"1", ROWS "{ y[2 * i] = 1; y[2 * i + 1] = y[2 * i]; }"},
        {"0", ROWS "{ y[2 * i] = 1; y[2 * i + 2] = 2; }"},
        {"1", ROWS "for (int j = 1; j < m; j++) y[i * m + j] += y[i * m + j - 1];"},
        {"0", ROWS COLUMNS "y[i * m + j] += y[i * m + j - 1];"},
        {"1", COLUMNS "for (int i = 1; i < n; i++) y[i * m + j] += y[(i - 1) * m + j];"},
        {"0", COLUMNS "for (int i = 1; i < n; i++) y[i * m + j] += y[(i - 1) * m + j + 1];"},
        {"0", ROWS "for (int j = 0; j <= m; j++) y[i * m + j] = j;"},
        {"0", "for (int j = 0; j <= m; j++) " ROWS "y[i * m + j] = j;"},
        {"0", ROWS COLUMNS "y[i + j] = j;"},
        {"0", ROWS COLUMNS "y[i * m + j] = y[j * m + i];"},
        {"0", ROWS COLUMNS "y[j] += x[i];"},
        {"0", ROWS "y[k[i]] = i;"},
        {"0", ROWS "y[i / 2] = i;"},
        {"0", ROWS "y[i * i - 3 * i + 2] = i;"},
        {"0", ROWS "y[(char)i] = i;"},
        {"0", ROWS "y[i] = ((double *)y)[i];"},
        {"0", "float *next = y + 1; " ROWS "y[i] = next[i];"},
        {"0", "float *p = n > 3 ? y : z; " ROWS "y[i] = p[i + 1];"},
        {"0", "float *p = y; " ROWS "*p++ = i;"},
        {"0", "float t[1]; " ROWS "{ t[0] = i; y[i] = t[0]; }"},
        {"1", ROWS "{ float t[1]; t[0] = i; y[i] = t[0]; }"},
        {"0", ROWS "y[i] = rand();"},
        {"0", ROWS "{ if (x[i] > 0) break; y[i] = 1; }"},
        {"1", "\n#pragma omp parallel for\n" ROWS "y[k[i]] = i;"},
        {"1", "\n#pragma omp parallel for\n" ROWS COLUMNS "y[i + j * k[i]] = i;"},
        {"2", "\n#pragma omp parallel for collapse(2)\n" ROWS COLUMNS "y[i + j * k[i]] = i;"},
    };
    assert_all(*state, "", cases, COUNT_OF(cases));
    assert_all(*state, "vary n=1..99 m=1..99", cases, COUNT_OF(cases));
}

static void what_holds_only_at_some_sizes_needs_them_fixed(void **state)
{
    static const char body[] = ROWS COLUMNS "y[i * 50 + j] = 1;";
    assert_string_equal(describe(*state, "", body), "2");
    assert_string_equal(describe(*state, "vary m=1..99", body), "0");
}

static void aliases_and_swaps_decide_which_buffers_are_one(void **state)
{
#define SWAP "float *t = y; y = z; z = t; }"
    static const char *const cases[][2] = {
        {"1", ROWS "y[i] = x[i];"},
        {"0", ROWS "y[i] = x[i + 1];"},
        {"1", ROWS "z[i] = x[i + 1];"},
        {"1", "for (int s = 0; s < 3; s++) { " ROWS "y[i] = z[i + 1]; " SWAP},
        {"0", "for (int s = 0; s < 3; s++) { " ROWS "z[i] = x[i + 1]; " SWAP},
        {"0", "for (int s = 0; s < 3; s++) { " ROWS "y[i] = z[i + 1]; y = z; }"},
    };
    assert_all(*state, "alias y=x", cases, COUNT_OF(cases));
}

static void a_variable_from_outside_may_only_be_folded_into(void **state)
{
#define FOLD(type, body) type " s = 0; " ROWS "{ " body " } *z = s;"
    static const char *const cases[][2] = {
        {"1 +", FOLD("float", "s += x[i]; if (k[i]) s--;")},
        {"1 +", FOLD("float", "s = x[i] + s - 1;")},
        {"1 max", FOLD("float", "if (s < x[i]) s = x[i];")},
        {"1 min", FOLD("float", "s = s > x[i] ? x[i] : s;")},
        {"1 min", FOLD("float", "s = fminf(x[i], s);")},
        {"1 |", FOLD("int", "s |= k[i];")},
        {"0", FOLD("int", "s += x[i];")},
        {"0", FOLD("float", "s = x[i] - s;")},
        {"0", FOLD("float", "s = s * 2 + x[i];")},
        {"0", FOLD("float", "s += x[i]; s *= 2;")},
        {"0", FOLD("float", "y[i] = s += x[i];")},
        {"0", FOLD("float", "s += s * x[i];")},
        {"0", FOLD("float", "if (s < x[i]) s = y[i];")},
        {"0", FOLD("float", "s = x[i];")},
    };
    assert_all(*state, "", cases, COUNT_OF(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(rounds_that_may_meet_in_memory_are_told_from_those_that_cannot),
        UNIT_TEST(what_holds_only_at_some_sizes_needs_them_fixed),
        UNIT_TEST(aliases_and_swaps_decide_which_buffers_are_one),
        UNIT_TEST(a_variable_from_outside_may_only_be_folded_into),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
