#include "trial/bench.h"

#include "trial/blocks.h"
#include "trial/thunk.h"

enum {
    BAND = 4096,
    SPARE_ROOM = 256 << 20,
    INPUT_GUARD = 0xff, /* a NaN in every format, so that a stray read spoils the result */
    OUTPUT_GUARD = 0x5b,
};

struct band {
    size_t offset, bytes;
};

static size_t count_of(const struct kernel *kernel, const struct shape *shape, size_t param)
{
    struct error impossible;
    size_t count = 0;
    if (param_is_buffer(&kernel->params[param]))
        (void)shape_count(kernel, shape, &kernel->params[param], &count, &impossible);
    return count;
}

double bench_footprint(const struct kernel *kernel, const struct shape *shape)
{
    double bytes = 0;
    for (size_t i = 0; i < kernel->param_count; i++)
        bytes +=
            (double)count_of(kernel, shape, i) * (double)scalar_info[kernel->params[i].type].size;
    return bytes;
}

struct array bench_array(const struct bench *bench, size_t param)
{
    const struct slot *slot = &bench->slots[param];
    return (struct array){slot->block.address + slot->offset,
                          format_of(bench->kernel->params[param].type)};
}

size_t bench_bytes(const struct bench *bench, size_t param)
{
    return bench->slots[param].count * scalar_info[bench->kernel->params[param].type].size;
}

bool bench_is_writable(const struct bench *bench, size_t param)
{
    return bench->kernel->params[param].role != ROLE_IN ||
           bench->spared == &bench->kernel->params[param];
}

/* Side 0 is before the buffer, and side 1 after it. */
static struct band band_of(const struct bench *bench, size_t param, int side)
{
    const struct slot *slot = &bench->slots[param];
    size_t end = slot->offset + bench_bytes(bench, param);
    size_t room = side ? slot->block.bytes - end : slot->offset;
    size_t bytes = room < BAND ? room : BAND;
    return (struct band){side ? end : slot->offset - bytes, bytes};
}

static void lay_bands(const struct bench *bench, size_t param)
{
    char guard[BAND];
    memset(guard, bench->kernel->params[param].role == ROLE_IN ? INPUT_GUARD : OUTPUT_GUARD, BAND);
    for (int side = 0; side < 2; side++) {
        struct band band = band_of(bench, param, side);
        if (band.bytes)
            bench->machine->ops->copy(
                bench->machine, bench->slots[param].block.address + band.offset, guard, band.bytes);
    }
}

static bool place(struct bench *bench, size_t param, enum placement placement, struct error *err)
{
    struct slot *slot = &bench->slots[param];
    bool spared = bench->spared == &bench->kernel->params[param];
    size_t bytes = bench_bytes(bench, param), room = bytes + (spared ? SPARE_ROOM : 2 * BAND);
    if (slot->block.bytes < room) {
        blocks_give_back(bench->machine, &slot->block);
        slot->generation++;
        if (!blocks_take(bench->machine, room, true, &slot->block, err))
            return false;
    }
    size_t last = (slot->block.bytes - bytes) / KERNEL_ALIGNMENT * KERNEL_ALIGNMENT;
    slot->offset = spared                   ? 16 * BAND
                   : placement == PLACE_END ? last
                   : placement == PLACE_ODD ? KERNEL_ALIGNMENT * (2 * param + 1)
                                            : 0;
    lay_bands(bench, param);
    return true;
}

bool bench_arrange(struct bench *bench, const struct shape *shape, enum placement placement,
                   struct error *err)
{
    bench->shape = *shape;
    bench->wiring = (struct wiring){0};
    for (size_t i = 0; i < bench->kernel->param_count; i++) {
        bench->slots[i].count = count_of(bench->kernel, shape, i);
        if (param_is_buffer(&bench->kernel->params[i]) && !place(bench, i, placement, err))
            return false;
    }
    return true;
}

void bench_poison(struct bench *bench, struct poison poison, struct poison lasting)
{
    bench->poison = poison;
    for (size_t i = 0; i < bench->kernel->param_count; i++) {
        const struct param *param = &bench->kernel->params[i];
        int guest = wiring_first_guest(&bench->wiring, i);
        if (guest >= 0)
            bench->machine->ops->copy(bench->machine, bench_array(bench, i).data,
                                      bench_array(bench, (size_t)guest).data,
                                      bench_bytes(bench, i));
        if (guest >= 0 || (param->role != ROLE_OUT && param->role != ROLE_SCRATCH))
            continue;
        bool lasts = param->role == ROLE_OUT && !scalar_info[param->type].floating;
        struct fill fill = {.to = bench_array(bench, i),
                            .count = bench->slots[i].count,
                            .pattern = PATTERN_POISON,
                            .poison = lasts ? lasting : poison};
        bench->machine->ops->fill(bench->machine, &fill);
    }
}

static bool find_in_band(const struct bench *bench, size_t param, int side, long long *offset)
{
    char guard[BAND];
    const struct slot *slot = &bench->slots[param];
    struct band band = band_of(bench, param, side);
    if (band.bytes)
        bench->machine->ops->copy(bench->machine, guard, slot->block.address + band.offset,
                                  band.bytes);
    for (size_t i = 0; i < band.bytes; i++) {
        if (guard[i] != OUTPUT_GUARD) {
            *offset = (long long)(band.offset + i) - (long long)slot->offset;
            return true;
        }
    }
    return false;
}

bool bench_find_stray_write(const struct bench *bench, size_t *param, long long *offset)
{
    for (*param = 0; *param < bench->kernel->param_count; ++*param) {
        const struct param *buffer = &bench->kernel->params[*param];
        if (param_is_buffer(buffer) && buffer->role != ROLE_IN && buffer != bench->spared &&
            (find_in_band(bench, *param, 1, offset) || find_in_band(bench, *param, 0, offset)))
            return true;
    }
    return false;
}

double bench_held(const struct bench *bench)
{
    double bytes = 0;
    for (size_t i = 0; i < KERNEL_MOST_PARAMS; i++)
        bytes += (double)bench->slots[i].block.bytes;
    return bytes;
}

void bench_release(struct bench *bench)
{
    for (size_t i = 0; i < KERNEL_MOST_PARAMS; i++)
        blocks_give_back(bench->machine, &bench->slots[i].block);
}
