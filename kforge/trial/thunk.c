#include "trial/thunk.h"

#include "trial/harness/protocol.h"

_Static_assert((int)PROTOCOL_PARAMS == (int)KERNEL_MOST_PARAMS, "a request holds every parameter");

struct format format_of(enum scalar type)
{
    const struct scalar_info *info = &scalar_info[type];
    enum encoding encoding = type == SCALAR_BF16 ? ENCODING_BRAIN
                             : info->floating    ? ENCODING_IEEE
                             : info->lowest < 0  ? ENCODING_SIGNED
                                                 : ENCODING_UNSIGNED;
    return (struct format){encoding, (int)info->size};
}

uint64_t thunk_argument(enum scalar type, struct value value)
{
    return scalar_info[type].floating ? number_encode(format_of(type), value.real)
                                      : (uint64_t)value.integer;
}

/* The C type that is passed as this parameter is. A half is a struct of 16 bits. */
static const char *passed_type(const struct param *param)
{
    return param_is_buffer(param) ? "void *"
           : param->type == SCALAR_F16 || param->type == SCALAR_BF16
               ? "unsigned short"
               : scalar_info[param->type].spelling;
}

char *thunk_source(struct arena *arena, const struct kernel *kernel, const char *entry,
                   const char *last_type)
{
    struct strings types = {0}, arguments = {0};
    for (size_t i = 0; i < kernel->param_count; i++) {
        const char *type = passed_type(&kernel->params[i]);
        strings_add(arena, &types, type);
        strings_add(arena, &arguments, arena_printf(arena, "*(%s const *)&bits[%zu]", type, i));
    }
    if (last_type) {
        strings_add(arena, &types, last_type);
        strings_add(arena, &arguments, arena_printf(arena, "(%s)(uintptr_t)last", last_type));
    }
    return arena_printf(arena,
                        "#include <stdbool.h>\n#include <stdint.h>\n"
                        "int %s(%s);\n"
                        "int " PROTOCOL_ENTRY "(const uint64_t *bits, void *last)\n"
                        "{\n    return %s(%s);\n}\n",
                        entry, strings_join(arena, types, ", "), entry,
                        strings_join(arena, arguments, ", "));
}
