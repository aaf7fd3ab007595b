#include "stored.h"

#include "store/cache.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534, PAGE = 4096 };

/* One user's machine, with a remote that others may share. */
struct site {
    struct arena *arena;
    struct cache_options options;
    struct heard heard;
    struct entry entry; /* what it stores, and whose kernel it looks up */
    const char *found;  /* the first winner of the last hit */
};

static struct site *new_site(struct arena *arena, const char *remote)
{
    struct site *site = arena_alloc(arena, 1, sizeof *site);
    *site = (struct site){.arena = arena, .entry = sample_entry(arena)};
    site->options.folder = path_join(arena, new_folder(arena), "cache");
    site->options.notes = (struct notes){hear, &site->heard};
    site->options.push = true;
    if (remote)
        strings_add(arena, &site->options.remotes, remote);
    return site;
}

static struct cache *open_site(struct site *site)
{
    struct error err;
    struct cache *cache = cache_open(&site->options, &err);
    if (!cache)
        fail_msg("%s", err.message);
    return cache;
}

static bool hits_in(struct site *site, struct cache *cache)
{
    struct kernel kernel = {.name = site->entry.name,
                            .key = site->entry.key,
                            .material = site->entry.material,
                            .shape_count = site->entry.winner_count};
    struct entry entry;
    struct error err;
    enum lookup lookup = cache_get(cache, site->arena, &kernel, site->entry.arch, &entry, &err);
    if (lookup == LOOKUP_FAILED)
        fail_msg("%s", err.message);
    site->found = lookup == LOOKUP_HIT ? entry.winners[0].source : NULL;
    return lookup == LOOKUP_HIT;
}

static bool hits(struct site *site)
{
    struct cache *cache = open_site(site);
    bool hit = hits_in(site, cache);
    cache_close(cache);
    return hit;
}

static void store(struct site *site)
{
    struct cache *cache = open_site(site);
    struct error err;
    if (!cache_put(cache, &site->entry, &err))
        fail_msg("%s", err.message);
    cache_close(cache);
}

static void store_winner(struct site *site, const char *source, double seconds)
{
    site->entry.winners[0].source = source;
    site->entry.winners[0].verdict.seconds = seconds;
    store(site);
}

static const char *database(const struct site *site, const char *suffix)
{
    return arena_printf(site->arena, "%s/cache-1.mdb%s", site->options.folder, suffix);
}

static struct buffer read_database(const struct site *site)
{
    struct buffer bytes = {0};
    struct error err;
    assert_true(file_read(database(site, ""), ENTRY_LIMIT, &bytes, &err));
    return bytes;
}

static void write_database(const struct site *site, const struct buffer *bytes)
{
    struct error err;
    assert_true(file_write(database(site, ""), bytes->data, bytes->length, &err));
}

static const char *only_object(struct arena *arena, const char *remote)
{
    struct strings names;
    struct error err;
    assert_true(file_list(arena, path_join(arena, remote, "ac"), &names, &err));
    assert_int_equal(names.count, 1);
    return arena_printf(arena, "%s/ac/%s", remote, names.items[0]);
}

static void a_hit_needs_the_same_architecture_and_material(void **state)
{
    struct site *site = new_site(*state, NULL);
    assert_false(hits(site));
    store(site);
    assert_true(hits(site));
    assert_string_equal(site->found, SAMPLE_SOURCE);

    site->entry.arch = "sm_90";
    assert_false(hits(site));
    assert_int_equal(site->heard.warnings, 0);

    site->entry = sample_entry(*state);
    site->entry.material = "another text with the same hash";
    assert_false(hits(site));
    assert_contains(site->heard.last, "another kernel");
}

static void a_remote_hit_is_copied_inward(void **state)
{
    const char *remote = new_folder(*state);
    struct site *writer = new_site(*state, remote), *reader = new_site(*state, remote);
    store(writer);
    const char *object = only_object(*state, remote);
    assert_int_equal(strspn(path_name(object), "0123456789abcdef"), 64);
    assert_true(text_starts(path_name(object), writer->entry.key.hex));

    assert_true(hits(reader));
    unlink(object);
    assert_true(hits(reader));
}

