#include "store/interior.h"

#include "store/address.h"

struct remote {
    struct store *store;
    bool pushing;
    bool is_down, refuses_pushes; /* for the rest of the run */
    bool has_warned;
};

/* One question to one remote. */
struct inquiry {
    struct cache *cache;
    struct arena *arena;
    struct remote *remote;
    bool for_push; /* what the remote holds only decides whether to replace it */
    struct want **wants;
    size_t count;
    const struct copy **held; /* for each want; NULL: nothing that can be used */
};

static struct store *open_store(struct arena *arena, const struct cache_options *options,
                                const char *place, struct error *err)
{
    if (!address_is_url(place))
        return store_open_folder(arena, place, options->push);
    struct address address;
    if (address_resolve(arena, place, strings_has(options->credited, place), &address, err))
        return store_open_web(arena, &address, options->timeout, options->patient);
    (void)error_usage(err, "remote: %s", err->message);
    return NULL;
}

bool remotes_open(struct cache *cache, const struct cache_options *options, struct error *err)
{
    for (size_t i = 0; i < options->remotes.count; i++) {
        struct store *store = open_store(cache->arena, options, options->remotes.items[i], err);
        if (!store)
            return false;
        APPEND(cache->arena, cache->remotes, cache->remote_count,
               (struct remote){.store = store, .pushing = options->push});
    }
    return true;
}

struct probing {
    struct arena *arena;
    struct remote_probe probe;
};

static void take_probe(void *context, size_t index, struct store_answer answer)
{
    struct probing *probing = context;
    (void)index;
    if (answer.status == STORE_MISS)
        return;
    bool denies = answer.status == STORE_DENIED;
    probing->probe.reach = denies ? REACH_DENIES : REACH_FAILS;
    probing->probe.why = denies ? arena_strdup(probing->arena, answer.why)
                                : "it answers for an entry that cannot exist, so it is no cache";
}

struct remote_probe cache_probe_remote(struct arena *arena, const struct cache_options *options,
                                       const char *place)
{
    struct error err;
    struct store *store = open_store(arena, options, place, &err);
    if (!store)
        return (struct remote_probe){REACH_FAILS, "", arena_strdup(arena, err.message)};
    struct probing probing = {arena, {REACH_ANSWERS, store->label, ""}};
    struct strings names = {0};
    strings_add(arena, &names, entry_object_name(arena, hash_text(""), "none"));
    if (!store->ops->get(store, names, (struct store_sink){take_probe, &probing}, &err))
        probing.probe =
            (struct remote_probe){REACH_FAILS, store->label, arena_strdup(arena, err.message)};
    if (store->ops->close)
        store->ops->close(store);
    return probing.probe;
}

void remotes_close(struct cache *cache)
{
    for (size_t i = 0; i < cache->remote_count; i++) {
        struct store *store = cache->remotes[i].store;
        if (store->ops->close)
            store->ops->close(store);
    }
}

bool remotes_have_failed(const struct cache *cache)
{
    for (size_t i = 0; i < cache->remote_count; i++)
        if (cache->remotes[i].is_down || cache->remotes[i].refuses_pushes)
            return true;
    return false;
}

/* Counts the trouble, and says how loudly to tell it. */
static enum note_level count_trouble(struct cache *cache, struct remote *remote,
                                     enum counter counter)
{
    cache->counters.of[counter]++;
    bool is_first = !remote->has_warned;
    remote->has_warned = true;
    return is_first ? NOTE_WARNING : NOTE_DETAIL;
}

static const struct copy *examine(const struct inquiry *inquiry, const struct want *want,
                                  struct store_answer answer)
{
    struct cache *cache = inquiry->cache;
    struct error err;
    const struct copy *copy = NULL;
    if (answer.status == STORE_OK)
        copy = copy_decode(inquiry->arena, answer.value->data, answer.value->length, true, &err);
    else
        (void)error_set(&err, "%s", answer.why);

    enum admission admission = want_admit(cache, inquiry->arena, want, copy, &err);
    if (admission == ADMITTED)
        return copy;
    bool counts = admission == REFUSED && !inquiry->for_push;
    want_pass_over(cache, want,
                   counts ? count_trouble(cache, inquiry->remote, COUNTER_REFUSALS) : NOTE_DETAIL,
                   inquiry->remote->store->label, err.message);
    return NULL;
}

