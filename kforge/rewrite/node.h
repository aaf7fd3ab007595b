/* node.h: the statements and expressions of a function, as a tree that rewrites change. Pure.
 *
 * No kid is NULL: what is absent is NODE_EMPTY. Brackets are not kept, since the printer knows
 * where they belong. The branches of an `if` and the body of a loop are always blocks. */
#ifndef KFORGE_NODE_H
#define KFORGE_NODE_H

#include "base/text.h"

enum node_kind {
    NODE_EMPTY,
    NODE_NAME,    /* text, with any `::` and template arguments */
    NODE_LITERAL, /* text; also `sizeof(TYPE)` */
    NODE_PREFIX,  /* text kids[0] */
    NODE_POSTFIX, /* kids[0] text */
    NODE_BINARY,  /* kids[0] text kids[1]; the comma too */
    NODE_ASSIGN,  /* kids[0] text kids[1], where text is "=", "+=" and so on */
    NODE_CHOICE,  /* kids[0] ? kids[1] : kids[2] */
    NODE_CALL,    /* text(kids...) */
    NODE_INDEX,   /* kids[0][kids[1]] */
    NODE_MEMBER,  /* kids[0].text; `p->x` is read as `(*p).x` */
    NODE_CAST,    /* (type)kids[0] */
    NODE_LIST,    /* type{kids...}, where type may be "" */
    NODE_LAUNCH,  /* text<<<kids[0], kids[1], kids[2], kids[3]>>>(kids[4]...) */

    NODE_BLOCK,      /* { kids... } */
    NODE_DECLARE,    /* type text[kids[1]]... = kids[0]; one name each. Also a parameter. */
    NODE_EXPRESSION, /* kids[0]; */
    NODE_IF,         /* if (kids[0]) kids[1] else kids[2]; without an else, that block is empty */
    NODE_FOR,        /* for (kids[0]; kids[1]; kids[2]) kids[3]; `while` is read as one */
    NODE_DO,         /* do kids[0] while (kids[1]); */
    NODE_JUMP,       /* text kids[0]; where text is "return", "break" or "continue" */
    NODE_TEXT,       /* lines that a rewrite wrote, which nothing looks into */
};

enum { FOR_START, FOR_TEST, FOR_STEP, FOR_BODY };
enum { LAUNCH_GRID, LAUNCH_BLOCK, LAUNCH_SHARED, LAUNCH_STREAM, LAUNCH_ARGUMENTS };

struct node {
    enum node_kind kind;
    const char *text, *type; /* never NULL. A type is spelt as in "const float *". */
    struct node **kids;
    size_t count;
    struct strings above; /* whole lines above a statement: pragmas, and rewrites' comments */
};

struct nodes {
    struct node **items;
    size_t count;
};

/* Its kids are those of `a` and `b` that are not NULL. */
struct node *node_new(struct arena *arena, enum node_kind kind, const char *text, struct node *a,
                      struct node *b);
struct node *node_name(struct arena *arena, const char *name);
struct node *node_number(struct arena *arena, long long number);
struct node *node_cast(struct arena *arena, const char *type, struct node *operand);
struct node *node_copy(struct arena *arena, const struct node *node);

void node_add(struct arena *arena, struct node *parent, struct node *kid);
void node_insert(struct arena *arena, struct node *parent, size_t at, struct node *kid);
void node_remove(struct arena *arena, struct node *parent, size_t at);

/* Whether it is of that kind, and its text is one of `words`, which single spaces separate. */
bool node_is(const struct node *node, enum node_kind kind, const char *words);
bool node_equal(const struct node *a, const struct node *b);

/* The tree's nodes in the order of the source, parents first. `*node = *other` replaces one. */
struct nodes node_all(struct arena *arena, const struct node *root);
struct nodes node_find(struct arena *arena, const struct node *root, enum node_kind kind);
bool nodes_has(struct nodes nodes, const struct node *node);
size_t node_size(const struct node *root);

/* How often the name is used as a value. */
size_t node_uses(const struct node *root, const char *name);

/* Whether the name stands anywhere in it: also in a type, a pragma or NODE_TEXT. */
bool node_mentions(const struct node *root, const char *name);

/* Renames the uses in the kids from `first` on. */
void node_rename(struct node *parent, size_t first, const char *name, const char *new_name);

/* A new block of the kids from `first` to before `end`, which it shares with the parent. */
struct node *node_block(struct arena *arena, const struct node *parent, size_t first, size_t end);
void node_add_kids(struct arena *arena, struct node *parent, const struct node *other);

/* A copy with `value` in each place where the name is used. */
struct node *node_with(struct arena *arena, const struct node *root, const char *name,
                       const struct node *value);

/* Whether `word` is one of `words`; and whether one of `words` is a whole name in `text`. */
bool word_among(const char *word, const char *words);
bool word_within(const char *text, const char *words);

#endif
