#include "scripted.h"

#define WINNER "#define A 3\ntime=5"

static struct bench *two_rounds(struct arena *arena)
{
    struct bench *b = bench_new(arena);
    b->options.effort.rounds = 2;
    b->options.effort.sweep = 4;
    b->options.repairs = 1;
    b->script.reasoner.costly = true;
    b->script.rounds[0] = "time=20|broken;time=1 wrong";
    b->script.rounds[1] = "// tune A=1,2,3\ntime=5;time=2 racy";
    b->script.mended = "time=30";
    return b;
}

static const char *path_of(struct bench *b)
{
    return path_join(b->arena, journal_current(b->arena, b->options.journal), "journal.jsonl");
}

static char *text_of(struct bench *b)
{
    struct buffer text = {0};
    assert_true(file_read(path_of(b), 1 << 20, &text, &b->err));
    return buffer_finish(&text, b->arena);
}

static struct bench *with_text(struct arena *arena, const char *text, size_t length)
{
    struct bench *b = two_rounds(arena);
    assert_true(file_write(path_of(b), text, length, &b->err));
    return b;
}

static const char *finished_text(struct arena *arena)
{
    struct bench *b = two_rounds(arena);
    assert_string_equal(bench_winner(b), WINNER);
    assert_null(strstr(text_of(b), b->options.journal));
    return text_of(b);
}

static int count_of(const char *text, const char *end, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)) && text < end; text++)
        count++;
    return count;
}

static void a_search_resumes_from_any_record_or_half_of_one(void **state)
{
    const char *text = finished_text(*state), *end = text + strlen(text);
    for (const char *line = text; line < end; line = strchr(line, '\n') + 1) {
        for (int torn = 0; torn < 2; torn++) {
            struct bench *b = with_text(*state, text, (size_t)(line - text) + 9 * torn);
            assert_string_equal(bench_winner(b), WINNER);
            assert_int_equal(b->judge.screened, count_of(line, end, "\"record\":\"verdict\""));
            assert_int_equal(b->script.thoughts, count_of(line, end, "\"record\":\"round\""));
            assert_non_null(bench_journal(b));
        }
    }
}

static void a_finished_search_replays_with_no_device_and_no_reasoner(void **state)
{
    const char *text = finished_text(*state);
    struct bench *b = with_text(*state, text, strlen(text) - 1);
    b->judge.device = NULL;
    b->script.away = true;
    assert_string_equal(bench_winner(b), WINNER);
    assert_int_equal(b->result.trials, 0);
    assert_string_equal(b->result.winner.device.name, "H100");
}

static void time_counts_across_runs(void **state)
{
    struct bench *b = two_rounds(*state);
    b->script.reasoner.costly = false;
    b->judge.dies_after = 1;
    assert_int_equal(bench_run(b), STATUS_FAILED);
    assert_int_equal(b->result.trials, 1);

    char *text = text_of(b), *spent = strrchr(text, ':');
    text = arena_printf(*state, "%.*s:2e6}\n", (int)(spent - text), text);
    b = with_text(*state, text, strlen(text));
    b->script.reasoner.costly = false;
    assert_string_equal(bench_winner(b), "time=20");
    assert_int_equal(b->result.trials, 0);
}

static void damage_and_later_formats_are_refused(void **state)
{
    const char *later = "{\"format\":2}\n";
    struct bench *b = with_text(*state, later, strlen(later));
    assert_int_equal(bench_run(b), STATUS_FAILED);
    assert_contains(b->err.message, "format 2");

    const char *damaged = "{\"format\":1}\r\n{\"record\":\"search\"}\r\n\r\n"
                          "{\"record\":\"verdict\",\"attempt\":7}\r\n";
    b = with_text(*state, damaged, strlen(damaged));
    assert_int_equal(bench_run(b), STATUS_FAILED);
    assert_contains(b->err.place, "journal.jsonl:4");
    assert_string_equal(text_of(b), damaged);
}

static void another_searchs_journal_is_refused(void **state)
{
    const char *text = finished_text(*state);
    struct bench *b = with_text(*state, text, strlen(text));
    b->options.arch.name = "sm_80";
    assert_int_equal(bench_run(b), STATUS_FAILED);
    assert_contains(b->err.message, "another search");
}

static void a_retired_journal_is_history(void **state)
{
    struct bench *b = two_rounds(*state);
    for (int i = 0; i < 2; i++) {
        bench_winner(b);
        assert_true(b->result.trials > 0);
        assert_true(search_retire(b->options.journal, &b->err));
    }
    struct strings folders;
    assert_true(journal_list(*state, b->options.journal, &folders, &b->err));
    assert_int_equal(folders.count, 2);
    assert_int_equal(journal_read(*state, folders.items[1], &b->err)->round_count, 2);
}

/* With no device, the machine is the one that has the model. */
static enum status visit(struct bench *b, const char *device)
{
    b->judge.device = device;
    b->script.away = device != NULL;
    return bench_run(b);
}

static void two_machines_need_one_visit_a_round(void **state)
{
    struct bench *b = two_rounds(*state);
    assert_int_equal(visit(b, NULL), STATUS_WAITING);
    assert_int_equal(b->script.repairs, 1);
    assert_int_equal(visit(b, "H100"), STATUS_WAITING);
    assert_true(bench_journal(b)->rounds[0].closed);
    assert_int_equal(visit(b, NULL), STATUS_WAITING);
    assert_int_equal(b->script.repairs, 2);
    assert_int_equal(visit(b, "H100"), STATUS_DONE);
    assert_string_equal(b->result.winner.source, WINNER);
}

static void leaders_are_timed_again_on_another_device(void **state)
{
    struct bench *b = two_rounds(*state);
    b->script.rounds[1] = "time=25";
    visit(b, NULL);
    visit(b, "H100");
    visit(b, NULL);
    assert_int_equal(visit(b, "H200"), STATUS_DONE);
    assert_string_equal(b->result.winner.source, "time=20");
    assert_string_equal(bench_journal(b)->heats[0].entrants[0]->device, "H200");
}

static void a_free_reasoner_waits_for_the_hardware(void **state)
{
    struct bench *b = two_rounds(*state);
    b->script.reasoner.costly = false;
    assert_int_equal(visit(b, NULL), STATUS_WAITING);
    assert_int_equal(b->script.thoughts, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_search_resumes_from_any_record_or_half_of_one),
        UNIT_TEST(a_finished_search_replays_with_no_device_and_no_reasoner),
        UNIT_TEST(time_counts_across_runs),
        UNIT_TEST(damage_and_later_formats_are_refused),
        UNIT_TEST(another_searchs_journal_is_refused),
        UNIT_TEST(a_retired_journal_is_history),
        UNIT_TEST(two_machines_need_one_visit_a_round),
        UNIT_TEST(leaders_are_timed_again_on_another_device),
        UNIT_TEST(a_free_reasoner_waits_for_the_hardware),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