static void take_answer(void *context, size_t index, struct store_answer answer)
{
    struct inquiry *inquiry = context;
    struct cache *cache = inquiry->cache;
    if (answer.status == STORE_DENIED && !inquiry->for_push)
        note(cache->notes, count_trouble(cache, inquiry->remote, COUNTER_DENIALS),
             "the remote %s denies a lookup: %s", inquiry->remote->store->label, answer.why);
    if (answer.status == STORE_MISS || answer.status == STORE_DENIED)
        return;
    struct arena_mark mark = arena_mark(inquiry->arena);
    inquiry->held[index] = examine(inquiry, inquiry->wants[index], answer);
    if (!inquiry->held[index])
        arena_rewind(inquiry->arena, mark);
}

/* What arrived before a failure still stands. */
static void inquire(struct inquiry *inquiry, struct wants wants,
                    bool (*is_open)(const struct want *want))
{
    struct remote *remote = inquiry->remote;
    struct strings names = {0};
    for (size_t i = 0; i < wants.count && !remote->is_down; i++) {
        if (is_open && !is_open(&wants.items[i]))
            continue;
        APPEND(inquiry->arena, inquiry->wants, inquiry->count, &wants.items[i]);
        strings_add(inquiry->arena, &names, wants.items[i].object);
    }
    inquiry->held = arena_alloc(inquiry->arena, names.count, sizeof(const struct copy *));

    struct error err;
    struct store_sink sink = {take_answer, inquiry};
    if (!names.count || remote->store->ops->get(remote->store, names, sink, &err))
        return;
    remote->is_down = true;
    note(inquiry->cache->notes, count_trouble(inquiry->cache, remote, COUNTER_ERRORS),
         "going on without the remote %s: %s", remote->store->label, err.message);
}

void remotes_ask(struct cache *cache, struct arena *arena, struct wants wants,
                 bool (*is_open)(const struct want *want))
{
    for (size_t i = 0; i < cache->remote_count; i++) {
        struct inquiry inquiry = {.cache = cache, .arena = arena, .remote = &cache->remotes[i]};
        inquire(&inquiry, wants, is_open);
        for (size_t j = 0; j < inquiry.count; j++) {
            const struct copy *held = inquiry.held[j], **offer = &inquiry.wants[j]->offer;
            if (held && (!*offer || entry_is_better(&held->entry, &(*offer)->entry)))
                *offer = held;
        }
    }
}

/* Why the remote's entry should stay, or NULL. Readers may insist on a signature, so an entry
 * without one must not take the place of one that they can use. */
static const char *merit_of(const struct inquiry *inquiry, const struct copy *held,
                            const struct copy *ours)
{
    struct arena *arena = inquiry->arena;
    struct error ignored;
    if (entry_is_better(&held->entry, &ours->entry))
        return "better";
    if (!keyring_check(inquiry->cache->keyring, ours->text, &ignored) ||
        (keyring_signers(arena, held->text).count && !keyring_signers(arena, ours->text).count))
        return "signed";
    return NULL;
}

/* Of two pushes at the same moment the later one stays: common servers offer nothing stronger. */
static void push(const struct inquiry *inquiry, const struct want *want, const struct copy *held)
{
    struct cache *cache = inquiry->cache;
    struct store *store = inquiry->remote->store;
    if (held && text_equal(held->text, want->local->text))
        return;
    const char *merit = held ? merit_of(inquiry, held, want->local) : NULL;
    if (merit) {
        note(cache->notes, NOTE_INFO, "%s keeps its %s entry of %s for %s", store->label, merit,
             want->name, want->arch);
        return;
    }

    struct error err;
    enum store_status status =
        cache->read_only ? STORE_OK : store->ops->put(store, want->object, want->local->text, &err);
    cache->counters.of[status == STORE_OK       ? COUNTER_PUSHES
                       : status == STORE_DENIED ? COUNTER_DENIALS
                                                : COUNTER_ERRORS]++;
    inquiry->remote->refuses_pushes = status != STORE_OK;
    if (status == STORE_OK)
        note(cache->notes, NOTE_DETAIL, "%s for %s goes to %s", want->name, want->arch,
             store->label);
    else
        note(cache->notes, NOTE_WARNING, "pushing no more to the remote %s: %s", store->label,
             err.message);
}

static bool takes_pushes(const struct remote *remote)
{
    return remote->pushing && !remote->is_down && !remote->refuses_pushes;
}

void remotes_push(struct cache *cache, struct arena *arena, struct wants wants)
{
    for (size_t i = 0; i < cache->remote_count; i++) {
        struct remote *remote = &cache->remotes[i];
        struct inquiry inquiry = {
            .cache = cache, .arena = arena, .remote = remote, .for_push = true};
        if (takes_pushes(remote))
            inquire(&inquiry, wants, NULL);
        for (size_t j = 0; j < inquiry.count && takes_pushes(remote); j++)
            push(&inquiry, inquiry.wants[j], inquiry.held[j]);
    }
}
