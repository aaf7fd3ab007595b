/* assemble.h: a recipe and its building blocks as one text, since a candidate is one file. Pure.
 *
 * `#include "blocks/NAME"` stands for that file under rules/, the first time only, and
 * `#include OPERATION` for the block that is named after the operation. */
#ifndef KFORGE_ASSEMBLE_H
#define KFORGE_ASSEMBLE_H

#include "base/embedded.h"
#include "rules/recipe.h"

/* Where blocks are looked for. */
struct shelf {
    const struct embedded_file *files;
    size_t count;
};

struct assembly {
    const char *opening;     /* what stands above the recipe's header */
    struct strings includes; /* every unconditional #include <...> line, once */
    const char *body;        /* all else below the header */
};

bool assemble(struct arena *arena, struct shelf shelf, const struct recipe *recipe,
              const char *operation, struct assembly *assembly, struct error *err);

#endif
