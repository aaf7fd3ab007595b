#include "base/host.h"
#include "scripted.h"

static void the_beam_takes_the_fastest_from_different_ideas(void **state)
{
    struct bench *b = bench_new(*state);
    b->script.rounds[0] = "time=20|time=10;time=30;time=1 wrong";
    b->script.rounds[1] = "time=5";
    assert_string_equal(bench_winner(b), "time=5");
    assert_string_equal(b->script.parents.items[0], "reference");
    assert_string_equal(b->script.parents.items[1], "time=10, time=30");
    assert_int_equal(b->result.trials, 5);
    assert_true(b->result.improved);

    const struct winner *winner = &b->result.winner;
    assert_int_equal(winner->trail_length, 2);
    assert_true(winner->trail[0].seconds == 10 && winner->trail[0].shown);
    assert_int_equal(winner->trail[1].round, 2);
}

static void the_reference_stays_a_parent_until_it_is_beaten(void **state)
{
    struct bench *b = bench_new(*state);
    b->script.rounds[0] = "time=300;time=200";
    assert_string_equal(bench_winner(b), "reference");
    assert_string_equal(b->script.parents.items[1], "reference, time=200");
    assert_false(b->result.improved);
    assert_int_equal(b->judge.heats, 0);
}

static void the_same_code_counts_once(void **state)
{
    struct bench *b = bench_new(*state);
    b->script.rounds[0] = "time=10 code=1;time=9 code=1;time=50";
    assert_string_equal(bench_winner(b), "time=10 code=1");
    assert_string_equal(b->script.parents.items[1], "time=10 code=1, time=50");
}

static void flat_rounds_end_the_search(void **state)
{
    struct bench *b = bench_new(*state);
    memcpy(b->script.rounds, (const char *[]){"time=10", "time=9.9", "time=11", "time=1"},
           4 * sizeof(char *));
    assert_string_equal(bench_winner(b), "time=9.9");
    assert_contains(bench_journal(b)->ending, "gained nothing");
}

static void the_hardwares_limit_ends_the_search_unless_it_is_no_limit(void **state)
{
    struct bench *near = bench_new(*state), *beyond = bench_new(*state);
    near->script.rounds[0] = "time=10 share=1.03";
    beyond->script.rounds[0] = "time=10 share=3";
    near->script.rounds[1] = beyond->script.rounds[1] = "time=5";
    assert_string_equal(bench_winner(near), "time=10 share=1.03");
    assert_string_equal(bench_winner(beyond), "time=5");
}

static void a_spent_budget_still_allows_one_verdict(void **state)
{
    struct bench *b = bench_new(*state);
    b->options.effort.max_time = 0;
    b->script.rounds[0] = "time=20|time=2;time=10";
    assert_string_equal(bench_winner(b), "time=20");
    assert_false(b->result.cut_short);
}

static void waiting_for_the_device_costs_no_budget(void **state)
{
    struct bench *b = bench_new(*state);
    double queued = 5;
    struct journal *journal = journal_read(b->arena, b->options.journal, &b->err);
    journal_excuse(journal, &queued);
    assert_true(journal_elapsed(journal) >= 0);
    journal->origin -= 1000;
    assert_true(journal_elapsed(journal) >= 1000);
    queued += 1000;
    assert_true(journal_elapsed(journal) < 1000);
}

static void paid_drafts_are_all_tried(void **state)
{
    struct bench *b = bench_new(*state);
    b->options.effort.max_time = 0;
    b->script.reasoner.costly = true;
    b->script.rounds[0] = "time=20|time=2;time=10";
    assert_string_equal(bench_winner(b), "time=2");
    assert_int_equal(b->script.thoughts, 1);
}

static void the_runs_deadline_cuts_a_search_short_and_leaves_it_open(void **state)
{
    struct bench *b = bench_new(*state);
    b->script.rounds[0] = "time=10";
    b->options.deadline = host_now();
    assert_string_equal(bench_winner(b), "reference");
    assert_true(b->result.cut_short);
    b->options.deadline = 0;
    assert_string_equal(bench_winner(b), "time=10");
}

static void a_guided_sweep_finds_the_best_of_a_large_space(void **state)
{
    struct bench *b = bench_new(*state);
    b->options.effort.sweep = 12;
    b->script.rounds[0] = "// tune A=1,2,3,4 B=5,4,3,2 C=3,1,2,4 D=2,1,3,4 E=4,3,2,1\ntime=10";
    assert_string_equal(bench_winner(b), "#define A 3\n#define B 3\n#define C 3\n#define D 3\n"
                                         "#define E 3\ntime=10");
    assert_string_equal(b->result.winner.trail[0].setting, "A=3 B=3 C=3 D=3 E=3");
    assert_in_range(b->judge.screened, 1, 61);
    assert_in_range(b->judge.batches, 1, b->judge.screened / 4 + 1);
}

