#include "trial/axes.h"

struct axes {
    struct axis *items;
    size_t count;
};

/* Those longer than 1, from the innermost outward. */
static void add_axes(struct arena *arena, const struct kernel *kernel, const struct shape *shape,
                     const struct param *buffer, struct axes *axes)
{
    uint64_t stride = (uint64_t)buffer->lanes;
    for (size_t i = buffer->rank; i-- > 0;) {
        uint64_t extent = shape_extent(kernel, shape, buffer, i);
        if (extent > 1) {
            APPEND(arena, axes->items, axes->count, (struct axis){buffer, i, extent, stride});
            stride *= extent;
        }
    }
}

static size_t count_of_extent(struct axes axes, uint64_t extent)
{
    size_t count = 0;
    for (size_t i = 0; i < axes.count; i++)
        count += axes.items[i].extent == extent;
    return count;
}

struct axis_pairs axes_summed(struct arena *arena, const struct kernel *kernel,
                              const struct shape *shape)
{
    struct axes inputs = {0}, results = {0};
    for (size_t i = 0; i < kernel->param_count; i++) {
        const struct param *param = &kernel->params[i];
        if (param_is_read(param) && scalar_info[param->type].floating)
            add_axes(arena, kernel, shape, param, &inputs);
        if (param_is_compared(param))
            add_axes(arena, kernel, shape, param, &results);
    }

    struct axis_pairs pairs = {0};
    for (size_t i = 0; i < inputs.count; i++) {
        struct axis first = inputs.items[i];
        /* A sum of products uses up two axes. */
        if (first.buffer->bounds.given ||
            count_of_extent(inputs, first.extent) < count_of_extent(results, first.extent) + 2)
            continue;
        for (size_t j = i + 1; j < inputs.count; j++) {
            struct axis second = inputs.items[j];
            if (second.buffer != first.buffer && second.extent == first.extent &&
                !second.buffer->bounds.given)
                APPEND(arena, pairs.items, pairs.count, (struct axis_pair){first, second});
        }
    }
    return pairs;
}
