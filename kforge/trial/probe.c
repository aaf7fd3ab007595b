#include "trial/probe.h"

#include "base/host.h"

#include <sys/random.h>

enum {
    FARTHEST_NUDGE = 4096, /* how far to look for a value that the `require` lines allow */
    FARTHEST_JOINT_NUDGE = 64,
    RANDOM_SHAPES = 32,
    MIXTURES = 16,
    MOST_OPPOSED = 8,
    OTHER_VALUES = 5,
    LEAST_SCALING = 6,
    MOST_GROWTH = 16, /* over the tuned footprint, for the shapes that are not required */
    SMALL_FOOTPRINT = 16 << 20,
};

/* A plan while it is being made. */
struct draft_plan {
    struct planner *planner;
    const struct kernel *kernel;
    struct arena *arena;
    struct plan *plan;
};

struct planner planner_new(const struct kernel *kernel, const struct shape *shape, int cores)
{
    struct planner planner = {diet_of(kernel, shape), shape, .cores = cores};
    if (getrandom(&planner.state, sizeof planner.state, 0) != sizeof planner.state)
        planner.state = (uint64_t)(host_now() * 1e9);
    return planner;
}

uint64_t planner_draw(struct planner *planner)
{
    return random_at(planner->state++, 0);
}

struct probe planner_ordinary(struct planner *planner)
{
    return (struct probe){
        .flavor = flavors, .seed = planner_draw(planner), .shape = *planner->shape};
}

/* Placements, thread counts and poisons take turns, with periods that share no factor. */
static void add(const struct draft_plan *draft, struct probe probe)
{
    static const enum placement placements[] = {PLACE_END, PLACE_START, PLACE_END, PLACE_ODD};
    struct plan *plan = draft->plan;
    int cores = draft->planner->cores, threads[] = {0, 3, 0, 2 * cores + 1, 1};
    probe.placement = placements[plan->count % COUNT_OF(placements)];
    if (probe.scalars == SCALARS_FREE)
        probe.placement = PLACE_END; /* so that a scalar which is really an extent shows itself */
    probe.threads = cores ? threads[plan->count % COUNT_OF(threads)] : 0;
    probe.finite_poison = plan->count % 3 == 1;
    plan->largest = fmax(plan->largest, bench_footprint(draft->kernel, &probe.shape));
    APPEND(draft->arena, plan->probes, plan->count, probe);
}

static void add_flavors(const struct draft_plan *draft, bool thorough)
{
    for (size_t i = 0; i < flavor_count; i++) {
        struct probe probe = planner_ordinary(draft->planner);
        probe.flavor = &flavors[i];
        probe.extra = !thorough && !(flavors[i].traits & FLAVOR_CORE);
        if (flavor_suits(&flavors[i], &draft->planner->diet))
            add(draft, probe);
    }
}

/* A candidate that shares one scale along a sum loses the small factors' digits. */
static void add_opposed(const struct draft_plan *draft, bool thorough)
{
    struct planner *planner = draft->planner;
    if (!flavor_suits(&opposed_flavor, &planner->diet))
        return;
    struct axis_pairs pairs = axes_summed(draft->arena, draft->kernel, planner->shape);
    size_t count = pairs.count < MOST_OPPOSED ? pairs.count : MOST_OPPOSED;
    for (size_t i = 0; i < count; i++) {
        /* The first half are the likeliest; the rest are drawn from those that remain. */
        size_t pick = i < MOST_OPPOSED / 2 ? i : i + planner_draw(planner) % (pairs.count - i);
        struct probe probe = planner_ordinary(planner);
        probe.flavor = &opposed_flavor;
        probe.opposed = pairs.items[pick];
        probe.extra = !thorough;
        pairs.items[pick] = pairs.items[i];
        add(draft, probe);
    }
}

static const struct flavor *any_flavor(struct planner *planner)
{
    const struct flavor *flavor = &flavors[planner_draw(planner) % flavor_count];
    return flavor_suits(flavor, &planner->diet) ? flavor : flavors;
}

static bool is_varied(const struct param *param)
{
    return !param_is_buffer(param) && param->freedom == FREEDOM_VARIED;
}

static bool is_free(const struct param *param)
{
    return !param_is_buffer(param) && param->freedom == FREEDOM_FREE;
}

static void set_value(const struct param *param, struct value *value, double real)
{
    *value = (struct value){.real = real};
    if (!scalar_info[param->type].floating)
        value->integer = (long long)fmax(fmin(real, 0x1p62), -0x1p62);
}

