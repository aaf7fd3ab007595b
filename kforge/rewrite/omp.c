#include "rewrite/omp.h"

#include "rewrite/effects.h"
#include "rewrite/parse.h"
#include "rewrite/value.h"
#include "source/lexer.h"

static const char any_pragma[] = "#pragma omp";

struct clauses {
    bool parallel, loop;
    bool unknown; /* something that is not understood */
    long long collapse;
    struct bindings sizes; /* those that the function knows by name */
    struct strings privates, copied, reduced;
};

bool omp_has(const struct node *statement, const char *mark)
{
    for (size_t i = 0; i < statement->above.count; i++)
        if (text_starts(statement->above.items[i], mark))
            return true;
    return false;
}

bool omp_within(const struct node *piece, const char *mark)
{
    bool found = omp_has(piece, mark);
    for (size_t i = 0; !found && i < piece->count; i++)
        found = omp_within(piece->kids[i], mark);
    return found;
}

void omp_add(struct arena *arena, struct node *statement, const char *mark)
{
    if (!omp_has(statement, mark))
        strings_add(arena, &statement->above, mark);
}

void omp_remove(struct arena *arena, struct node *statement, const char *mark)
{
    struct strings kept = {0};
    for (size_t i = 0; i < statement->above.count; i++)
        if (!text_starts(statement->above.items[i], mark))
            strings_add(arena, &kept, statement->above.items[i]);
    statement->above = kept;
}

void omp_remove_within(struct arena *arena, struct node *piece, const char *mark)
{
    omp_remove(arena, piece, mark);
    for (size_t i = 0; i < piece->count; i++)
        omp_remove_within(arena, piece->kids[i], mark);
}

/* Adds the names in a clause's brackets that stand after `from`, and not in an array's section.
 * Returns the token after the clause. */
static const struct token *read_names(struct arena *arena, const struct token *at, const char *from,
                                      struct strings *names)
{
    bool reading = false;
    for (int depth = 0; at->text && (depth || token_is(at, "(")); at++) {
        depth += token_is_any(at, "( [") - token_is_any(at, ") ]");
        if (reading && depth == 1 && at->kind != TOKEN_PUNCTUATION)
            strings_add(arena, names, at->text);
        reading |= token_is(at, from);
    }
    return at;
}

/* Whether the clause may hold the loop to one thread, whose rounds may then need their order. */
static bool may_serialize(const struct program *program, const struct token *word,
                          const struct token *end, struct bindings sizes)
{
    if (!token_is_any(word, "if num_threads"))
        return false;
    const struct node *argument = parse_expression(
        program->arena, (struct tokens){(struct token *)word + 1, (size_t)(end - word - 1)},
        &program->types);
    if (!argument)
        return true;
    long long value;
    bool known = value_of(program, argument, sizes, &value);
    if (token_is(word, "if"))
        return !known || !value;
    return (known && value == 1) || node_find(program->arena, argument, NODE_CHOICE).count;
}

static void read_clauses(const struct program *program, const char *line, struct clauses *clauses)
{
    struct arena *arena = program->arena;
    const struct token *at = lexer_split_code(arena, line + sizeof any_pragma - 1).items;
    while (at && at->text) {
        const struct token *word = at++;
        struct strings other = {0};
        struct strings *names = token_is(word, "private")        ? &clauses->privates
                                : token_is(word, "firstprivate") ? &clauses->copied
                                : token_is(word, "reduction")    ? &clauses->reduced
                                                                 : &other;
        at = read_names(arena, at, names == &clauses->reduced ? ":" : "(", names);
        clauses->parallel |= token_is(word, "parallel");
        clauses->loop |= token_is(word, "for");
        if (token_is(word, "collapse") &&
            !value_of(program, program_expression(program, "%s", strings_join(arena, other, "?")),
                      (struct bindings){0}, &clauses->collapse))
            clauses->collapse = 1;
        clauses->unknown |= token_is(word, "default") && !strings_has(other, "shared") &&
                            !strings_has(other, "none");
        clauses->unknown |= may_serialize(program, word, at, clauses->sizes);
        clauses->unknown |=
            names == &other &&
            !token_is_any(word, "parallel for simd collapse schedule shared default "
                                "nowait if num_threads proc_bind simdlen aligned ,");
    }
}

/* The clauses above a statement, on top of those of the parallel region around it. */
static struct clauses clauses_of(const struct program *program, const struct node *node,
                                 const struct clauses *region)
{
    struct clauses clauses = {
        .parallel = region->parallel, .unknown = region->unknown, .sizes = region->sizes};
    strings_add_all(program->arena, &clauses.privates, region->privates);
    strings_add_all(program->arena, &clauses.copied, region->copied);
    strings_add_all(program->arena, &clauses.reduced, region->reduced);
    for (size_t i = 0; i < node->above.count; i++)
        if (text_starts(node->above.items[i], any_pragma))
            read_clauses(program, node->above.items[i], &clauses);
    return clauses;
}

