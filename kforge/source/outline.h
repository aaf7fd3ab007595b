/* outline.h: a file's top level as a list of items, and the names that they declare. Pure.
 *
 * It reads text with its macros unexpanded and all branches of its conditionals in place, so it
 * cannot understand everything. Items cover every token, and say whether they were understood. */
#ifndef KFORGE_OUTLINE_H
#define KFORGE_OUTLINE_H

#include "source/code.h"

enum item_kind {
    ITEM_DIRECTIVE,
    ITEM_OPEN, /* `namespace a {` or `extern "C" {` */
    ITEM_CLOSE,
    ITEM_FUNCTION,    /* with its body */
    ITEM_DECLARATION, /* anything else */
};

enum declared_kind {
    DECLARED_FUNCTION,
    DECLARED_VARIABLE,
    DECLARED_TYPEDEF,
    DECLARED_TAG,
    DECLARED_ENUMERATOR,
    DECLARED_NAMESPACE,
    DECLARED_MACRO,
    DECLARED_OWNER, /* part of the name of what is declared elsewhere: `a::f`, `f<int>` */
};

struct declared {
    enum declared_kind kind;
    size_t name;
    size_t start;  /* of a later declarator, a tag's body or an enumerator's list; otherwise 0 */
    bool defined;  /* and not only declared */
    bool constant; /* a variable that cannot change */
};

struct item {
    enum item_kind kind;
    size_t first, end;
    size_t specifiers; /* after any `template <...>` */
    size_t params;     /* a function's '('; otherwise 0 */
    size_t body;       /* a function's '{' */
    struct declared *names;
    size_t name_count;
    bool understood; /* it has no effect but through `names` */
    bool is_operator, is_static, is_extern, is_template;
    bool is_old_style;        /* a function whose parameters are declared after their list */
    const struct item *scope; /* the ITEM_OPEN around it, or that it closes; NULL: none */
};

struct outline {
    struct code code;
    struct item **items;
    size_t count;
};

/* `tokens` holds no comments. */
struct outline outline_read(struct arena *arena, struct tokens tokens);

/* The index of the item that holds the token. */
size_t outline_find(const struct outline *outline, size_t token);

/* The namespaces around an item, as in "a::b::". */
char *outline_qualifier(struct arena *arena, const struct outline *outline,
                        const struct item *item);

/* Whether a library owns the namespace, so that a project can only add to it. */
bool outline_is_library_namespace(const struct token *name);

#endif