/* Whether the guard lets these scalars through, and their data can be made. */
static bool is_served(const struct draft_plan *draft, const struct shape *shape)
{
    if (!shape_is_allowed(draft->kernel, shape))
        return false;
    for (size_t i = 0; i < draft->kernel->param_count; i++) {
        const struct param *param = &draft->kernel->params[i];
        const struct scalar_info *type = &scalar_info[param->type];
        struct value low = {0, type->lowest}, high = {0, type->highest};
        struct error unused;
        if (param->bounds.given && !shape_bounds(draft->kernel, shape, param, &low, &high, &unused))
            return false;
        double value = shape->values[i].real;
        bool tuned = value == draft->planner->shape->values[i].real;
        if (param_is_buffer(param) ? low.real > high.real
                                   : !tuned && (value < low.real || value > high.real))
            return false;
    }
    return true;
}

/* Sets one scalar to `wanted`, or to the nearest value toward the tuned one that is served. */
static bool move_scalar(const struct draft_plan *draft, struct shape *shape, size_t index,
                        double wanted)
{
    const struct param *param = &draft->kernel->params[index];
    struct value before = shape->values[index];
    bool floating = scalar_info[param->type].floating;
    double step = wanted < before.real ? 1 : -1;
    for (int nudge = 0; nudge < (floating ? 1 : FARTHEST_NUDGE); nudge++) {
        double value = floating ? wanted : floor(wanted) + step * nudge;
        set_value(param, &shape->values[index], value);
        if (value == before.real)
            break;
        if (is_served(draft, shape))
            return true;
    }
    shape->values[index] = before;
    return false;
}

/* Sets one scalar, and moves `partner` by the same factor or else by the same amount. A scalar that
 * is its own partner takes all the varied ones along. */
static bool move_in_step(const struct draft_plan *draft, struct shape *shape, size_t index,
                         size_t partner, double value)
{
    double before = shape->values[index].real;
    for (int scaled = before != 0; scaled >= 0; scaled--) {
        struct shape moved = *shape;
        for (size_t i = 0; i < draft->kernel->param_count; i++) {
            const struct param *param = &draft->kernel->params[i];
            double old = shape->values[i].real;
            if (is_varied(param) && !scalar_info[param->type].floating &&
                (i == index || i == partner || partner == index))
                set_value(param, &moved.values[i],
                          rint(scaled ? old * value / before : old + value - before));
        }
        if (moved.values[index].real != before && is_served(draft, &moved)) {
            *shape = moved;
            return true;
        }
    }
    return false;
}

/* For a scalar that cannot move alone, as under `require m == n`. */
static bool move_with_others(const struct draft_plan *draft, struct shape *shape, size_t index,
                             double wanted)
{
    double distance = shape->values[index].real - floor(wanted);
    for (int nudge = 0; nudge < FARTHEST_JOINT_NUDGE && nudge < fabs(distance); nudge++)
        for (size_t partner = 0; partner < draft->kernel->param_count; partner++)
            if (is_varied(&draft->kernel->params[partner]) &&
                move_in_step(draft, shape, index, partner,
                             floor(wanted) + copysign(nudge, distance)))
                return true;
    return false;
}

static double vary_bound(const struct draft_plan *draft, const struct shape *shape, size_t index,
                         bool upper)
{
    struct error unused;
    struct value low = shape->values[index], high = low;
    (void)shape_bounds(draft->kernel, shape, &draft->kernel->params[index], &low, &high, &unused);
    return upper ? high.real : low.real;
}

/* Small values are as likely as large ones, and half are next to a power of two. */
static double random_within(struct planner *planner, double low, double high, bool floating)
{
    uint64_t bits = planner_draw(planner);
    if (floating)
        return low + (high - low) * random_uniform(bits);
    double value = low - 1 + pow(high - low + 2, random_uniform(bits));
    if (bits & 1 && value >= 2)
        value = exp2(rint(log2(value))) + (double)((bits >> 1) % 3) - 1;
    return fmin(fmax(value, low), high);
}

enum corner { CORNER_LOW, CORNER_HIGH, CORNER_BELOW, CORNER_ABOVE, CORNER_RANDOM };