/* What the statement adds to or subtracts from, if that is all that it does. */
static const struct node *added_to(const struct program *program, const struct node *statement)
{
    const struct node *update = statement->kind == NODE_EXPRESSION ? statement->kids[0] : statement;
    if (!node_is(update, NODE_ASSIGN, "+= -=") && update->kind != NODE_POSTFIX &&
        !node_is(update, NODE_PREFIX, "++ --"))
        return NULL;
    for (size_t i = 0; i < update->count; i++)
        if (!effects_is_pure(program, update->kids[i]))
            return NULL;
    return update->kids[0];
}

/* Whether the access may be to one of the variables, or to what one of them points to. */
static bool may_reach(const struct program *program, const struct function *function,
                      const struct access *access, struct strings names)
{
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *root = effects_root(program, function, name);
        const struct node *variable = function_variable(program, function, name);
        if (access->base && text_equal(access->base, name))
            return true;
        if (access->root ? root && text_equal(access->root, root)
                         : variable && effects_is_pointer(program, variable))
            return true;
    }
    return false;
}

/* `atomic` does not guard a second look at the buffer, as in `h[k] += h[k] < 255`. */
static bool looks_twice(struct accesses all)
{
    const struct access *end = all.items + all.count;
    for (const struct access *write = all.items; write < end; write++)
        for (const struct access *other = all.items; write->writes && other < end; other++)
            if (other != write &&
                ((write->base && other->base && text_equal(write->base, other->base)) ||
                 (write->root && other->root && text_equal(write->root, other->root))))
                return true;
    return false;
}

/* Leaves `atomic` on sums in memory, and nothing on scalars, which must turn out to be reductions.
 * False if the loop guards or reduces anything else. */
static bool simplify_guards(const struct program *program, const struct function *function,
                            struct node *node, struct strings reduced)
{
    struct arena *arena = program->arena;
    bool guarded = omp_has(node, OMP_ATOMIC) || omp_has(node, OMP_CRITICAL);
    if (node->kind != NODE_EXPRESSION && node->kind != NODE_DECLARE && node->kind >= NODE_BLOCK &&
        !guarded) {
        for (size_t i = 0; i < node->count; i++)
            if (!simplify_guards(program, function, node->kids[i], reduced))
                return false;
        return true;
    }
    struct accesses all = effects_accesses(program, function, node);
    bool writes = false;
    for (const struct access *at = all.items; at < all.items + all.count; at++) {
        writes |= at->writes;
        guarded |= may_reach(program, function, at, reduced);
    }
    if (!guarded)
        return true;
    struct node *only = node->kind == NODE_BLOCK && node->count == 1 ? node->kids[0] : node;
    const struct node *target = only->kind == NODE_EXPRESSION ? added_to(program, only) : NULL;
    if (writes && (!target || target->kind == NODE_NAME || looks_twice(all)))
        return false;
    *node = *only;
    omp_remove(arena, node, any_pragma);
    if (writes)
        omp_add(arena, node, OMP_ATOMIC);
    return true;
}

/* The declaration that the name has at `place`; NULL if it is a global. */
static const struct node *visible(struct arena *arena, const struct node *scope,
                                  const struct node *place, const char *name)
{
    for (size_t i = 0; i < scope->count && scope->kids[i] != place; i++) {
        const struct node *kid = scope->kids[i];
        if (node_is(kid, NODE_DECLARE, name))
            return kid;
        if (nodes_has(node_all(arena, kid), place))
            return visible(arena, kid, place, name);
    }
    return NULL;
}

/* Gives the loop a variable of its own for the name, declared in `home`. */
static bool privatize(const struct program *program, const struct function *function,
                      struct node *loop, struct node *home, const char *name)
{
    struct arena *arena = program->arena;
    if (!node_uses(loop, name))
        return true;
    const struct node *outer = function_param(function, name);
    outer = outer ? outer : visible(arena, function->body, loop, name);
    if (!outer || (outer->count > 1 && function_param(function, name)))
        return false;
    struct node *own = node_copy(arena, outer);
    own->text = function_fresh_name(program, function, name);
    own->type += text_starts(own->type, "static ") ? sizeof "static" : 0;
    own->kids[0] = node_new(arena, NODE_EMPTY, "", NULL, NULL);
    own->above = (struct strings){0};
    node_rename(loop, 0, name, own->text);
    if (home->kind == NODE_BLOCK) {
        node_insert(arena, home, 0, own);
    } else {
        own->kids[0] = home->kids[1];
        *home = *own;
    }
    return true;
}

