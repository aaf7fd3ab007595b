/* recipe.h: a source file that implements operations, under a header that says when. Pure. */
#ifndef KFORGE_RECIPE_H
#define KFORGE_RECIPE_H

#include "kernel/scalar.h"
#include "rules/sheet.h"
#include "target/arch.h"

struct claim {
    struct arch arch;
    bool and_later;
};

struct recipe {
    const char *path;
    bool gpu;
    struct field operations, idea; /* names that the rulebook checks */
    struct field when;             /* over a form's names and the device's measures */
    const char *how;
    int rung; /* lower ones are tried first */
    bool types[SCALAR_COUNT];
    struct claim *claims;
    size_t claim_count;

    struct strings lines;
    size_t header_start, header_end; /* indices into `lines` */
};

bool recipe_parse(struct arena *arena, const char *path, const char *text, struct recipe *recipe,
                  struct error *err);

bool recipe_claims(const struct recipe *recipe, struct arch arch);

#endif