static double corner_value(const struct draft_plan *draft, const struct shape *shape, size_t index,
                           enum corner corner)
{
    double low = vary_bound(draft, shape, index, false),
           high = vary_bound(draft, shape, index, true);
    double tuned = shape->values[index].real;
    bool floating = scalar_info[draft->kernel->params[index].type].floating;
    switch (corner) {
    case CORNER_LOW:
        return low;
    case CORNER_HIGH:
        return high;
    case CORNER_BELOW:
        return fmin(fmax(tuned - 1, low), high);
    case CORNER_ABOVE:
        return fmin(fmax(tuned + 1, low), high);
    default:
        return random_within(draft->planner, low, high, floating);
    }
}

/* With `only`, just that scalar moves. The probe has no `changed` if none could. */
static struct probe at_corner(const struct draft_plan *draft, const struct shape *from,
                              enum corner corner, const struct param *only)
{
    struct probe probe = planner_ordinary(draft->planner);
    probe.scalars = SCALARS_VARIED;
    probe.shape = *from;
    double wanted[KERNEL_MOST_PARAMS] = {0};
    /* Twice, since under `require k <= n` it takes a smaller k to make way for a smaller n. */
    for (int pass = 0; pass < (only ? 1 : 2); pass++) {
        for (size_t i = 0; i < draft->kernel->param_count; i++) {
            const struct param *param = &draft->kernel->params[i];
            if (!is_varied(param) || (only && param != only))
                continue;
            if (pass == 0)
                wanted[i] = corner_value(draft, &probe.shape, i, corner);
            bool stuck = pass > 0 && probe.shape.values[i].real == from->values[i].real;
            if (move_scalar(draft, &probe.shape, i, wanted[i]) ||
                (stuck && move_with_others(draft, &probe.shape, i, wanted[i])))
                probe.changed = param;
        }
    }
    return probe;
}

static bool add_if_modest(const struct draft_plan *draft, struct probe probe)
{
    double tuned = bench_footprint(draft->kernel, draft->planner->shape);
    double most = fmin(draft->planner->room, fmax(MOST_GROWTH * tuned, SMALL_FOOTPRINT));
    bool modest = bench_footprint(draft->kernel, &probe.shape) <= most;
    if (modest && probe.changed)
        add(draft, probe);
    return modest || !probe.changed;
}

/* Each upper bound is tried, with the other scalars at their least if need be. */
static bool add_upper_bound(const struct draft_plan *draft, const struct param *param,
                            struct error *err)
{
    const struct shape *tuned = draft->planner->shape;
    if (add_if_modest(draft, at_corner(draft, tuned, CORNER_HIGH, param)))
        return true;
    struct probe least = at_corner(draft, tuned, CORNER_LOW, NULL);
    struct probe probe = at_corner(draft, &least.shape, CORNER_HIGH, param);
    double bytes = bench_footprint(draft->kernel, &probe.shape);
    if (bytes > draft->planner->room)
        return error_at(
            err, param->bounds.where,
            "at %s the buffers take %s, and there is room to judge %s; lower this bound",
            shape_text(draft->arena, draft->kernel, &probe.shape), text_bytes(draft->arena, bytes),
            text_bytes(draft->arena, draft->planner->room));
    if (probe.changed)
        add(draft, probe);
    return true;
}

static bool add_varied(const struct draft_plan *draft, bool thorough, struct error *err)
{
    const struct shape *tuned = draft->planner->shape;
    add_if_modest(draft, at_corner(draft, tuned, CORNER_BELOW, NULL));
    add_if_modest(draft, at_corner(draft, tuned, CORNER_ABOVE, NULL));
    add_if_modest(draft, at_corner(draft, tuned, CORNER_LOW, NULL));
    for (size_t i = 0; i < draft->kernel->param_count; i++) {
        const struct param *param = &draft->kernel->params[i];
        if (is_varied(param) && !add_upper_bound(draft, param, err))
            return false;
        if (is_varied(param) && thorough)
            add_if_modest(draft, at_corner(draft, tuned, CORNER_LOW, param));
    }
    if (thorough && !add_if_modest(draft, at_corner(draft, tuned, CORNER_HIGH, NULL)))
        draft->plan->unchecked = "all upper bounds of `vary` at once were not tried";

    for (int i = 0; i < (thorough ? RANDOM_SHAPES : RANDOM_SHAPES / 8); i++) {
        struct probe probe = at_corner(draft, tuned, CORNER_RANDOM, NULL);
        probe.flavor = i % 2 ? any_flavor(draft->planner) : flavors;
        probe.extra = true;
        add_if_modest(draft, probe);
    }
    return true;
}

