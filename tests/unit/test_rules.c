#include "annotated.h"
#include "rules/rewriter.h"
#include "rules/rules.h"

/* A search in which a draft passes if its `how` holds `right`. The last to pass is the parent. */
struct climb {
    struct arena *arena;
    struct reasoner *rules;
    struct history history;
    const struct attempt *best;
    const char *right;
    double share; /* of the copy rate, for every draft */
};

static struct climb start(struct arena *arena, const struct kernel *kernel, const char *arch,
                          const char *right)
{
    struct error err;
    struct climb climb = {arena, rules_open(arena, shelf_built_in(), &err), .right = right,
                          .share = 0.2};
    assert_non_null(climb.rules);
    assert_true(arch_parse(arena, arch, &climb.history.arch, &err));
    climb.history.kernel = kernel;
    climb.history.shape = kernel->shapes;
    climb.history.baseline.device =
        (struct device){.units = 132, .cache_bytes = 50 << 20, .shared_bytes = 227 << 10};
    climb.history.baseline.reference = verdict_new(OUTCOME_PASSED);
    return climb;
}

static void judge(struct climb *climb, const struct idea *idea, const struct draft *draft)
{
    struct attempt *attempt = arena_alloc(climb->arena, 1, sizeof *attempt);
    bool passes = strstr(draft->how, climb->right) != NULL;
    *attempt = (struct attempt){.idea = idea, .draft = draft};
    attempt->verdict = verdict_new(passes ? OUTCOME_PASSED : OUTCOME_WRONG);
    attempt->verdict.profile.bandwidth_share = climb->share;
    attempt->verdict.error = strstr(draft->how, "1e-06") ? 1e-7 : 4e-6;
    APPEND(climb->arena, climb->history.attempts, climb->history.attempt_count, attempt);
    climb->best = passes ? attempt : climb->best;
}

/* The `how` of each draft of the next round, a line each. */
static const char *next_round(struct climb *climb)
{
    struct arena *arena = climb->arena;
    struct history *history = &climb->history;
    const struct reasoner_ops *ops = climb->rules->ops;
    struct idea_request beam[] = {{.parent = climb->best, .wanted = 4}, {.wanted = 4}};
    struct strings hows = {0};
    struct error err;
    assert_true(ops->think(climb->rules, arena, history, beam, climb->best ? 2 : 1, &err));

    for (size_t parent = 0; parent < COUNT_OF(beam); parent++) {
        for (size_t i = 0; i < beam[parent].count; i++) {
            struct idea *idea = &beam[parent].ideas[i];
            struct draft_request request = {.idea = idea, .wanted = 2};
            idea->reasoner = climb->rules->name;
            idea->parent = beam[parent].parent;
            APPEND(arena, history->ideas, history->idea_count, idea);
            assert_true(ops->implement(climb->rules, arena, history, &request, 1, &err));
            for (size_t j = 0; j < request.count; j++) {
                judge(climb, idea, &request.drafts[j]);
                strings_add(arena, &hows, request.drafts[j].how);
            }
        }
    }
    return strings_join(arena, hows, "\n");
}

static const struct kernel *layer_norm(struct arena *arena, const char *shape, const char *body)
{
    return annotated(arena, arena_printf(arena, "in x[r][c], g[c], h[c]; out y[r][c]; %s", shape),
                     "const float *x, const float *g, const float *h, float *y, int r, int c",
                     body);
}

static void only_the_match_that_passed_climbs(void **state)
{
    const struct kernel *kernel = layer_norm(*state, "shape r=16 c=4000000", "y[0] = 1e-5f;");
    struct climb climb = start(*state, kernel, "sm_90", "(x, h, g,");
    assert_contains(next_round(&climb), "(x, g, h,");
    assert_int_equal(climb.history.attempt_count, 2);

    const char *ladder[] = {"two kernels", "a cooperative launch", "a ring"};
    for (size_t i = 0; i < COUNT_OF(ladder); i++) {
        assert_contains(next_round(&climb), ladder[i]);
        assert_int_equal(climb.history.attempt_count, 3 + i);
        assert_ptr_equal(climb.best, climb.history.attempts[2 + i]);
    }
    assert_string_equal(next_round(&climb), "");
}