static void a_climbing_reasoner_saves_its_sweeps_for_its_best_draft(void **state)
{
    struct bench *b = bench_new(*state);
    b->script.reasoner.climbs = true;
    b->options.effort.sweep = 2;
    b->options.effort.rounds = 2;
    b->script.rounds[0] = "// tune A=2,3\ntime=40";
    b->script.rounds[1] = "// tune A=1,2,4,5,3,6,7\ntime=1";
    bench_winner(b);
    const struct journal *journal = bench_journal(b);
    assert_int_equal(journal->attempt_count, 6);
    for (size_t i = 1; i < journal->attempt_count; i++)
        assert_ptr_equal(journal->attempts[i]->draft, journal->drafts[1]);
}

static void a_sweep_passes_over_wrong_and_hopeless_drafts(void **state)
{
    struct bench *b = bench_new(*state);
    b->options.effort.sweep = 12;
    b->script.rounds[0] = "// tune A=2,3\ntime=10;// tune A=3,2\nwrong;// tune A=3,2\ntime=90";
    assert_string_equal(bench_winner(b), "#define A 3\ntime=10");
    assert_int_equal(b->judge.screened, 4);
}

static void bad_knobs_are_a_verdict(void **state)
{
    struct bench *b = bench_new(*state);
    b->script.rounds[0] = "// tune A=x\ntime=1;// tune A=1\n// require A > 1\ntime=1";
    assert_string_equal(bench_winner(b), "reference");
    assert_contains(bench_journal(b)->attempts[0]->verdict.evidence, "// tune A=x");
    assert_contains(bench_journal(b)->attempts[1]->verdict.evidence, "no setting");
}

static void the_finals_go_on_down_the_list(void **state)
{
    struct bench *b = bench_new(*state);
    b->script.rounds[0] = "time=1 racy;time=2 racy;time=3 racy;time=4 racy;time=50";
    assert_string_equal(bench_winner(b), "time=50");
    assert_int_equal(b->judge.heats, 2);
}

static void a_lone_finalist_gives_way_only_if_it_fails(void **state)
{
    struct bench *b = bench_new(*state);
    b->options.finalists = 1;
    b->script.rounds[0] = "time=1 racy;time=10 final=30;time=20";
    assert_string_equal(bench_winner(b), "time=10 final=30");
    assert_int_equal(b->judge.heats, 2);
}

static void the_finals_time_decides(void **state)
{
    struct bench *b = bench_new(*state), *lucky = bench_new(*state);
    b->script.rounds[0] = "time=10 final=30;time=20";
    assert_string_equal(bench_winner(b), "time=20");
    lucky->script.rounds[0] = "time=10 final=99";
    assert_string_equal(bench_winner(lucky), "reference");
}

static const char *challenge(struct bench *b, const char *incumbent, const char *round)
{
    b->script.rounds[0] = incumbent;
    bench_winner(b);
    struct winner *winner = arena_alloc(b->arena, 1, sizeof *winner);
    *winner = b->result.winner;
    winner->source =
        arena_printf(b->arena, "%s%s", winner->source, strstr(round, "!") ? " racy" : "");
    assert_true(search_retire(b->options.journal, &b->err));
    b->options.incumbent = winner;
    b->script.rounds[0] = round;
    return bench_winner(b);
}

static void the_incumbent_stays_unless_it_is_beaten_or_fails(void **state)
{
    struct bench *b = bench_new(*state);
    assert_string_equal(challenge(b, "time=10", "time=9.9"), "time=10");
    assert_false(b->result.improved);
    assert_int_equal(b->result.winner.trail_length, 1);

    b = bench_new(*state);
    assert_string_equal(challenge(b, "time=10", "time=5"), "time=5");
    assert_int_equal(b->result.winner.trail_length, 2);
    assert_string_equal(b->result.winner.trail[0].idea, "time=10");

    assert_string_equal(challenge(bench_new(*state), "time=10", "time=50!"), "time=50!");
}

static void repairs_are_bounded(void **state)
{
    struct bench *b = bench_new(*state), *stubborn = bench_new(*state);
    b->options.repairs = stubborn->options.repairs = 2;
    b->script.rounds[0] = stubborn->script.rounds[0] = "broken;time=50";
    b->script.mended = "time=10";
    stubborn->script.mended = "wrong";
    assert_string_equal(bench_winner(b), "time=10");
    assert_int_equal(b->script.repairs, 1);
    assert_string_equal(bench_winner(stubborn), "time=50");
    assert_int_equal(stubborn->script.repairs, 2);
}