/* The tuned sizes are often round, and leave no tail for a last element to be lost in. */
static void add_ragged_ends(const struct draft_plan *draft)
{
    for (size_t i = 0; i < flavor_count; i++) {
        if (!(flavors[i].traits & FLAVOR_ENDING) ||
            !flavor_suits(&flavors[i], &draft->planner->diet))
            continue;
        struct probe probe = at_corner(draft, draft->planner->shape, CORNER_BELOW, NULL);
        probe.flavor = &flavors[i];
        add_if_modest(draft, probe);
    }
}

static void note_unmoved(const struct draft_plan *draft, size_t index)
{
    const struct shape *tuned = draft->planner->shape;
    for (size_t i = 0; i < draft->plan->count; i++)
        if (draft->plan->probes[i].shape.values[index].real != tuned->values[index].real)
            return;
    if (vary_bound(draft, tuned, index, false) < vary_bound(draft, tuned, index, true))
        draft->plan->unchecked = arena_printf(
            draft->arena, "%s%sno other value of %s was found to try", draft->plan->unchecked,
            *draft->plan->unchecked ? "; " : "", draft->kernel->params[index].name);
}

/* The first is one that the reference must have a result for. The rest are the values that code
 * treats specially, and one that no fast path would expect. */
static double other_value(struct planner *planner, const struct param *param, double tuned,
                          int choice)
{
    double random = 0.3 + random_uniform(planner_draw(planner));
    const double reals[] = {tuned == 0 ? random : tuned * random / 1.5, random, 0, 1, -tuned};
    const double integers[] = {tuned > 1 ? tuned - 1 : tuned + 1, tuned + 1, 0, 1, 2 * tuned + 3};
    if (param->type == SCALAR_BOOL)
        return tuned == 0;
    return scalar_info[param->type].floating ? reals[choice] : integers[choice];
}

static void add_free(const struct draft_plan *draft, size_t index, int choices)
{
    const struct param *param = &draft->kernel->params[index];
    double tuned = draft->planner->shape->values[index].real;
    for (int choice = 0; choice < choices; choice++) {
        struct probe probe = planner_ordinary(draft->planner);
        probe.scalars = SCALARS_FREE;
        probe.changed = param;
        probe.wild = choice > 0;
        probe.extra = choice > 1;
        if (move_scalar(draft, &probe.shape, index,
                        other_value(draft->planner, param, tuned, choice)))
            add(draft, probe);
    }
}

/* A series or a table may serve only while the floating scalars are large, or small. With `only`,
 * just that one moves. */
static void add_scaled(const struct draft_plan *draft, const struct flavor *flavor, bool larger,
                       const struct param *only)
{
    struct probe probe = planner_ordinary(draft->planner);
    probe.flavor = flavor;
    probe.scalars = SCALARS_FREE;
    probe.wild = probe.extra = true;
    for (size_t i = 0; i < draft->kernel->param_count; i++) {
        const struct param *param = &draft->kernel->params[i];
        if (!is_free(param) || !scalar_info[param->type].floating || (only && param != only))
            continue;
        double tuned = probe.shape.values[i].real;
        double factor = LEAST_SCALING * (1 + random_uniform(planner_draw(draft->planner)));
        double value = larger ? copysign(fmax(fabs(tuned), 1), tuned) * factor : tuned / factor;
        if (move_scalar(draft, &probe.shape, i, value))
            probe.changed = param;
    }
    if (probe.changed)
        add(draft, probe);
}

static void add_scalings(const struct draft_plan *draft)
{
    for (int larger = 1; larger >= 0; larger--) {
        for (size_t i = 0; i < draft->kernel->param_count; i++)
            add_scaled(draft, flavors, larger, &draft->kernel->params[i]);
        add_scaled(draft, &sparse_flavor, larger, NULL);
    }
}

/* Some faults need two things at once: a tail that forgets `alpha`, or two flags that are both set.
 * Unusual data gets only the mildest of the other values. */
static void add_mixture(const struct draft_plan *draft, bool unusual)
{
    struct planner *planner = draft->planner;
    struct probe probe = at_corner(draft, planner->shape, CORNER_RANDOM, NULL);
    probe.scalars = SCALARS_FREE;
    probe.changed = NULL;
    probe.wild = probe.extra = true;
    probe.flavor = unusual ? any_flavor(planner) : flavors;
    for (size_t i = 0; i < draft->kernel->param_count; i++) {
        const struct param *param = &draft->kernel->params[i];
        if (!is_free(param) || planner_draw(planner) % 4 == 0)
            continue;
        int choice = unusual ? 0 : (int)(planner_draw(planner) % OTHER_VALUES);
        double value = other_value(planner, param, planner->shape->values[i].real, choice);
        if (move_scalar(draft, &probe.shape, i, value))
            probe.changed = param;
    }
    add_if_modest(draft, probe);
}

