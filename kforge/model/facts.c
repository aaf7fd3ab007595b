#include "model/facts.h"

#include "kernel/knobs.h"
#include "model/label.h"
#include "search/lineage.h"
#include "search/rank.h"

enum {
    MOST_IDEAS = 40,
    MOST_SETTINGS = 24,
    IDEA_LENGTH = 400,
    BRIEF_EVIDENCE = 240,
    FULL_EVIDENCE = 6000,
};

static void put_value(struct buffer *out, const struct param *param, struct value value)
{
    if (scalar_info[param->type].floating)
        buffer_printf(out, "%.9g", value.real);
    else
        buffer_printf(out, "%lld", value.integer);
}

static void put_bounds(struct buffer *out, const struct history *history, const struct param *param)
{
    struct value low, high;
    struct error ignored; /* the scan has checked the bounds at this shape */
    if (!param->bounds.given ||
        !shape_bounds(history->kernel, history->shape, param, &low, &high, &ignored))
        return;
    buffer_puts(out, " from ");
    put_value(out, param, low);
    buffer_puts(out, " to ");
    put_value(out, param, high);
}

static void put_buffer(struct arena *arena, struct buffer *out, const struct history *history,
                       const struct param *param)
{
    size_t count = 0;
    struct error ignored;
    shape_count(history->kernel, history->shape, param, &count, &ignored);
    const struct scalar_info *type = &scalar_info[param->type];
    buffer_printf(out, "%s, %zu values of %s", role_names[param->role], count, type->spelling);
    put_bounds(out, history, param);
    buffer_printf(out, " (%s)", text_bytes(arena, (double)count * (double)type->size));
    if (param->optional)
        buffer_puts(out, "; present when timed, but also checked as a null pointer");
    for (size_t i = 0; i < history->kernel->param_count; i++)
        if (param->aliases & param_bit(i))
            buffer_printf(out,
                          "; separate from `%s` when timed, but also checked as the same pointer",
                          history->kernel->params[i].name);
}

static void put_scalar(struct buffer *out, const struct history *history, size_t index)
{
    static const char *const freedoms[] = {
        [FREEDOM_FIXED] = " in every call, so it may be built in",
        [FREEDOM_VARIED] = " when timed, but checked at other values",
        [FREEDOM_FREE] = " when timed, but free: checked at other values too",
    };
    const struct param *param = &history->kernel->params[index];
    put_value(out, param, history->shape->values[index]);
    buffer_puts(out, freedoms[param->freedom]);
    put_bounds(out, history, param);
}

char *facts_parameters(struct arena *arena, const struct history *history)
{
    const struct kernel *kernel = history->kernel;
    struct buffer out = {0};
    for (size_t i = 0; i < kernel->param_count; i++) {
        buffer_printf(&out, "- `%s`: ", kernel->params[i].name);
        if (param_is_buffer(&kernel->params[i]))
            put_buffer(arena, &out, history, &kernel->params[i]);
        else
            put_scalar(&out, history, i);
        buffer_putc(&out, '\n');
    }
    struct bindings extras = history->shape->extras;
    for (size_t i = 0; i < extras.count; i++)
        buffer_printf(&out,
                      "- `%s` is no parameter: %lld only sizes the test data, so never assume it\n",
                      extras.items[i].name, extras.items[i].value);
    buffer_printf(&out, "\nTouching every element once moves %s.",
                  text_bytes(arena, shape_traffic(kernel, history->shape)));
    return buffer_finish(&out, arena);
}

char *facts_device(struct arena *arena, const struct history *history)
{
    const struct device *device = &history->baseline.device;
    if (history->unmeasured)
        return arena_printf(arena, "Architecture %s. The device has not been measured yet.",
                            history->arch.name);
    struct buffer out = {0};
    buffer_printf(&out, "%s (%s), with %s. It has %d %s", device->name, history->arch.name,
                  device->toolkit, device->units, history->arch.gpu ? "multiprocessors" : "cores");
    if (device->cache_bytes)
        buffer_printf(&out, ", %s of L2%s", text_bytes(arena, (double)device->cache_bytes),
                      history->arch.gpu ? "" : " a core");
    if (device->shared_bytes)
        buffer_printf(&out, ", up to %lld bytes of shared memory a block", device->shared_bytes);
    if (device->copy_rate > 0)
        buffer_printf(&out,
                      ", and copies at %.0f GB/s, read plus written. At that rate this kernel's "
                      "data takes %s",
                      device->copy_rate / 1e9,
                      text_seconds(arena, shape_traffic(history->kernel, history->shape) /
                                              device->copy_rate));
    buffer_putc(&out, '.');
    return buffer_finish(&out, arena);
}

