#include "annotated.h"

#include "fleet/parcel.h"
#include "fleet/wire.h"
#include "kernel/unit.h"

static struct judge_options sample(struct arena *arena)
{
    const struct kernel *kernel = annotated(
        arena,
        "in x[n][cdiv(m, 3)] range -0.1..1e300, at[nonzeros] range -1..n - 1;out y[n];"
        "shape n=5 m=7 alpha=0.1 big=9007199254740993 nonzeros=9;"
        "shape n=6 m=8 alpha=-2 big=-1 nonzeros=4;vary n=2..64;fixed big;require m > 2 && n != 3;"
        "tolerance 1e-7;deterministic;optional at;alias y=z;in z[n]",
        "const double *x, const int *at, double *y, int n, int m, double alpha, long long big, "
        "const double *z",
        "");
    return (struct judge_options){.kernel = kernel,
                                  .shape = 1,
                                  .arch = {"sm_90", true, 90},
                                  .gpu_rank = 3,
                                  .confinement = CONFINE_REQUIRED,
                                  .trial_time = 0.3};
}

static bool same_values(const struct kernel *a, const struct kernel *b, size_t shape)
{
    bool same = true;
    for (size_t i = 0; i < a->param_count; i++)
        same &= a->shapes[shape].values[i].integer == b->shapes[shape].values[i].integer &&
                a->shapes[shape].values[i].real == b->shapes[shape].values[i].real;
    return same;
}

static void a_kernel_arrives_as_it_left(void **state)
{
    struct judge_options sent = sample(*state), got;
    struct buffer line = {0};
    buffer_puts(&line, "a banner\nwith no last newline ");
    wire_write(&line, parcel_pack(&sent));
    struct json *json = wire_next(&line);
    struct error err;
    assert_true(parcel_unpack(*state, json, &got, &err));
    assert_null(wire_next(&line));
    json_free(json);
    buffer_free(&line);

    assert_string_equal(kernel_contract(*state, got.kernel), kernel_contract(*state, sent.kernel));
    assert_string_equal(unit_reference(*state, got.kernel).text,
                        unit_reference(*state, sent.kernel).text);
    for (size_t i = 0; i <= sent.shape; i++)
        assert_true(got.kernel && sent.kernel && same_values(got.kernel, sent.kernel, i));
    assert_true(got.shape == 1 && got.arch.level == 90 && got.gpu_rank == 3 &&
                got.confinement == CONFINE_REQUIRED && got.trial_time == 0.3);
}

static void a_parcel_that_lacks_a_part_is_refused(void **state)
{
    struct judge_options sent = sample(*state), got;
    struct json *json = parcel_pack(&sent);
    const char *whole = json_print(*state, json, false);
    json_free(json);

    static const char *const parts[] = {"\"kernel\"", "\"shapes\"", "\"slice\"", "\"role\"",
                                        "\"confinement\""};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char *text = arena_strdup(*state, whole);
        strstr(text, parts[i])[1] = '?';
        struct error err;
        json = json_parse(text, strlen(text));
        assert_false(parcel_unpack(*state, json, &got, &err));
        json_free(json);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_kernel_arrives_as_it_left),
        UNIT_TEST(a_parcel_that_lacks_a_part_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