static void add_wirings(const struct draft_plan *draft, struct wirings wirings)
{
    for (size_t i = 0; i < wirings.count; i++) {
        struct probe probe = planner_ordinary(draft->planner);
        probe.wiring = wirings.items[i];
        add(draft, probe);
    }
}

/* The code for a null pointer or for work in place has tails, scalars and hard inputs of its own,
 * so each plain probe is made once more. The wirings take turns. */
static void add_rewired(const struct draft_plan *draft, struct wirings wirings)
{
    uint64_t turn = planner_draw(draft->planner) >> 1;
    for (size_t i = 0, count = draft->plan->count; wirings.count && i < count; i++) {
        struct probe probe = draft->plan->probes[i];
        if (!wiring_is_plain(&probe.wiring))
            continue;
        probe.wiring = wirings.items[turn++ % wirings.count];
        probe.seed = planner_draw(draft->planner);
        if (wiring_fits(&probe.wiring, draft->kernel, &probe.shape))
            add(draft, probe);
    }
}

/* Every wiring meets a size with a tail, if `vary` allows one. */
static void add_ragged_wirings(const struct draft_plan *draft, struct wirings wirings)
{
    for (size_t i = 0; i < wirings.count; i++) {
        struct probe probe = at_corner(draft, draft->planner->shape, CORNER_BELOW, NULL);
        probe.wiring = wirings.items[i];
        if (wiring_fits(&probe.wiring, draft->kernel, &probe.shape))
            add_if_modest(draft, probe);
    }
}

bool planner_plan(struct planner *planner, struct arena *arena, bool thorough, struct plan *plan,
                  struct error *err)
{
    const struct kernel *kernel = planner->diet.kernel;
    struct draft_plan draft = {planner, kernel, arena, plan};
    *plan = (struct plan){.unchecked = ""};
    double bytes = bench_footprint(kernel, planner->shape);
    if (bytes > planner->room)
        return error_at(err, planner->shape->where,
                        "at this shape the buffers take %s, and there is room to judge %s, since "
                        "the judge needs copies; choose smaller sizes",
                        text_bytes(arena, bytes), text_bytes(arena, planner->room));

    add_flavors(&draft, thorough);
    add_opposed(&draft, thorough);
    for (size_t i = 0; i < kernel->param_count; i++)
        if (is_free(&kernel->params[i]))
            add_free(&draft, i, thorough ? OTHER_VALUES : 2);
    if (!add_varied(&draft, thorough, err))
        return false;
    struct wirings wirings = wiring_list(arena, kernel);
    add_wirings(&draft, wirings);
    if (!thorough)
        return true;

    add_ragged_ends(&draft);
    add_scalings(&draft);
    for (int i = 0; i < MIXTURES; i++)
        add_mixture(&draft, i % 2);
    add_ragged_wirings(&draft, wirings);
    add_rewired(&draft, wirings);
    for (size_t i = 0; i < kernel->param_count; i++)
        if (is_varied(&kernel->params[i]))
            note_unmoved(&draft, i);
    return true;
}

bool probe_is_hard(const struct probe *probe)
{
    return probe->wild || (probe->flavor->traits & FLAVOR_HARD);
}

const char *probe_text(struct arena *arena, const struct probe *probe, const struct diet *diet)
{
    struct buffer text = {0};
    buffer_puts(&text, flavor_text(arena, probe->flavor, diet));
    const struct axis *first = &probe->opposed.first, *second = &probe->opposed.second;
    if (first->buffer)
        buffer_printf(&text, ", along axis %zu of %s and axis %zu of %s", first->index,
                      first->buffer->name, second->index, second->buffer->name);
    if (probe->scalars != SCALARS_TUNED)
        buffer_printf(&text, ", at %s", shape_text(arena, diet->kernel, &probe->shape));
    if (!wiring_is_plain(&probe->wiring))
        buffer_printf(&text, ", where %s", wiring_text(arena, &probe->wiring, diet->kernel));
    if (probe->threads)
        buffer_printf(&text, ", with %d thread%s", probe->threads, probe->threads > 1 ? "s" : "");
    if (probe->placement == PLACE_ODD)
        buffer_printf(&text, ", aligned to %d bytes", KERNEL_ALIGNMENT);
    return buffer_finish(&text, arena);
}
