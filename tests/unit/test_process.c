#include "unit.h"

#include "base/host.h"
#include "base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#define SHELL(script) ((const char *const[]){"sh", "-c", (script), NULL})

/* "HOW IT ENDED|OUTPUT|ERRORS" */
static const char *outcome(struct arena *arena, struct process process)
{
    struct process_result result;
    struct error err;
    assert_true(process_run(&process, &result, &err));
    const char *text = arena_printf(arena, "%s|%s|%s", process_describe(arena, &result),
                                    buffer_text(&result.output), buffer_text(&result.errors));
    process_result_free(&result);
    return text;
}

static void the_ways_of_ending_stay_distinct(void **state)
{
    assert_string_equal(
        outcome(*state, (struct process){.argv = SHELL("printf a; printf b >&2; exit 3")}),
        "exited with status 3|ab|");
    assert_contains(outcome(*state, (struct process){.argv = SHELL("kill -9 $$")}),
                    "killed by signal 9");
    assert_string_equal(
        outcome(*state, (struct process){.argv = SHELL("sleep 600"), .timeout = 0.05}),
        "timed out||");

    struct process_result result;
    struct error err;
    assert_false(process_run(
        &(struct process){.argv = (const char *const[]){"/no/such/program", NULL}}, &result, &err));
    assert_contains(err.message, "/no/such/program");
    process_result_free(&result);
}

static void a_child_gets_what_it_is_given(void **state)
{
    struct process process = {
        .argv = SHELL("read -r line; printf %s \"$line $A $HOME $(pwd)\"; printf e >&2"),
        .environment = (const char *const[]){"A=1", NULL},
        .folder = "/",
        .input = "$x;\n",
        .separate_errors = true};
    assert_string_equal(outcome(*state, process), "exited with status 0|$x; 1  /|e");
}

static void output_past_the_limit_is_dropped_without_blocking(void **state)
{
    struct process process = {.argv = SHELL("cat"),
                              .input = arena_printf(*state, "abcd%1000000s", ""),
                              .output_limit = 4,
                              .timeout = 60};
    assert_string_equal(outcome(*state, process), "exited with status 0|abcd|");
}

static void what_a_child_leaves_running_is_killed(void **state)
{
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    assert_string_equal(
        outcome(*state, (struct process){.argv = SHELL("sleep 600 &"), .channel = ends[1]}),
        "exited with status 0||");
    close(ends[1]);
    /* The pipe hangs up once the last process that holds it is gone. */
    struct pollfd reader = {.fd = ends[0], .events = POLLIN};
    assert_int_equal(poll(&reader, 1, 60000), 1);
    assert_true(reader.revents & POLLHUP);
    close(ends[0]);
}

static void results_keep_the_order_of_their_processes(void **state)
{
    struct process processes[] = {{.argv = SHELL("sleep 0.05; printf a")},
                                  {0},
                                  {.argv = SHELL("printf b")},
                                  {.argv = SHELL("printf c")}};
    struct process_result results[COUNT_OF(processes)];
    struct error err;
    assert_true(process_run_all(processes, COUNT_OF(processes), 2, results, &err));
    const char *all = "";
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        all = arena_printf(*state, "%s%s,", all, buffer_text(&results[i].output));
        process_result_free(&results[i]);
    }
    assert_string_equal(all, "a,,b,c,");
}

static void a_child_can_be_awaited_on_its_channel(void **state)
{
    int ends[2];
    struct error err;
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    struct child *child = child_start(
        &(struct process){.argv = SHELL("printf x >&3; sleep 600"), .channel = ends[1]}, &err);
    char got;
    assert_true(child_await(child, ends[0], host_now() + 60));
    assert_int_equal(read(ends[0], &got, 1), 1);
    assert_false(child_await(child, ends[0], host_now() + 0.01));

    struct process_result result;
    child_finish(child, 0, &result);
    assert_string_equal(process_describe(*state, &result), "timed out");
    process_result_free(&result);
    close(ends[0]);
    close(ends[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_ways_of_ending_stay_distinct),
        UNIT_TEST(a_child_gets_what_it_is_given),
        UNIT_TEST(output_past_the_limit_is_dropped_without_blocking),
        UNIT_TEST(what_a_child_leaves_running_is_killed),
        UNIT_TEST(results_keep_the_order_of_their_processes),
        UNIT_TEST(a_child_can_be_awaited_on_its_channel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