static void a_costly_reasoner_builds_only_on_certified_parents(void **state)
{
    struct bench *b = bench_new(*state);
    b->script.reasoner.costly = true;
    b->options.repairs = 1;
    b->script.rounds[0] = "time=1 racy;time=20;time=30";
    b->script.rounds[1] = "time=15";
    b->script.mended = "time=2";
    assert_string_equal(bench_winner(b), "time=2");
    assert_string_equal(b->script.parents.items[1], "time=2, time=20");
}

static void another_judges_pass_does_not_vouch_for_a_parent(void **state)
{
    for (int age = 0; age < 2; age++) {
        struct bench *b = bench_new(*state);
        b->script.reasoner.costly = true;
        b->options.effort.beam = 1;
        b->script.rounds[0] = "time=10";
        b->script.rounds[1] = "time=20";
        b->judge.dies_after = 1;
        assert_int_not_equal(bench_run(b), STATUS_DONE);
        assert_int_equal(b->judge.heats, 1);

        const char *path =
            path_join(b->arena, journal_current(b->arena, b->options.journal), "journal.jsonl");
        struct buffer text = {0};
        assert_true(file_read(path, 1 << 20, &text, &b->err));
        char *version = strstr(text.data, "\"judge\":") + strlen("\"judge\":");
        *version = (char)(*version - age);
        assert_true(file_write(path, text.data, text.length, &b->err));
        buffer_free(&text);

        b->judge.dies_after = 0;
        assert_string_equal(bench_winner(b), "time=10");
        assert_int_equal(b->judge.heats, 2 + age);
    }
}

static void each_reasoner_starts_from_the_best_of_the_one_before(void **state)
{
    struct bench *b = bench_new(*state);
    struct scripted_reasoner second = b->script;
    second.reasoner.name = "second";
    b->script.rounds[0] = "time=10";
    second.rounds[1] = "time=5";
    b->reasoners[b->options.reasoner_count++] = &second.reasoner;
    assert_string_equal(bench_winner(b), "time=5");
    assert_string_equal(second.parents.items[0], "time=10, reference");
    assert_string_equal(b->result.winner.trail[1].reasoner, "second");
}

static void the_references_own_knobs_are_swept_to_the_end_and_past_wrong_settings(void **state)
{
    struct bench *b = bench_new(*state), *hopeless = bench_new(*state);
    b->script.reasoner.name = hopeless->script.reasoner.name = REASONER_OF_KNOBS;
    b->script.rounds[0] =
        "// tune A=9,8,7,6,5,4,3 B=1,2,3,6,5\n// require A != B && A != 4\ntime=10";
    assert_string_equal(bench_winner(b), "#define A 3\n#define B 2\ntime=10");
    assert_int_equal(b->judge.screened, 27);

    hopeless->script.rounds[0] = "// tune A=1,2,3,4,5,6,7,8,9 B=1,2,3,4,5,6,7,8,9\nwrong";
    assert_string_equal(bench_winner(hopeless), "reference");
    assert_in_range(hopeless->judge.screened, 48, 52);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_beam_takes_the_fastest_from_different_ideas),
        UNIT_TEST(the_reference_stays_a_parent_until_it_is_beaten),
        UNIT_TEST(the_same_code_counts_once),
        UNIT_TEST(flat_rounds_end_the_search),
        UNIT_TEST(the_hardwares_limit_ends_the_search_unless_it_is_no_limit),
        UNIT_TEST(a_spent_budget_still_allows_one_verdict),
        UNIT_TEST(waiting_for_the_device_costs_no_budget),
        UNIT_TEST(paid_drafts_are_all_tried),
        UNIT_TEST(the_runs_deadline_cuts_a_search_short_and_leaves_it_open),
        UNIT_TEST(a_guided_sweep_finds_the_best_of_a_large_space),
        UNIT_TEST(a_climbing_reasoner_saves_its_sweeps_for_its_best_draft),
        UNIT_TEST(a_sweep_passes_over_wrong_and_hopeless_drafts),
        UNIT_TEST(the_references_own_knobs_are_swept_to_the_end_and_past_wrong_settings),
        UNIT_TEST(bad_knobs_are_a_verdict),
        UNIT_TEST(the_finals_go_on_down_the_list),
        UNIT_TEST(a_lone_finalist_gives_way_only_if_it_fails),
        UNIT_TEST(the_finals_time_decides),
        UNIT_TEST(the_incumbent_stays_unless_it_is_beaten_or_fails),
        UNIT_TEST(repairs_are_bounded),
        UNIT_TEST(a_costly_reasoner_builds_only_on_certified_parents),
        UNIT_TEST(another_judges_pass_does_not_vouch_for_a_parent),
        UNIT_TEST(each_reasoner_starts_from_the_best_of_the_one_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
