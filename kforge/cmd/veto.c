#include "cmd/veto.h"

struct veto {
    struct judge judge;
    struct judge *inner;
    const struct cache *cache;
    struct hash key;
    const char *arch;
};

static struct judge *inner_of(struct judge *judge)
{
    return ((struct veto *)judge)->inner;
}

static bool veto_baseline(struct judge *judge, struct arena *arena, struct baseline *baseline,
                          struct error *err)
{
    struct judge *inner = inner_of(judge);
    return inner->ops->baseline(inner, arena, baseline, err);
}

static bool veto_screen(struct judge *judge, struct arena *arena, struct strings sources,
                        struct verdict_sink sink, struct error *err)
{
    struct judge *inner = inner_of(judge);
    return inner->ops->screen(inner, arena, sources, sink, err);
}

/* Nothing is cached without passing here. */
static bool veto_certify(struct judge *judge, struct arena *arena, struct strings sources,
                         struct verdict *verdicts, struct verdict *reference, struct error *err)
{
    const struct veto *veto = (struct veto *)judge;
    if (!veto->inner->ops->certify(veto->inner, arena, sources, verdicts, reference, err))
        return false;
    for (size_t i = 0; i < sources.count; i++) {
        const char *reason =
            cache_revocation(veto->cache, arena, veto->key, veto->arch, sources.items[i]);
        if (reason && verdicts[i].outcome == OUTCOME_PASSED) {
            verdicts[i] = verdict_new(OUTCOME_WRONG);
            verdicts[i].check = "revoked";
            verdicts[i].evidence = arena_printf(arena, "it failed an earlier verify: %s", reason);
        }
    }
    return true;
}

static bool veto_compile(struct judge *judge, struct arena *arena, struct strings sources,
                         struct verdict *verdicts, struct error *err)
{
    struct judge *inner = inner_of(judge);
    return inner->ops->compile(inner, arena, sources, verdicts, err);
}

static void veto_close(struct judge *judge)
{
    struct judge *inner = inner_of(judge);
    inner->ops->close(inner);
}

struct judge *veto_wrap(struct arena *arena, struct judge *inner, const struct cache *cache,
                        struct hash key, const char *arch)
{
    static const struct judge_ops ops = {
        .baseline = veto_baseline,
        .screen = veto_screen,
        .certify = veto_certify,
        .compile = veto_compile,
        .close = veto_close,
    };
    struct veto *veto = arena_alloc(arena, 1, sizeof *veto);
    *veto = (struct veto){{&ops, inner->queued}, inner, cache, key, arch};
    return &veto->judge;
}
