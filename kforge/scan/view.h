/* view.h: a file and its headers as the compiler would see them under the project's flags: what
 * the names in a signature or an annotation stand for. Pure. */
#ifndef KFORGE_VIEW_H
#define KFORGE_VIEW_H

#include "scan/annotation.h"
#include "scan/include.h"
#include "source/outline.h"
#include "source/preprocess.h"

struct view {
    struct arena *arena;
    enum language language;
    const struct inlined *inlined;
    struct preprocessed preprocessed;
    struct outline outline; /* of the expanded code */
    struct names symbols;

    /* The function that is being read, and the arguments of its template. */
    const struct item *function;
    struct mentions arguments;
    int lookups; /* since the function was set; bounds definitions that go round or multiply */
    int depth;
};

struct symbol {
    const struct item *item;
    const struct declared *declared;
    const char *qualified;  /* "a::b::name" */
    const char *tagged;     /* an enumerator's "a::b::tag::name"; otherwise the same */
    struct symbol *earlier; /* with the same last part */
};

void view_open(struct arena *arena, const struct inlined *inlined, enum language language,
               struct strings flags, struct view *view);

/* What `name`, which may be qualified, means inside `from`. Only definitions count, and of those
 * only the kinds whose bit, 1 << kind, is set. NULL if there is none, or no one answer. */
const struct symbol *view_find(struct view *view, const struct item *from, const char *name,
                               unsigned kinds);

/* Brackets each step into a definition. False if there were too many or they nest too deep. */
bool view_enter(struct view *view);
void view_leave(struct view *view);

/* Text from an annotation, with the macros that the function sees expanded. */
struct code view_expand(struct view *view, const char *text);

/* Where a token of the expanded code comes from. */
struct location view_location(const struct view *view, size_t at);

#endif