/* A thread's own array, or what its own pointer leads to, carries values from round to round. */
static bool writes_threads_own(const struct program *program, const struct function *function,
                               const struct node *loop, struct strings own)
{
    struct accesses all = effects_accesses(program, function, loop);
    for (const struct access *at = all.items; at < all.items + all.count; at++)
        if (at->writes && may_reach(program, function, at, own))
            return true;
    return false;
}

static void mark_loop(const struct program *program, const struct function *function,
                      struct node *loop, const struct clauses *clauses)
{
    struct arena *arena = program->arena;
    if (clauses->unknown || writes_threads_own(program, function, loop, clauses->copied) ||
        !simplify_guards(program, function, loop->kids[FOR_BODY], clauses->reduced))
        return;
    struct nodes levels = {0};
    for (struct node *at = loop; at;) {
        APPEND(arena, levels.items, levels.count, at);
        struct node *start = at->kids[FOR_START], *body = at->kids[FOR_BODY];
        if (node_is(start, NODE_ASSIGN, "=") && start->kids[0]->kind == NODE_NAME &&
            !privatize(program, function, at, start, start->kids[0]->text))
            return;
        bool deeper = (long long)levels.count < clauses->collapse && body->count == 1;
        at = deeper && body->kids[0]->kind == NODE_FOR ? body->kids[0] : NULL;
    }
    struct node *body = levels.items[levels.count - 1]->kids[FOR_BODY];
    for (size_t i = 0; i < clauses->privates.count; i++)
        if (!privatize(program, function, body, body, clauses->privates.items[i]))
            return;
    for (size_t i = 0; i < levels.count; i++)
        omp_add(arena, levels.items[i], OMP_THREADS);
}

static void simplify(const struct program *program, const struct function *function,
                     struct node *node, const struct clauses *region)
{
    struct arena *arena = program->arena;
    if (omp_has(node, OMP_ATOMIC) || omp_has(node, OMP_CRITICAL))
        return;
    struct clauses clauses = clauses_of(program, node, region);
    bool shares = clauses.loop && clauses.parallel && node->kind == NODE_FOR;
    omp_remove(arena, node, any_pragma);

    /* What a region has beside its loops is each thread's own, and may live on between them. */
    struct clauses inside = shares ? (struct clauses){.sizes = region->sizes} : clauses;
    strings_add_all(arena, &inside.copied, inside.privates);
    inside.privates = (struct strings){0};
    for (size_t i = 0; i < node->count; i++) {
        if (node->kids[i]->kind == NODE_DECLARE && inside.parallel)
            strings_add(arena, &inside.copied, node->kids[i]->text);
        else if (node->kids[i]->kind >= NODE_BLOCK)
            simplify(program, function, node->kids[i], &inside);
    }
    if (shares)
        mark_loop(program, function, node, &clauses);
}

/* Whether it does only that, and so can be dropped. A lone thread keeps the rounds in order. */
static bool sets_threads(const struct program *program, const struct node *statement)
{
    const struct node *call = statement->kind == NODE_EXPRESSION ? statement->kids[0] : statement;
    if (call == statement || !node_is(call, NODE_CALL, "omp_set_num_threads omp_set_dynamic") ||
        call->count != 1 || !effects_is_pure(program, call->kids[0]))
        return false;
    long long count;
    return text_equal(call->text, "omp_set_dynamic") ||
           !value_of(program, call->kids[0], (struct bindings){0}, &count) || count != 1;
}

static bool asks_about_threads(const struct program *program, const struct node *node)
{
    bool asks = node->kind == NODE_CALL && text_starts(node->text, "omp_");
    for (size_t i = 0; !asks && i < node->count; i++)
        asks = !sets_threads(program, node->kids[i]) && asks_about_threads(program, node->kids[i]);
    return asks;
}

bool omp_simplify(const struct program *program, struct function *function)
{
    if (asks_about_threads(program, function->body))
        return false;
    struct nodes blocks = node_find(program->arena, function->body, NODE_BLOCK);
    for (struct node **block = blocks.items; block < blocks.items + blocks.count; block++)
        for (size_t i = (*block)->count; i--;)
            if (sets_threads(program, (*block)->kids[i]))
                node_remove(program->arena, *block, i);
    struct clauses none = {0};
    if (function == program_function(program, program->entry))
        none.sizes = value_scalars(program, VALUES_CERTAIN);
    simplify(program, function, function->body, &none);
    return true;
}