static void put_profile(struct buffer *out, const struct profile *profile)
{
    if (profile->bandwidth > 0)
        buffer_printf(out, "- %.4g GB/s, counting each element once: %.3g%% of the copy rate\n",
                      profile->bandwidth / 1e9, 100 * profile->bandwidth_share);
    if (profile->launches)
        buffer_printf(out,
                      "- launches: %d; the largest has %d blocks of %d threads, %d bytes of shared "
                      "memory and %.0f%% occupancy\n",
                      profile->launches, profile->blocks, profile->threads, profile->shared_bytes,
                      100 * profile->occupancy);
    if (profile->registers)
        buffer_printf(out, "- %d registers a thread, %d bytes of spills and stack\n",
                      profile->registers, profile->spill_bytes);
    if (*profile->instructions)
        buffer_printf(out, "- notable instructions: %s\n", profile->instructions);
}

static const char *failure_text(struct arena *arena, const struct verdict *verdict)
{
    const char *outcome = outcome_name(verdict->outcome);
    return *verdict->check ? arena_printf(arena, "%s (check: %s)", outcome, verdict->check)
                           : outcome;
}

char *facts_verdict(struct arena *arena, const struct history *history,
                    const struct verdict *verdict)
{
    if (verdict->outcome != OUTCOME_PASSED)
        return arena_printf(arena, "Outcome: %s\n\n%s", failure_text(arena, verdict),
                            text_shorten(arena, verdict->evidence, FULL_EVIDENCE));
    if (verdict->seconds <= 0)
        return arena_strdup(arena, "It has not been timed yet.");

    struct buffer out = {0};
    const struct verdict *reference = &history->baseline.reference;
    buffer_printf(&out, "- %s a call", text_seconds(arena, verdict->seconds));
    if (verdict != reference && reference->seconds > 0)
        buffer_printf(&out, ", %.2f times the reference's speed; relative error %.1e",
                      reference->seconds / verdict->seconds, verdict->error);
    buffer_putc(&out, '\n');
    put_profile(&out, &verdict->profile);
    return text_trim(arena, buffer_finish(&out, arena));
}

char *facts_settings(struct arena *arena, const struct history *history,
                     const struct attempt *attempt)
{
    struct buffer out = {0};
    size_t shown = 0;
    for (size_t i = history->attempt_count; i-- > 0 && shown < MOST_SETTINGS;) {
        const struct attempt *other = history->attempts[i];
        if (other->draft != attempt->draft || other == attempt || !other->setting.count)
            continue;
        const struct verdict *verdict = &other->verdict;
        buffer_printf(&out, "%s- %s: %s\n", shown++ ? "" : "Its other settings:\n\n",
                      knobs_text(arena, other->setting),
                      verdict->outcome == OUTCOME_PASSED ? text_seconds(arena, verdict->seconds)
                                                         : outcome_name(verdict->outcome));
    }
    return buffer_finish(&out, arena);
}

static void put_outcome(struct arena *arena, struct buffer *out, const struct attempt *attempt)
{
    const struct verdict *verdict = &attempt->verdict;
    if (verdict->outcome != OUTCOME_PASSED) {
        buffer_printf(out, "%s: %s", failure_text(arena, verdict),
                      label_tidy(arena, verdict->evidence, BRIEF_EVIDENCE));
        return;
    }
    const struct attempt *parent = attempt->idea->parent;
    buffer_printf(out, "%s, from %s", text_seconds(arena, verdict->seconds),
                  !parent                   ? "the reference"
                  : rank_has_passed(parent) ? text_seconds(arena, parent->verdict.seconds)
                                            : "a parent that later failed");
    if (verdict->profile.spill_bytes)
        buffer_printf(out, "; %d bytes spilled", verdict->profile.spill_bytes);
    if (attempt->duplicate)
        buffer_puts(out, "; it compiled to the same code as an earlier program");
    if (!lineage_is_shown(attempt))
        buffer_printf(out, "; the compiled code lacks some of: %s", attempt->idea->shows);
}

/* A sibling that failed may have been the faster one, and its fault is worth avoiding. */
static void put_failed_sibling(struct arena *arena, struct buffer *out,
                               const struct history *history, const struct attempt *best)
{
    for (size_t i = history->attempt_count; i-- > 0 && rank_has_passed(best);) {
        const struct attempt *other = history->attempts[i];
        if (other->idea == best->idea && other->draft != best->draft &&
            other->verdict.outcome != OUTCOME_PASSED) {
            buffer_puts(out, "\n  Another program for it: ");
            put_outcome(arena, out, other);
            return;
        }
    }
}

char *facts_tried(struct arena *arena, const struct history *history)
{
    struct buffer out = {0};
    size_t first = history->idea_count > MOST_IDEAS ? history->idea_count - MOST_IDEAS : 0;
    for (size_t i = first; i < history->idea_count; i++) {
        const struct idea *idea = history->ideas[i];
        const struct attempt *attempt =
            rank_outcome((struct attempts){history->attempts, history->attempt_count}, idea);
        if (!attempt)
            continue;
        buffer_printf(&out, "- Round %d: %s\n  Result: ", idea->round,
                      label_tidy(arena, idea->text, IDEA_LENGTH));
        put_outcome(arena, &out, attempt);
        put_failed_sibling(arena, &out, history, attempt);
        buffer_putc(&out, '\n');
    }
    return text_trim(arena, out.length ? buffer_finish(&out, arena) : "Nothing yet.");
}
