/* assemble.h: a recipe and its building blocks as one text, since a candidate is one file. Pure.
 *
 * `#include "blocks/NAME"` stands for that file under rules/, the first time only, and
 * `#include OPERATION` for the block that is named after the operation. From the first line of a
 * project's own file on, `#line` tells the compiler where each line came from. */
#ifndef KFORGE_ASSEMBLE_H
#define KFORGE_ASSEMBLE_H

#include "rules/recipe.h"
#include "rules/shelf.h"

struct assembly {
    const char *opening;     /* what stands above the recipe's header */
    struct strings includes; /* every unconditional #include <...> line, once */
    const char *body;        /* all else below the header */
    bool own;                /* some of it is a project's */
};

bool assemble(struct arena *arena, struct shelf shelf, const struct recipe *recipe,
              const char *operation, struct assembly *assembly, struct error *err);

#endif
