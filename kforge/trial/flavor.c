#include "trial/flavor.h"

#include "source/lexer.h"

#include <stdlib.h>

const struct flavor flavors[] = {
    {"ordinary values", PATTERN_BELL, PATTERN_EVEN, {0, 1}, {0, 1}, FLAVOR_CORE},
    {"huge values", PATTERN_BELL, PATTERN_ENDS, {0, 1e5}, {0, 0}, FLAVOR_CORE | FLAVOR_HARD},
    {"values with a large mean",
     PATTERN_BELL,
     PATTERN_SKEWED,
     {1000, 0.25},
     {16, 0.25},
     FLAVOR_CORE | FLAVOR_HARD},
    {"tiny values", PATTERN_BELL, PATTERN_SAME, {0, 1e-3}, {0, 2e-3}, FLAVOR_CORE | FLAVOR_HARD},
    {"values around the reference's literals", PATTERN_LITERALS, PATTERN_ENDS, {0, 1}, {0, 1}, 0},
    {"large values", PATTERN_BELL, PATTERN_EVEN, {0, 30}, {0, 8}, FLAVOR_HARD},
    {"very negative values", PATTERN_BELL, PATTERN_EVEN, {-1000, 2}, {-16, 1}, FLAVOR_HARD},
    {"huge negative values", PATTERN_BELL, PATTERN_EVEN, {-3e5, 3e4}, {0, 0}, FLAVOR_HARD},
    {"minute values", PATTERN_BELL, PATTERN_EVEN, {0, 1e-9}, {0, 0}, FLAVOR_HARD},
    {"positive values", PATTERN_BELL, PATTERN_SKEWED, {3.1, 1}, {3.1, 1}, FLAVOR_HARD},
    {"rows of different scales", PATTERN_ROWS, PATTERN_EVEN, {0, 500}, {0, 4}, FLAVOR_HARD},
    {"values with outliers", PATTERN_OUTLIERS, PATTERN_SAME, {0, 100}, {0, 16}, FLAVOR_HARD},
    {"small whole numbers", PATTERN_WHOLE, PATTERN_EVEN, {0, 1}, {0, 1}, FLAVOR_TIES},
    {"values masked with -inf", PATTERN_MASKED, PATTERN_EVEN, {0, 1}, {0, 1}, 0},
    {"ordinary values", PATTERN_BELL, PATTERN_EVEN, {0, 1}, {0, 1}, FLAVOR_CORE | FLAVOR_ZEROED},
    {"values that end in a peak",
     PATTERN_BELL,
     PATTERN_EVEN,
     {0, 1},
     {0, 1},
     FLAVOR_PEAK | FLAVOR_HARD},
    {"values that end in a dip",
     PATTERN_BELL,
     PATTERN_EVEN,
     {0, 1},
     {0, 1},
     FLAVOR_DIP | FLAVOR_HARD},
};

const size_t flavor_count = COUNT_OF(flavors);

const struct flavor sparse_flavor = {"sparse values", PATTERN_SPARSE, PATTERN_EVEN,
                                     {0, 1},          {0, 1},         FLAVOR_HARD};

const struct flavor opposed_flavor = {
    "values of opposite scales", PATTERN_BELL, PATTERN_EVEN, {0, 1}, {0, 0}, FLAVOR_HARD};

static const double OPPOSED_SCALE = 0x1p15; /* no larger than the huge values */

/* Beyond these a literal is a stand-in for infinity or zero, not a threshold. */
static const double LEAST_LITERAL = 1e-12, MOST_LITERAL = 1e6;

static const double PEAK = 6;          /* well outside the bell */
static const double LARGEST_WHOLE = 2; /* common enough for the largest value to be tied */

static void add_literal(struct diet *diet, double literal)
{
    literal = fabs(literal);
    for (uint32_t i = 0; i < diet->literal_count; i++)
        if (diet->literals[i] == literal)
            return;
    if (diet->literal_count < FILL_MOST_LITERALS && literal >= LEAST_LITERAL &&
        literal <= MOST_LITERAL)
        diet->literals[diet->literal_count++] = literal;
}

/* Floating literals come first, in case there is no room for all. */
static void add_source_literals(struct diet *diet)
{
    struct arena *arena = arena_new();
    struct tokens tokens = lexer_split(arena, diet->kernel->slice);
    for (int floating = 1; floating >= 0; floating--)
        for (size_t i = 0; i < tokens.count; i++)
            if (tokens.items[i].kind == TOKEN_NUMBER &&
                (strpbrk(tokens.items[i].text, ".eEpP") != NULL) == floating)
                add_literal(diet, strtod(tokens.items[i].text, NULL));
    arena_free(arena);
}

