#include "unit.h"

#include "trial/blocks.h"

static const size_t GIB = (size_t)1 << 30;

/* Only keeps accounts, so that its blocks can be large. */
struct ledger {
    struct machine machine;
    size_t capacity, held;
    int releases;
    char anywhere;
};

static bool allocate(struct machine *machine, size_t bytes, bool to_lend, struct block *block)
{
    struct ledger *ledger = (struct ledger *)machine;
    ledger->held += bytes;
    *block = (struct block){&ledger->anywhere, bytes, to_lend ? 3 : -1};
    return true;
}

static void release(struct machine *machine, struct block *block)
{
    struct ledger *ledger = (struct ledger *)machine;
    ledger->held -= block->bytes;
    ledger->releases++;
    *block = (struct block){0};
}

static size_t free_memory(struct machine *machine)
{
    const struct ledger *ledger = (struct ledger *)machine;
    return ledger->capacity - ledger->held;
}

static struct ledger ledger_of(size_t capacity)
{
    static const struct machine_ops ops = {
        .allocate = allocate, .release = release, .free_memory = free_memory};
    return (struct ledger){.machine = {.ops = &ops, .name = "the card"}, .capacity = capacity};
}

static struct block take(struct ledger *ledger, size_t bytes, bool to_lend)
{
    struct block block = {0};
    struct error err;
    assert_true(blocks_take(&ledger->machine, bytes, to_lend, &block, &err));
    assert_true(block.bytes >= bytes && (block.fd >= 0) == to_lend);
    return block;
}

static void leave_spare(struct ledger *ledger, size_t bytes)
{
    struct block block = take(ledger, bytes, false);
    blocks_give_back(&ledger->machine, &block);
    assert_null(block.address);
}

static void answers_of_several_blocks_follow_each_other_with_no_freeing(void **state)
{
    (void)state;
    struct ledger ledger = ledger_of(25 * GIB);
    for (int round = 0; round < 5; round++) {
        struct block blocks[] = {take(&ledger, 6 * GIB, false), take(&ledger, 6 * GIB, false),
                                 take(&ledger, 12 * GIB, false), take(&ledger, 4, false)};
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            blocks_give_back(&ledger.machine, &blocks[i]);
    }
    assert_int_equal(ledger.releases, 0);
    assert_int_equal(ledger.held, 24 * GIB + 4);
    blocks_free_spares(&ledger.machine);
    assert_int_equal(ledger.held, 0);
}

static void spares_make_way_for_any_other_size(void **state)
{
    (void)state;
    const size_t sizes[] = {6 * GIB + 1, 5 * GIB, 1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct ledger ledger = ledger_of(7 * GIB);
        leave_spare(&ledger, 6 * GIB);
        take(&ledger, sizes[i], false);
        assert_int_equal(ledger.held, sizes[i]);
    }
}

/* A runner may still have a lent block mapped, and must never see an answer. */
static void lent_and_private_blocks_never_change_places(void **state)
{
    (void)state;
    struct ledger ledger = ledger_of(7 * GIB);
    leave_spare(&ledger, GIB);
    struct block lent = take(&ledger, GIB, true);
    blocks_give_back(&ledger.machine, &lent);
    assert_int_equal(ledger.held, 0);
}

static void what_finds_no_place_among_the_spares_is_freed(void **state)
{
    (void)state;
    struct ledger ledger = ledger_of(GIB);
    struct block blocks[MACHINE_SPARES + 2];
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = take(&ledger, 1, false);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks_give_back(&ledger.machine, &blocks[i]);
    assert_int_equal(ledger.held, MACHINE_SPARES);
}

static void more_than_is_free_is_refused(void **state)
{
    (void)state;
    struct ledger ledger = ledger_of(GIB);
    struct block block;
    struct error err;
    assert_false(blocks_take(&ledger.machine, 2 * GIB, false, &block, &err));
    assert_non_null(strstr(err.message, "the card has no room"));
    assert_int_equal(ledger.held, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(answers_of_several_blocks_follow_each_other_with_no_freeing),
        UNIT_TEST(spares_make_way_for_any_other_size),
        UNIT_TEST(lent_and_private_blocks_never_change_places),
        UNIT_TEST(what_finds_no_place_among_the_spares_is_freed),
        UNIT_TEST(more_than_is_free_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
