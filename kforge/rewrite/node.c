#include "rewrite/node.h"

#include "source/lexer.h"

#include <ctype.h>
#include <string.h>

struct node *node_new(struct arena *arena, enum node_kind kind, const char *text, struct node *a,
                      struct node *b)
{
    struct node *node = arena_alloc(arena, 1, sizeof *node);
    *node = (struct node){.kind = kind, .text = text, .type = ""};
    if (a)
        node_add(arena, node, a);
    if (b)
        node_add(arena, node, b);
    return node;
}

struct node *node_name(struct arena *arena, const char *name)
{
    return node_new(arena, NODE_NAME, name, NULL, NULL);
}

struct node *node_number(struct arena *arena, long long number)
{
    const char *digits = arena_printf(arena, "%lld", number);
    struct node *literal = node_new(arena, NODE_LITERAL, digits + (number < 0), NULL, NULL);
    return number < 0 ? node_new(arena, NODE_PREFIX, "-", literal, NULL) : literal;
}

struct node *node_cast(struct arena *arena, const char *type, struct node *operand)
{
    struct node *cast = node_new(arena, NODE_CAST, "", operand, NULL);
    cast->type = type;
    return cast;
}

struct node *node_copy(struct arena *arena, const struct node *node)
{
    return node_with(arena, node, NULL, NULL);
}

struct node *node_with(struct arena *arena, const struct node *root, const char *name,
                       const struct node *value)
{
    if (name && root->kind == NODE_NAME && text_equal(root->text, name))
        return node_copy(arena, value);
    struct node *copy = node_new(arena, root->kind, root->text, NULL, NULL);
    copy->type = root->type;
    strings_add_all(arena, &copy->above, root->above);
    for (size_t i = 0; i < root->count; i++)
        node_add(arena, copy, node_with(arena, root->kids[i], name, value));
    return copy;
}

void node_add(struct arena *arena, struct node *parent, struct node *kid)
{
    APPEND(arena, parent->kids, parent->count, kid);
}

void node_insert(struct arena *arena, struct node *parent, size_t at, struct node *kid)
{
    node_add(arena, parent, kid);
    for (size_t i = parent->count - 1; i > at; i--)
        parent->kids[i] = parent->kids[i - 1];
    parent->kids[at] = kid;
}

/* APPEND needs a list that has only grown, so this makes a new one. */
void node_remove(struct arena *arena, struct node *parent, size_t at)
{
    struct node old = *parent;
    parent->kids = NULL;
    parent->count = 0;
    for (size_t i = 0; i < old.count; i++)
        if (i != at)
            node_add(arena, parent, old.kids[i]);
}

bool node_is(const struct node *node, enum node_kind kind, const char *words)
{
    return node->kind == kind && word_among(node->text, words);
}

bool node_equal(const struct node *a, const struct node *b)
{
    if (a->kind != b->kind || a->count != b->count || !text_equal(a->text, b->text) ||
        !text_equal(a->type, b->type))
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (!node_equal(a->kids[i], b->kids[i]))
            return false;
    return true;
}

static void collect(struct arena *arena, const struct node *node, const enum node_kind *kind,
                    struct nodes *found)
{
    if (!kind || node->kind == *kind)
        APPEND(arena, found->items, found->count, (struct node *)node);
    for (size_t i = 0; i < node->count; i++)
        collect(arena, node->kids[i], kind, found);
}

struct nodes node_all(struct arena *arena, const struct node *root)
{
    struct nodes found = {0};
    collect(arena, root, NULL, &found);
    return found;
}

struct nodes node_find(struct arena *arena, const struct node *root, enum node_kind kind)
{
    struct nodes found = {0};
    collect(arena, root, &kind, &found);
    return found;
}

bool nodes_has(struct nodes nodes, const struct node *node)
{
    for (size_t i = 0; i < nodes.count; i++)
        if (nodes.items[i] == node)
            return true;
    return false;
}

size_t node_size(const struct node *root)
{
    size_t size = 1;
    for (size_t i = 0; i < root->count; i++)
        size += node_size(root->kids[i]);
    return size;
}

size_t node_uses(const struct node *root, const char *name)
{
    size_t uses = root->kind == NODE_NAME && text_equal(root->text, name);
    for (size_t i = 0; i < root->count; i++)
        uses += node_uses(root->kids[i], name);
    return uses;
}

bool node_mentions(const struct node *root, const char *name)
{
    bool found = word_within(root->type, name) ||
                 (root->kind != NODE_MEMBER && word_within(root->text, name));
    for (size_t i = 0; !found && i < root->above.count; i++)
        found = word_within(root->above.items[i], name);
    for (size_t i = 0; !found && i < root->count; i++)
        found = node_mentions(root->kids[i], name);
    return found;
}

void node_rename(struct node *parent, size_t first, const char *name, const char *new_name)
{
    for (size_t i = first; i < parent->count; i++) {
        if (node_is(parent->kids[i], NODE_NAME, name))
            parent->kids[i]->text = new_name;
        node_rename(parent->kids[i], 0, name, new_name);
    }
}

struct node *node_block(struct arena *arena, const struct node *parent, size_t first, size_t end)
{
    struct node *block = node_new(arena, NODE_BLOCK, "", NULL, NULL);
    for (size_t i = first; i < end; i++)
        node_add(arena, block, parent->kids[i]);
    return block;
}

void node_add_kids(struct arena *arena, struct node *parent, const struct node *other)
{
    for (size_t i = 0; i < other->count; i++)
        node_add(arena, parent, other->kids[i]);
}

bool word_among(const char *word, const char *words)
{
    return *word && token_is_any(&(struct token){.kind = TOKEN_NAME, .text = word}, words);
}

static bool is_name_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

bool word_within(const char *text, const char *words)
{
    while (*words) {
        size_t length = strcspn(words, " ");
        for (const char *at = text; *at; at++)
            if (strncmp(at, words, length) == 0 && !is_name_byte(at[length]) &&
                (at == text || !is_name_byte(at[-1])))
                return true;
        words += length + (words[length] == ' ');
    }
    return false;
}