struct diet diet_of(const struct kernel *kernel, const struct shape *shape)
{
    struct diet diet = {.kernel = kernel,
                        .narrow = kernel->precision == PRECISION_FP16,
                        .literal_count = 1 /* zero */};
    for (size_t i = 0; i < kernel->param_count; i++) {
        const struct param *param = &kernel->params[i];
        bool floating = scalar_info[param->type].floating;
        diet.narrow |= param->type == SCALAR_F16;
        diet.has_reals |= param_is_read(param) && floating;
        diet.has_integers |= param_is_read(param) && !floating && !kernel->inputs;
        diet.has_inout |= param->role == ROLE_INOUT;
        if (!param_is_buffer(param) && floating)
            add_literal(&diet, shape->values[i].real);
    }
    add_source_literals(&diet);
    return diet;
}

bool flavor_suits(const struct flavor *flavor, const struct diet *diet)
{
    if (flavor->traits & FLAVOR_ZEROED)
        return diet->has_inout;
    if (diet->narrow && flavor->narrow.spread == 0)
        return false;
    return diet->has_reals || (flavor->traits & (FLAVOR_CORE | FLAVOR_TIES | FLAVOR_ENDING)) ||
           flavor->integer != PATTERN_EVEN;
}

static const char *integers_text(const struct flavor *flavor)
{
    static const char *const integers[] = {
        [PATTERN_EVEN] = "evenly spread integers",
        [PATTERN_SKEWED] = "skewed integers",
        [PATTERN_SAME] = "colliding integers",
        [PATTERN_ENDS] = "integers at the ends of their range",
    };
    return flavor->traits & FLAVOR_TIES   ? "integers around the reference's literals and scalars"
           : flavor->traits & FLAVOR_PEAK ? "integers that end in a peak"
           : flavor->traits & FLAVOR_DIP  ? "integers that end in a dip"
                                          : integers[flavor->integer];
}

const char *flavor_text(struct arena *arena, const struct flavor *flavor, const struct diet *diet)
{
    struct strings parts = {0};
    if (diet->kernel->inputs)
        strings_add(arena, &parts, arena_printf(arena, "what %s gives", diet->kernel->inputs));
    if (diet->has_reals && (!diet->kernel->inputs || flavor != flavors))
        strings_add(arena, &parts, flavor->name);
    if (diet->has_integers)
        strings_add(arena, &parts, integers_text(flavor));
    if (flavor->traits & FLAVOR_ZEROED)
        strings_add(arena, &parts, "zeros to update");
    return parts.count ? strings_join(arena, parts, " and ") : "no inputs";
}

/* Moves a bell inside its bounds, at the same ratio of spread to centre. Clamping does the rest. */
static void fit_to_range(struct fill *fill, bool ordinary)
{
    double centre = fmin(fmax(fill->centre, fill->low), fill->high);
    double width = fill->high - fill->low;
    if (ordinary) {
        fill->pattern = PATTERN_UNIFORM;
    } else if (centre != fill->centre || centre == fill->low || centre == fill->high) {
        fill->spread = fmin(fill->spread, width * fill->spread / fmax(fabs(fill->centre), 1));
        fill->centre = centre + (centre == fill->high ? -1 : 1) * fmin(2 * fill->spread, width / 2);
    }
}

static uint64_t innermost_extent(const struct bench *bench, const struct param *param)
{
    uint64_t extent =
        param->rank ? shape_extent(bench->kernel, &bench->shape, param, param->rank - 1) : 1;
    return (extent ? extent : 1) * (uint64_t)param->lanes;
}

/* Does the job for `count` elements from `begin` on. */
static void fill_part(struct machine *machine, struct fill fill, uint64_t begin, uint64_t count)
{
    fill.to.data = (char *)fill.to.data + begin * (uint64_t)fill.to.format.size;
    fill.count = count;
    fill.seed = random_at(fill.seed, begin);
    if (count)
        machine->ops->fill(machine, &fill);
}

/* Overwrites a stretch of an integer buffer for each value that its elements may be compared with,
 * if that is in their range, with that value and its neighbours. */