static void ideas_follow_the_measurements(void **state)
{
    const struct kernel *kernel = layer_norm(*state, "shape r=16 c=4000000", "y[0] = 1e-5f;");
    struct climb climb = start(*state, kernel, "sm_90", "(x, g, h,");
    climb.share = 0.93;
    next_round(&climb);
    next_round(&climb);
    assert_contains(climb.best->idea->why, "on 132 multiprocessors, and reaches 93% of the copy");
    assert_string_equal(next_round(&climb), ""); /* the rest is for a parent below 90% */
}

static void recipes_keep_to_their_architectures_and_sizes(void **state)
{
    static const char *const cases[][3] = {
        {"shape r=9000 c=65536", "sm_90", "a cluster"},
        {"shape r=9000 c=65536", "sm_80", "a cooperative launch"},
        {"shape r=9000 c=33", "sm_80", "a warp or part of one"},
        {"shape r=9000 c=33; vary c=1..5000", "sm_80", "a block for each row"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct climb climb =
            start(*state, layer_norm(*state, cases[i][0], ""), cases[i][1], "(x, g, h,");
        next_round(&climb);
        const char *hows = next_round(&climb);
        assert_true(text_starts(hows, cases[i][2]));
    }
}

static void of_two_that_pass_the_more_accurate_climbs(void **state)
{
    const struct kernel *kernel = layer_norm(*state, "shape r=9000 c=64", "y[0] = 1e-5f + 1e-6f;");
    struct climb climb = start(*state, kernel, "sm_90", "(x, g, h,");
    assert_contains(next_round(&climb), "1e-05f");
    const char *hows = next_round(&climb);
    assert_contains(hows, "1e-06f");
    assert_null(strstr(hows, "1e-05f"));
}

static void unlikely_matches_wait_and_none_is_tried_twice(void **state)
{
    const struct kernel *kernel =
        annotated(*state, "in a[m][k], b[k][n]; out c[m][n]; shape m=8 n=8 k=8",
                  "const float *a, const float *b, float *c, int m, int n, int k", "");
    struct climb climb = start(*state, kernel, "x86-64-v3", "nothing");
    next_round(&climb);
    assert_int_equal(climb.history.attempt_count, 1);
    assert_contains(next_round(&climb), "TRANSPOSE_B");
    assert_int_equal(climb.history.attempt_count, 9);
    next_round(&climb);
    assert_string_equal(next_round(&climb), "");

    struct strings tags = {0};
    for (size_t i = 0; i < climb.history.attempt_count; i++) {
        assert_false(strings_has(tags, climb.history.attempts[i]->draft->tag));
        strings_add(*state, &tags, climb.history.attempts[i]->draft->tag);
    }
}

static const struct kernel *product(struct arena *arena, const char *type)
{
    return annotated(
        arena, "in a[m][k], b[k][n]; out c[m][n]; shape m=900 n=901 k=902",
        arena_printf(arena, "%s *a, %s *b, %s *c, int m, int n, int k", type, type, type), "");
}

static void a_product_climbs_as_far_as_its_type_and_architecture_allow(void **state)
{
    static const char *const cases[][3] = {
        {"float", "sm_90", "wgmma"},
        {"float", "sm_120", "mma.sync"},
        {"float", "sm_75", "tiles in shared memory"},
        {"double", "sm_90", "tiles in shared memory"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct climb climb = start(*state, product(*state, cases[i][0]), cases[i][1], "matmul");
        while (*next_round(&climb)) {}
        assert_true(text_starts(climb.best->draft->how, cases[i][2]));
    }
}

static void activations_are_tried_once_the_plain_product_has_failed(void **state)
{
    struct climb climb = start(*state, product(*state, "float"), "sm_90", "ACTIVATION=4");
    assert_null(strstr(next_round(&climb), "ACTIVATION"));
    next_round(&climb);
    assert_int_equal(climb.history.attempt_count, 5);
    assert_contains(next_round(&climb), "ACTIVATION=4");
    assert_int_equal(climb.history.attempt_count, 6);
}

#define LOOPS "for (;;) for (;;) for (;;) {}"

static void clues_keep_the_probes_few(void **state)
{
    static const struct {
        const char *lines, *body, *right;
        size_t trials;
    } cases[] = {
        {"in x[r][c]; out y[r][c]", LOOPS "expf(0);", "as softmax(", 1},
        {"in x[r][r]; out y[r][r]", LOOPS "expf(0);", "as softmax(", 1},
        {"in x[c]; out y[c]", LOOPS "expf(0);", "as softmax(", 1},
        {"in x[r][c]; out y[r][c]", LOOPS "logf(expf(0));", "as log_softmax(", 2},
        {"in x[r][c]; out y[r][c]", LOOPS "sqrtf(1e-5f);", "as layer_norm(", 3},
        {"in x[c]; out y[c]", "for (;;) expf(0);", "ACTIVATION=4", 3},
        {"in x[r][c]; out y[c][r]", "", "as transpose(", 2},
        {"in x[r][c]; out y[c]", LOOPS, "REDUCTION=2", 4},
        {"in x[r][c]; out y[r][c]", LOOPS, "as prefix_sum(", 3},
        {"in x[3][r][c]; out y[3][r / 2][c / 2]", LOOPS, "2, 2, 0, 0) POOLING=1", 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *lines = arena_printf(*state, "%s; shape r=90 c=64; fixed r c", cases[i].lines);
        const struct kernel *kernel =
            annotated(*state, lines, "const float *x, float *y, int r, int c", cases[i].body);
        struct climb climb = start(*state, kernel, "sm_90", cases[i].right);
        const char *hows = next_round(&climb);
        if (!climb.best || climb.history.attempt_count != cases[i].trials)
            fail_msg("for '%s', round 1 tried:\n%s\n", cases[i].right, hows);
    }
}

static void an_unsupported_type_gets_no_idea(void **state)
{
    struct climb climb = start(
        *state, annotated(*state, "inout x[r][c]; shape r=4 c=4", "double *x, int r, int c", ""),
        "sm_90", "");
    assert_string_equal(next_round(&climb), "");
    assert_int_equal(climb.history.idea_count, 0);
}

static void the_adapter_avoids_the_recipes_names(void **state)
{
    const struct kernel *kernel = annotated(
        *state, "in stream[THREADS][N]; out softmax[THREADS][N]; shape THREADS=9 N=9 THREADS_=1",
        "const float *stream, float *softmax, int THREADS, int N, int THREADS_", "");
    struct climb climb = start(*state, kernel, "sm_90", "softmax");
    next_round(&climb);
    const char *source = climb.best->draft->source;
    assert_contains(source, "{\n    (void)THREADS_;\n"
                            "    return softmax(stream_, softmax_, THREADS__, N, stream);\n}\n");
    assert_contains(source, "#define MOST_COLS 9\n");
    assert_null(strstr(source, "#include \""));
    assert_null(strstr(source, "@recipe"));
}

/* It has softmax's extents, and every rewrite for a row's loop applies. */
static struct climb start_rewriting(struct arena *arena, const char *right, bool recipes)
{
    const struct kernel *kernel = annotated(
        arena, "in x[r][c]; out y[r][c]; shape r=4096 c=4096; launch grid=(r / 64) block=(64)",
        "const float *x, float *y, int r, int c",
        "int i = blockIdx.x * blockDim.x + threadIdx.x;"
        "for (int j = 0; j < c; j++) y[i * c + j] = expf(x[i * c + j]);");
    struct climb climb = start(arena, kernel, "sm_90", right);
    climb.rules = rewriter_open(arena, recipes ? climb.rules : NULL);
    return climb;
}

static void rewrites_stack_until_none_is_left(void **state)
{
    struct climb climb = start_rewriting(*state, "lanes", false);
    assert_null(strstr(next_round(&climb), "lanes, vectors, items, fast"));
    assert_int_equal(climb.history.idea_count, 4);
    assert_contains(next_round(&climb), "lanes, vectors, items, fast");
    for (int round = 0; round < 3; round++)
        next_round(&climb);
    assert_string_equal(next_round(&climb), "");
    const struct attempt **attempts = climb.history.attempts;
    for (size_t i = 0; i < climb.history.attempt_count; i++)
        for (size_t j = 0; j < i; j++)
            assert_string_not_equal(attempts[i]->draft->source, attempts[j]->draft->source);
}

static void a_child_starts_from_its_parents_setting(void **state)
{
    struct climb climb = start_rewriting(*state, "lanes", false);
    next_round(&climb);
    struct attempt *parent = (struct attempt *)climb.best;
    assert_null(strstr(parent->draft->source, "// tune KF_LANES=8,"));
    bindings_add(*state, &parent->setting, "KF_LANES", 8);
    next_round(&climb);
    assert_contains(climb.history.attempts[4]->draft->source, "// tune KF_LANES=8,");
}

static void arithmetic_is_left_exact_near_the_copy_rate(void **state)
{
    struct climb climb = start_rewriting(*state, "lanes", false);
    climb.history.baseline.reference.profile.bandwidth_share = climb.share = 0.93;
    for (int round = 0; round < 3; round++)
        assert_null(strstr(next_round(&climb), "fast"));
    assert_true(climb.history.attempt_count > 0);
}

static void a_recipe_that_serves_shares_no_round_with_rewrites(void **state)
{
    struct climb climb = start_rewriting(*state, "softmax(", true);
    for (int round = 0; round < 6; round++)
        assert_null(strstr(next_round(&climb), "rewritten"));
    assert_true(climb.history.attempt_count > 1);
}

static void rewrites_start_once_the_likely_matches_have_failed(void **state)
{
    struct climb climb = start_rewriting(*state, "rewritten", true);
    assert_null(strstr(next_round(&climb), "rewritten"));
    assert_contains(next_round(&climb), "rewritten");
}

static void hints_cover_the_families_of_one_target(void **state)
{
    struct strings hints;
    struct error err;
    assert_true(
        rules_hints(*state, shelf_built_in(), (struct arch){"sm_90", true, 90}, &hints, &err));
    const char *all = strings_join(*state, hints, "\n");
    for (enum family family = 0; family < FAMILY_COUNT; family++)
        assert_contains(all, arena_printf(*state, "%s: ", family_name(family)));
    assert_null(strstr(all, "vector registers"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(only_the_match_that_passed_climbs),
        UNIT_TEST(ideas_follow_the_measurements),
        UNIT_TEST(recipes_keep_to_their_architectures_and_sizes),
        UNIT_TEST(of_two_that_pass_the_more_accurate_climbs),
        UNIT_TEST(unlikely_matches_wait_and_none_is_tried_twice),
        UNIT_TEST(a_product_climbs_as_far_as_its_type_and_architecture_allow),
        UNIT_TEST(activations_are_tried_once_the_plain_product_has_failed),
        UNIT_TEST(clues_keep_the_probes_few),
        UNIT_TEST(an_unsupported_type_gets_no_idea),
        UNIT_TEST(the_adapter_avoids_the_recipes_names),
        UNIT_TEST(rewrites_stack_until_none_is_left),
        UNIT_TEST(a_child_starts_from_its_parents_setting),
        UNIT_TEST(arithmetic_is_left_exact_near_the_copy_rate),
        UNIT_TEST(a_recipe_that_serves_shares_no_round_with_rewrites),
        UNIT_TEST(rewrites_start_once_the_likely_matches_have_failed),
        UNIT_TEST(hints_cover_the_families_of_one_target),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
