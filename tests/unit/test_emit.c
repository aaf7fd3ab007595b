#include "stored.h"

#include "base/process.h"
#include "emit/emit.h"
#include "emit/guard.h"
#include "emit/wrap.h"

#include <limits.h>

static const struct expr *parsed(struct arena *arena, const char *text)
{
    struct error err;
    const struct expr *expr = expr_parse(arena, text, (struct location){0}, &err);
    assert_non_null(expr);
    return expr;
}

/* The kernel of sample_entry. */
static struct kernel *sample_kernel(struct arena *arena)
{
    struct kernel *kernel = arena_alloc(arena, 1, sizeof *kernel);
    *kernel = (struct kernel){
        .name = "twice",
        .function = "twice",
        .stream_position = -1,
        .slice = "void twice(float *x, int n) { while (n--) x[n] *= 2; }\n",
    };
    struct param x = {.name = "x", .role = ROLE_INOUT, .lanes = 1, .spelling = "float *"};
    APPEND(arena, x.extents, x.rank, parsed(arena, "n"));
    APPEND(arena, kernel->params, kernel->param_count, x);
    APPEND(arena, kernel->params, kernel->param_count,
           (struct param){.name = "n", .type = SCALAR_I32, .lanes = 1, .spelling = "int"});
    APPEND(arena, kernel->shapes, kernel->shape_count, (struct shape){.values[1] = {1024, 1024}});
    APPEND(arena, kernel->shapes, kernel->shape_count, (struct shape){.values[1] = {3, 3}});
    return kernel;
}

struct project {
    struct arena *arena;
    struct emit_options options;
    struct emit_kernel kernels[2];
    const struct entry *entries[2];
    struct entry entry;
};

static struct project *new_project(struct arena *arena)
{
    static const struct arch archs[] = {{"x86-64-v3", false, 3}, {"sm_90", true, 90}};
    struct project *project = arena_alloc(arena, 1, sizeof *project);
    const char *root = new_folder(arena);
    project->arena = arena;
    project->entry = sample_entry(arena);
    project->entries[0] = &project->entry;
    project->kernels[0] = (struct emit_kernel){sample_kernel(arena), project->entries};
    project->options = (struct emit_options){.root = root,
                                             .out = path_join(arena, root, "build/kforge"),
                                             .archs = archs,
                                             .arch_count = 2,
                                             .kernels = project->kernels,
                                             .kernel_count = 1,
                                             .jobs = 1};
    return project;
}

static size_t emit(struct project *project)
{
    size_t changed;
    struct error err;
    if (!emit_project(&project->options, &changed, &err))
        fail_msg("%s", err.message);
    return changed;
}

static const char *place(const struct project *project, const char *name)
{
    return path_join(project->arena, project->options.out, name);
}

static const char *contents(const struct project *project, const char *name)
{
    return read_text(project->arena, place(project, name));
}

static struct strings listing(const struct project *project)
{
    struct strings names;
    struct error err;
    assert_true(file_list(project->arena, project->options.out, &names, &err));
    return names;
}

static const char *run(struct arena *arena, const char *folder, const char *command)
{
    struct process process = {
        .argv = text_split(arena, command, " ").items, .folder = folder, .timeout = 120};
    struct process_result result;
    struct error err;
    assert_true(process_run(&process, &result, &err));
    const char *output = arena_strdup(arena, buffer_text(&result.output));
    if (!process_succeeded(&result))
        fail_msg("%s: %s", command, output);
    process_result_free(&result);
    return output;
}

static void what_is_cached_changes_no_list(void **state)
{
    struct project *cached = new_project(*state), *empty = new_project(*state);
    empty->entries[0] = NULL;
    emit(cached);
    emit(empty);
    const char *names = ".kforge kforge.cmake kforge.mk kforge_dispatch.h kforge_kernels.h "
                        "twice.cpu.c twice.cu twice.ref.c twice.sm_90.2.cu twice.sm_90.cu "
                        "twice.x86-64-v3.2.c twice.x86-64-v3.c";
    assert_string_equal(strings_join(*state, listing(cached), " "), names);
    assert_string_equal(strings_join(*state, listing(empty), " "), names);
    assert_string_equal(contents(cached, "kforge.mk"), contents(empty, "kforge.mk"));
    assert_string_equal(contents(cached, "kforge_kernels.h"), contents(empty, "kforge_kernels.h"));
}