static void only_winners_are_pushed_and_only_when_asked(void **state)
{
    const char *remote = new_folder(*state);
    struct site *site = new_site(*state, remote);
    store_winner(site, NULL, 1);
    assert_true(hits(site));
    site->options.push = false;
    store_winner(site, "winner", 1e-4);
    assert_false(file_exists(path_join(*state, remote, "ac")));
}

static void a_push_keeps_a_better_entry(void **state)
{
    const char *remote = new_folder(*state);
    struct site *site = new_site(*state, remote);
    store_winner(site, "fast", 2e-4);
    store_winner(site, "slow", 3e-4);
    assert_contains(read_text(*state, only_object(*state, remote)), "| fast");
    store_winner(site, "faster", 1e-4);
    assert_contains(read_text(*state, only_object(*state, remote)), "| faster");
}

static void a_bad_object_is_a_miss_and_is_replaced(void **state)
{
    const char *remote = new_folder(*state);
    struct site *writer = new_site(*state, remote);
    store(writer);
    const char *object = only_object(*state, remote);

    for (int damage = 0; damage < 3; damage++) {
        if (damage == 2)
            assert_true(unlink(object) == 0 && mkfifo(object, 0600) == 0);
        else
            assert_int_equal(truncate(object, damage ? ENTRY_LIMIT + 1 : 500), 0);
        struct site *reader = new_site(*state, remote);
        assert_false(hits(reader));
        assert_int_equal(reader->heard.warnings, 1);
        store(writer);
        assert_true(hits(reader));
    }
}

static void a_failing_remote_costs_one_warning(void **state)
{
    struct site *site = new_site(*state, path_join(*state, new_folder(*state), "absent"));
    const char *second = new_folder(*state);
    store(new_site(*state, second));
    strings_add(*state, &site->options.remotes, second);
    site->options.push = false;

    struct cache *cache = open_site(site);
    assert_true(hits_in(site, cache));
    site->entry.arch = "sm_90";
    assert_false(hits_in(site, cache));
    cache_close(cache);
    assert_int_equal(site->heard.warnings, 1);
    assert_contains(site->heard.last, "no such folder");
}

static void nothing_brings_a_revoked_winner_back(void **state)
{
    const char *remote = new_folder(*state);
    struct site *site = new_site(*state, remote);
    store(site);
    struct cache *cache = open_site(site);
    struct error err;
    assert_true(cache_revoke(cache, &site->entry, 0, "NaN at element 7", &err));
    assert_false(cache_put(cache, &site->entry, &err));
    assert_contains(err.message, "revoked: NaN at element 7");
    cache_close(cache);

    assert_false(hits(site));
    unlink(database(site, ""));
    assert_false(hits(site));

    store_winner(site, "slower, but right", 9e-4);
    assert_true(hits(site));
    assert_contains(read_text(*state, only_object(*state, remote)), "slower, but right");
}

static void an_open_cache_follows_the_growth_of_the_file(void **state)
{
    struct site *site = new_site(*state, NULL);
    store(site);
    struct cache *early = open_site(site);
    assert_true(hits_in(site, early));

    const char *large = arena_printf(*state, "%*s", 5 << 20, "x");
    store_winner(site, large, 1e-4);
    assert_true(hits_in(site, early));
    assert_true(text_equal(site->found, large));

    struct error err;
    site->entry.winners[0].source = arena_printf(*state, "%*s", ENTRY_LIMIT, "x");
    assert_false(cache_put(early, &site->entry, &err));
    assert_contains(err.message, "over the limit");
    cache_close(early);
}