static void plant_thresholds(const struct bench *bench, const struct fill *whole)
{
    long long marks[2 * FILL_MOST_LITERALS + KERNEL_MOST_PARAMS];
    uint64_t count = 0;
    for (uint32_t i = 0; i < whole->literal_count; i++) {
        marks[count++] = (long long)whole->literals[i];
        marks[count++] = -(long long)whole->literals[i];
    }
    for (size_t i = 0; i < bench->kernel->param_count; i++) {
        const struct param *param = &bench->kernel->params[i];
        if (!param_is_buffer(param) && !scalar_info[param->type].floating)
            marks[count++] = bench->shape.values[i].integer;
    }
    for (uint64_t i = 0; i < count; i++) {
        uint64_t offset = (uint64_t)marks[i] - whole->first, begin = whole->count * i / count;
        if (offset > whole->span)
            continue;
        struct fill fill = *whole;
        fill.first += offset - (offset > 0);
        fill.span = (offset > 0) + (offset < whole->span);
        fill_part(bench->machine, fill, begin, whole->count * (i + 1) / count - begin);
    }
}

/* The last element is at one end of the range, and the others keep to the far half of it. */
static void fill_with_ending(struct machine *machine, struct fill fill, bool peak)
{
    struct fill last = fill;
    last.first += peak ? fill.span : 0;
    last.span = 0;
    last.spread = 0;
    last.centre = peak ? PEAK : -PEAK;
    fill.first += peak ? 0 : fill.span - fill.span / 2;
    fill.span /= 2;
    if (isfinite(fill.low) && isfinite(fill.high)) {
        last.centre = peak ? fill.high : fill.low;
        fill.pattern = format_is_floating(fill.to.format) ? PATTERN_UNIFORM : fill.pattern;
        *(peak ? &fill.high : &fill.low) = fill.low / 2 + fill.high / 2;
    }
    fill_part(machine, fill, 0, fill.count);
    if (fill.count)
        fill_part(machine, last, fill.count - 1, 1);
}

static void scale_along(struct fill *fill, const struct axis *axis, double scale)
{
    fill->pattern = PATTERN_STEPS;
    fill->row = axis->stride;
    fill->span = axis->extent;
    fill->spread = scale;
}

void flavor_fill(const struct flavor *flavor, const struct diet *diet, uint64_t seed,
                 const struct axis_pair *opposed, const struct bench *bench, size_t param)
{
    const struct param *buffer = &bench->kernel->params[param];
    bool floating = scalar_info[buffer->type].floating;
    struct value low = {0, -(double)INFINITY}, high = {buffer->type == SCALAR_BOOL, INFINITY};
    struct error impossible;
    if (buffer->bounds.given)
        (void)shape_bounds(bench->kernel, &bench->shape, buffer, &low, &high, &impossible);

    struct magnitude magnitude = diet->narrow ? flavor->narrow : flavor->wide;
    struct fill fill = {
        .to = bench_array(bench, param),
        .count = bench->slots[param].count,
        .row = innermost_extent(bench, buffer),
        .pattern = floating ? flavor->real : flavor->integer,
        .seed = random_at(seed, param),
        .centre = magnitude.centre,
        .spread = magnitude.spread,
        .low = low.real,
        .high = high.real,
        .first = (uint64_t)low.integer,
        .span = high.integer > low.integer ? (uint64_t)high.integer - (uint64_t)low.integer : 0,
        .literal_count = diet->literal_count,
    };
    memcpy(fill.literals, diet->literals, sizeof fill.literals);
    if ((flavor->traits & FLAVOR_ZEROED) && buffer->role == ROLE_INOUT) {
        fill.spread = 0;
        if (!floating && low.integer <= 0 && high.integer >= 0)
            fill.first = fill.span = 0;
    } else if (floating && buffer->bounds.given) {
        fit_to_range(&fill, flavor == flavors || (flavor->traits & FLAVOR_ZEROED));
    }
    if (buffer == opposed->first.buffer)
        scale_along(&fill, &opposed->first, OPPOSED_SCALE);
    if (buffer == opposed->second.buffer)
        scale_along(&fill, &opposed->second, 1 / OPPOSED_SCALE);
    if (flavor->traits & FLAVOR_TIES) {
        fill.low = fmax(fill.low, rint(fill.centre) - LARGEST_WHOLE);
        fill.high = fmin(fill.high, rint(fill.centre) + LARGEST_WHOLE);
    }
    if (flavor->traits & FLAVOR_ENDING)
        fill_with_ending(bench->machine, fill, flavor->traits & FLAVOR_PEAK);
    else
        bench->machine->ops->fill(bench->machine, &fill);
    if ((flavor->traits & FLAVOR_TIES) && !floating)
        plant_thresholds(bench, &fill);
}