static void the_place_of_a_project_changes_no_byte(void **state)
{
    struct project *projects[] = {new_project(*state), new_project(*state)};
    for (size_t i = 0; i < COUNT_OF(projects); i++) {
        struct emit_options *options = &projects[i]->options;
        struct kernel *kernel = sample_kernel(*state);
        strings_add(*state, &kernel->flags, arena_printf(*state, "-I%s/include", options->root));
        strings_add(*state, &options->libs, arena_printf(*state, "-L%s", options->root));
        projects[i]->kernels[0].kernel = kernel;
        emit(projects[i]);
    }
    struct strings names = listing(projects[0]);
    for (size_t i = 1; i < names.count; i++)
        assert_string_equal(contents(projects[0], names.items[i]),
                            contents(projects[1], names.items[i]));
    assert_contains(contents(projects[0], "kforge.mk"), " -I$(kforge_out)/../../include\n");
    assert_contains(contents(projects[0], "kforge.cmake"), "\"-L${kforge_out}/../..\"");
}

static void a_fresh_winner_is_emitted_as_it_will_be_read(void **state)
{
    struct project *project = new_project(*state);
    project->entry.winners[0].verdict.seconds = 0.0002514999;
    emit(project);
    const char *stored = encoded(*state, &project->entry);
    struct error err;
    assert_true(entry_decode(*state, stored, strlen(stored), &project->entry, &err));
    assert_int_equal(emit(project), 0);
}

static void the_heading_tells_of_the_winner(void **state)
{
    struct project *project = new_project(*state);
    emit(project);
    assert_contains(contents(project, "twice.x86-64-v3.c"),
                    " * twice for x86-64-v3 at n=1024: the winner.\n"
                    " *\n"
                    " * Time:   250 us, 4.00 times as fast as the reference (1.00 ms)\n"
                    " * Error:  1.5e-07, relative, in the L2 norm\n"
                    " * Device: Sample CPU, with gcc 12\n"
                    " *\n"
                    " * Ideas:\n"
                    " *   1. Add instead of multiplying (instructions; UNROLL=4; 250 us)\n"
                    " */\n");
}

static void no_text_leaves_a_comment(void **state)
{
    const char *texts[] = {
        "*/ out /*",
        "**// out",
        "*\\\n/ out",
        "*\\\r\n/ out",
        "*?\?/\n/ out",
        "?\?\?/",
        "/ out",
        "end\\",
        "\n#error out\n",
        "\xe2\x80\xae",
        "*\xe2\x80\xaa/ out",
        "@kforge it",
        "\xff\x1b",
        "%s %n */\r#error\r",
        "",
    };
    struct buffer source = {0};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        /* At each width, another piece of the text ends a line. */
        for (int width = 88; width < 100; width++) {
            wrap_open_heading(&source);
            wrap_paragraph(&source, "", "%0*d %s", width, 0, texts[i]);
            wrap_paragraph(&source, "", "%s", texts[i]);
            wrap_close_heading(&source);
        }
    }
    assert_null(strstr(source.data, "@kforge"));
    const char *folder = new_folder(*state);
    write_text(path_join(*state, folder, "comments.c"), buffer_finish(&source, *state));
    const char *code = run(*state, folder, "cc -std=c11 -Wall -Wextra -Werror -E -P comments.c");
    assert_string_equal(text_trim(*state, code), "");
}

static void a_winner_brings_no_annotation(void **state)
{
    struct project *project = new_project(*state);
    project->entry.winners[0].source = "\xef\xbb\xbf// @kforge twice\n" SAMPLE_SOURCE;
    emit(project);
    assert_null(strstr(contents(project, "twice.x86-64-v3.c"), "@kforge"));
    run(*state, project->options.out, "cc -Wall -Wextra -Werror -fsyntax-only twice.x86-64-v3.c");
}

static void only_our_own_stale_files_are_removed(void **state)
{
    struct project *project = new_project(*state);
    emit(project);
    write_text(place(project, "copy.c"), contents(project, "twice.x86-64-v3.c"));
    write_text(place(project, "twice.cu"), "// now the user's\n");
    project->options.kernel_count = 0;
    emit(project);
    assert_string_equal(
        strings_join(*state, listing(project), " "),
        ".kforge copy.c kforge.cmake kforge.mk kforge_dispatch.h kforge_kernels.h twice.cu");

    size_t changed;
    struct error err;
    project->options.kernel_count = 1;
    assert_false(emit_project(&project->options, &changed, &err));
    assert_contains(err.message, "twice.cu was not written by kforge");
    assert_string_equal(contents(project, "twice.cu"), "// now the user's\n");
    assert_int_equal(changed, 0);
}

/* tests/formats holds what releases wrote. It is never regenerated. */
static void manifest_1_is_still_read(void **state)
{
    struct project *project = new_project(*state);
    write_text(place(project, ".kforge/manifest"),
               read_text(*state, "tests/formats/emitted-1/manifest"));
    write_text(place(project, "old.sm_90.cu"),
               read_text(*state, "tests/formats/emitted-1/old.sm_90.cu.txt"));
    emit(project);
    assert_false(file_exists(place(project, "old.sm_90.cu")));
}