static void a_truncated_file_is_set_aside(void **state)
{
    struct site *site = new_site(*state, NULL);
    const off_t lengths[] = {2 * PAGE + 100, 10};
    for (int i = 0; i < 2; i++) {
        store(site);
        assert_int_equal(truncate(database(site, ""), lengths[i]), 0);
        assert_false(hits(site));
        assert_int_equal(site->heard.warnings, i + 1);
    }
    for (int i = 0; i < 2; i++) {
        struct stat info;
        assert_int_equal(stat(database(site, arena_printf(*state, ".damaged-%d", i + 1)), &info),
                         0);
        assert_int_equal(info.st_size, lengths[i]);
    }
    store(site);
    assert_true(hits(site));
}

/* The heads and tails of pages are where LMDB keeps what it trusts. */
static void no_changed_byte_gives_a_crash_or_a_wrong_hit(void **state)
{
    struct site *site = new_site(*state, NULL);
    store_winner(site, arena_printf(*state, "%*s", PAGE, "x"), 1e-4);
    site->options.read_only = true;
    struct buffer bytes = read_database(site);
    int misses = 0;
    for (size_t i = 0; i < bytes.length; i += i % PAGE == 160 ? PAGE - 260 : 1) {
        bytes.data[i] ^= 0x50;
        write_database(site, &bytes);
        bytes.data[i] ^= 0x50;
        struct arena_mark mark = arena_mark(*state);
        if (hits(site))
            assert_true(text_equal(site->found, site->entry.winners[0].source));
        else
            misses++;
        arena_rewind(*state, mark);
    }
    assert_true(misses > 100);
    assert_false(file_exists(database(site, ".damaged-1")));
    buffer_free(&bytes);
}

static void a_full_disk_loses_nothing_that_was_stored(void **state)
{
    const char *remote = new_folder(*state);
    struct site *site = new_site(*state, remote), *other = new_site(*state, remote);
    store(site);
    other->entry.arch = "sm_90";
    store(other);

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){PAGE, usual.rlim_max});
    struct cache *cache = open_site(site);
    struct error err;
    site->entry.arch = "sm_90";
    bool remote_hit = hits_in(site, cache), stored = cache_put(cache, &site->entry, &err);
    cache_close(cache);
    setrlimit(RLIMIT_FSIZE, &usual);

    assert_true(remote_hit && !stored);
    assert_contains(err.message, "cannot write");
    site->options.remotes.count = 0;
    site->entry = sample_entry(*state);
    assert_true(hits(site));
    assert_int_equal(site->heard.warnings, 1);
}

static void reading_only_creates_nothing(void **state)
{
    const char *remote = new_folder(*state);
    store(new_site(*state, remote));
    struct site *site = new_site(*state, remote);
    site->options.read_only = true;
    assert_true(hits(site));
    assert_false(file_exists(site->options.folder));
}

static void a_read_only_folder_is_read(void **state)
{
    struct site *site = new_site(*state, NULL);
    const char *folder = site->options.folder = new_folder(*state);
    store(site);
    chmod(database(site, ""), 0444);
    chmod(folder, 0555);

    /* Nothing is read-only to root. Its scratch folder must then let another user in. */
    uid_t user = geteuid();
    const char *scratch = path_folder(*state, new_folder(*state));
    assert_true(user || (chown(scratch, NOBODY, -1) == 0 && seteuid(NOBODY) == 0));
    struct cache *cache = open_site(site);
    struct error err;
    bool hit = hits_in(site, cache), stored = cache_put(cache, &site->entry, &err);
    int lock = cache_lock_key(cache, site->entry.key, "sm_90", false, &err);
    assert_int_equal(seteuid(user), 0);
    chmod(folder, 0755);

    assert_true(hit && stored && lock >= 0);
    assert_contains(site->heard.last, "is not kept");
    assert_false(text_starts(cache_journal(cache, *state, site->entry.key, "sm_90", 0), folder));
    close(lock);
    cache_close(cache);
}

/* Tells `report` of each record once it is stored, until it is killed. */
static _Noreturn void write_for_ever(struct cache *cache, struct arena *arena, int writer,
                                     int report)
{
    struct error err;
    for (int i = 0;; i++) {
        char name[16] = {0};
        snprintf(name, sizeof name, "%d-%d", writer, i);
        if (!cache_remember(cache, "test", name, arena_printf(arena, "%9000s", name), &err) ||
            !file_write_all(report, name, sizeof name))
            _exit(1);
    }
}