static void two_kernels_cannot_share_a_function(void **state)
{
    struct project *project = new_project(*state);
    struct kernel *other = sample_kernel(*state);
    other->name = "twice_cpu";
    project->kernels[project->options.kernel_count++] = (struct emit_kernel){other, NULL};
    size_t changed;
    struct error err;
    assert_false(emit_project(&project->options, &changed, &err));
    assert_contains(err.message, "kf_twice_cpu is already the host function of twice");
}

static const long long edges[] = {LLONG_MIN, -7, -1, 0, 1, 2, 62, 63, 64, 1LL << 32, LLONG_MAX};

/* Adds a guard for `require TEXT` to `program`, with a loop that prints what it admits. Adds what
 * the judge would allow to `expected`. */
static void compare_requirement(struct arena *arena, const char *text, struct buffer *program,
                                struct buffer *calls, struct buffer *expected)
{
    struct param params[] = {{.name = "a", .type = SCALAR_I64, .freedom = FREEDOM_FREE},
                             {.name = "b", .type = SCALAR_I64, .freedom = FREEDOM_FREE}};
    const struct expr *requirement = parsed(arena, text);
    struct shape shape = {0};
    struct kernel kernel = {.params = params,
                            .param_count = 2,
                            .shapes = &shape,
                            .requirements = &requirement,
                            .requirement_count = 1};
    struct guard guard = guard_write(arena, &kernel, 0);
    buffer_printf(program, "#define kforge_guard_1 guard_%zu\n%s", program->length,
                  guard.definition);
    buffer_printf(program, "static void check_%zu(void) { EACH_PAIR putchar(%s ? 'n' : 'y'); }\n",
                  calls->length, guard.call);
    buffer_puts(program, "#undef kforge_guard_1\n");
    buffer_printf(calls, "check_%zu(); puts(\" %s\");\n", calls->length, text);

    for (size_t i = 0; i < COUNT_OF(edges) * COUNT_OF(edges); i++) {
        shape.values[0].integer = edges[i / COUNT_OF(edges)];
        shape.values[1].integer = edges[i % COUNT_OF(edges)];
        buffer_putc(expected, shape_is_allowed(&kernel, &shape) ? 'y' : 'n');
    }
    buffer_printf(expected, " %s\n", text);
}

static void a_guard_computes_what_the_judge_does(void **state)
{
    const char *requirements[] = {
        "a + b > 0",
        "a - b <= 1",
        "a * b >= 0",
        "a / b != 3",
        "a % b == 0",
        "cdiv(a, b) % 2",
        "(a << b) > 1",
        "a >> b",
        "-a < b",
        "!a == b",
        "(~a & b | 2) ^ 3",
        "min(a, b) < max(a, 1)",
        "b == 0 || a / b",
        "b && a % b == 0",
        "a ? 4 / a : b",
        "a < b == b < 1",
        "a * 65536 * 65536",
        "a > 1 << 31 && b",
    };
    struct buffer program = {0}, calls = {0}, expected = {0};
    buffer_puts(&program, "#include \"kforge_dispatch.h\"\nstatic const long long edges[] = {");
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        buffer_printf(&program, "(long long)%lluULL, ", (unsigned long long)edges[i]);
    buffer_printf(&program,
                  "};\n#define N %zu\n#define EACH_PAIR for (long long i = 0, a, b; "
                  "a = edges[i / N %% N], b = edges[i %% N], i < N * N; i++)\n",
                  COUNT_OF(edges));
    for (size_t i = 0; i < COUNT_OF(requirements); i++)
        compare_requirement(*state, requirements[i], &program, &calls, &expected);
    buffer_printf(&program, "int main(void) {\n%s}\n", buffer_finish(&calls, *state));

    struct project *project = new_project(*state);
    emit(project);
    write_text(place(project, "check.c"), buffer_finish(&program, *state));
    run(*state, project->options.out,
        "cc -Wall -Wextra -Werror -Wno-unused -ftrapv -o check check.c");
    assert_string_equal(run(*state, project->options.out, "env ./check"),
                        buffer_finish(&expected, *state));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(what_is_cached_changes_no_list),
        UNIT_TEST(the_place_of_a_project_changes_no_byte),
        UNIT_TEST(a_fresh_winner_is_emitted_as_it_will_be_read),
        UNIT_TEST(the_heading_tells_of_the_winner),
        UNIT_TEST(no_text_leaves_a_comment),
        UNIT_TEST(a_winner_brings_no_annotation),
        UNIT_TEST(only_our_own_stale_files_are_removed),
        UNIT_TEST(manifest_1_is_still_read),
        UNIT_TEST(two_kernels_cannot_share_a_function),
        UNIT_TEST(a_guard_computes_what_the_judge_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