static void killed_writers_lose_nothing_that_was_stored(void **state)
{
    struct site *site = new_site(*state, NULL);
    struct cache *cache = open_site(site);
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t writers[6];
    for (int i = 0; i < (int)COUNT_OF(writers); i++)
        if ((writers[i] = fork()) == 0)
            write_for_ever(cache, *state, i, ends[1]);
    close(ends[1]);

    struct strings stored = {0};
    size_t killed = 0;
    for (char name[16]; read(ends[0], name, sizeof name) == sizeof name;) {
        strings_add(*state, &stored, arena_strdup(*state, name));
        if (stored.count % 25 == 0 && killed < COUNT_OF(writers)) {
            kill(writers[killed], SIGKILL);
            waitpid(writers[killed++], NULL, 0);
        }
    }
    close(ends[0]);

    assert_int_equal(killed, COUNT_OF(writers));
    for (size_t i = 0; i < stored.count; i++) {
        const char *text = cache_recall(cache, *state, "test", stored.items[i]);
        assert_true(text && text_ends(text, stored.items[i]));
    }
    assert_null(cache_recall(cache, *state, "another topic", stored.items[0]));
    assert_int_equal(site->heard.warnings, 0);
    cache_close(cache);
}

static void a_key_is_locked_for_one_architecture(void **state)
{
    struct site *site = new_site(*state, NULL);
    struct cache *cache = open_site(site);
    struct error err;
    int first = cache_lock_key(cache, site->entry.key, "sm_90", false, &err);
    int other = cache_lock_key(cache, site->entry.key, "sm_80", false, &err);
    assert_true(first >= 0 && other >= 0);
    assert_int_equal(cache_lock_key(cache, site->entry.key, "sm_90", false, &err), -1);
    assert_int_equal(errno, EWOULDBLOCK);
    close(first);
    close(other);
    cache_close(cache);
}

/* tests/formats holds what releases wrote. It is never regenerated. */
static void format_1_still_opens(void **state)
{
    struct site *site = new_site(*state, path_real(*state, "tests/formats/remote-1"));
    site->options.read_only = true;
    assert_true(hits(site));

    site->options.remotes.count = 0;
    site->options.folder = path_real(*state, "tests/formats/cache-1");
    assert_true(hits(site));
    assert_string_equal(site->found, SAMPLE_SOURCE);
    struct cache *cache = open_site(site);
    assert_string_equal(cache_recall(cache, *state, "topic", "name"), "text");
    assert_string_equal(cache_revocation(cache, *state, site->entry.key, "x86-64-v3", "wrong"),
                        "NaN at element 7");
    cache_close(cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_hit_needs_the_same_architecture_and_material),
        UNIT_TEST(a_remote_hit_is_copied_inward),
        UNIT_TEST(only_winners_are_pushed_and_only_when_asked),
        UNIT_TEST(a_push_keeps_a_better_entry),
        UNIT_TEST(a_bad_object_is_a_miss_and_is_replaced),
        UNIT_TEST(a_failing_remote_costs_one_warning),
        UNIT_TEST(a_full_disk_loses_nothing_that_was_stored),
        UNIT_TEST(nothing_brings_a_revoked_winner_back),
        UNIT_TEST(an_open_cache_follows_the_growth_of_the_file),
        UNIT_TEST(a_truncated_file_is_set_aside),
        UNIT_TEST(no_changed_byte_gives_a_crash_or_a_wrong_hit),
        UNIT_TEST(reading_only_creates_nothing),
        UNIT_TEST(a_read_only_folder_is_read),
        UNIT_TEST(killed_writers_lose_nothing_that_was_stored),
        UNIT_TEST(a_key_is_locked_for_one_architecture),
        UNIT_TEST(format_1_still_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
