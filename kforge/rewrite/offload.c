/* A variable `s` that lives on the device is known to the host as the pointer `kf_cell_s`. A kernel
 * reads it into a variable of the old name, and writes that back if it changes it. */
#include "rewrite/offload.h"

#include "base/embedded.h"
#include "rewrite/accumulate.h"
#include "rewrite/dialect.h"
#include "rewrite/effects.h"
#include "rewrite/omp.h"
#include "rewrite/origin.h"
#include "rewrite/placement.h"
#include "rewrite/plain.h"
#include "rewrite/print.h"
#include "rewrite/spread.h"

#include <string.h>

static const char *const ways[][2] = {{"+", "sum"},  {"*", "product"}, {"&", "and"},
                                      {"|", "or"},   {"^", "xor"},     {"&&", "all"},
                                      {"||", "any"}, {"min", "min"},   {"max", "max"}};

struct offload {
    struct program *program;
    struct arena *arena;
    const struct function *entry;
    struct placement placement;
    struct nodes variables; /* the parameters and the host's locals so far, and the tables */
    struct node *opening;   /* the allocations that the whole call shares */
    struct strings allocated;
    struct strings kernels;
    bool failed;
};

/* Without the words that would be wrong on a copy. */
static const char *copied_type(struct arena *arena, const char *type, bool writable)
{
    struct strings words = text_split(arena, type, " "), kept = {0};
    bool pointer = strchr(type, '*');
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        size_t stars = strspn(word, "*");
        if (stars)
            strings_add(arena, &kept, arena_strndup(arena, word, stars));
        else if (!word_among(word, "static constexpr __restrict__ __restrict") &&
                 !(writable && !pointer && text_equal(word, "const")))
            strings_add(arena, &kept, word);
    }
    return strings_join(arena, kept, " ");
}

static void allocate(struct offload *o, struct node *block, const char *type, const char *name,
                     const char *bytes)
{
    const char *pool = embedded_text("rules/blocks/scratch.cuh");
    program_prelude(o->program, strchr(pool, '\n')); /* below its `#pragma once` */
    program_prelude(o->program, embedded_text("kforge/rewrite/glue/memory.cuh"));
    const char *owner = name + (text_starts(name, "kf_") ? strlen("kf_") : 0);
    owner = arena_printf(o->arena, "kf_owner_of_%s", owner);
    node_add_kids(o->arena, block,
                  program_statement(o->program,
                                    "%s %s; kf_memory %s(kf_stream);"
                                    "if (kf_allocate(&%s, %s, &%s)) return;",
                                    type, name, owner, name, bytes, owner));
}

/* Once for the call. Returns the pointer's declaration as a parameter. */
static const char *reserve(struct offload *o, const struct node *variable, const char *name,
                           const char *count)
{
    const char *type = copied_type(o->arena, variable->type, true);
    if (!strings_has(o->allocated, name)) {
        strings_add(o->arena, &o->allocated, name);
        allocate(o, o->opening, arena_printf(o->arena, "%s *", type), name,
                 arena_printf(o->arena, "%s * sizeof(%s)", count, type));
    }
    return arena_printf(o->arena, "%s *%s", type, name);
}

static bool declares(struct arena *arena, const struct node *piece, const char *name)
{
    struct nodes locals = node_find(arena, piece, NODE_DECLARE);
    for (size_t i = 0; i < locals.count; i++)
        if (text_equal(locals.items[i]->text, name))
            return true;
    return false;
}

/* CUDA has no arrays of variable size. */
static void fix_extents(struct offload *o, struct node *body)
{
    struct nodes locals = node_find(o->arena, body, NODE_DECLARE);
    for (struct node **array = locals.items; array < locals.items + locals.count; array++) {
        for (size_t i = 1; i < (*array)->count; i++) {
            struct node *extent = value_inline(o->program, o->entry, (*array)->kids[i]);
            long long size;
            if (value_of(o->program, extent, value_scalars(o->program, VALUES_CERTAIN), &size))
                (*array)->kids[i] = node_number(o->arena, size);
        }
    }
}

struct passing {
    struct strings params, arguments;
};

static void pass(struct offload *o, struct passing *passing, const char *param,
                 const char *argument)
{
    strings_add(o->arena, &passing->params, param);
    strings_add(o->arena, &passing->arguments, argument);
}

static void pass_resident(struct offload *o, struct passing *passing, struct node *body,
                          const struct node *variable)
{
    const char *name = variable->text, *pointer = arena_printf(o->arena, "kf_cell_%s", name);
    if (node_uses(body, name) && !declares(o->arena, body, name)) {
        if (effects_changes(o->program, body, name))
            node_add(o->arena, body, program_statement(o->program, "*%s = %s;", pointer, name));
        node_insert(o->arena, body, 0,
                    program_statement(o->program, "%s %s = *%s;",
                                      copied_type(o->arena, variable->type, true), name, pointer));
    }
    if (node_uses(body, pointer))
        pass(o, passing, reserve(o, variable, pointer, "1"), pointer);
}

/* Makes a kernel of the body, and returns its launch. `extra` goes after what it finds. */
static struct node *launch(struct offload *o, struct node *body, const char *kind,
                           const char *dimensions, struct passing extra)
{
    struct arena *arena = o->arena;
    struct passing passing = {0};
    for (size_t i = o->variables.count; i--;)
        if (o->variables.items[i]->count > 1 && node_uses(body, o->variables.items[i]->text))
            node_insert(arena, body, 0, node_copy(arena, o->variables.items[i]));
    fix_extents(o, body);
    for (size_t i = 0; i < o->variables.count; i++) {
        const struct node *variable = o->variables.items[i];
        if (strings_has(o->placement.residents, variable->text))
            pass_resident(o, &passing, body, variable);
        else if (variable->count == 1 && node_uses(body, variable->text))
            pass(o, &passing,
                 arena_printf(arena, "%s %s", copied_type(arena, variable->type, true),
                              variable->text),
                 variable->text);
    }
    strings_add_all(arena, &passing.params, extra.params);
    strings_add_all(arena, &passing.arguments, extra.arguments);

    omp_remove_within(arena, body, "#pragma omp");
    omp_remove_within(arena, body, "#pragma GCC");
    const char *name = arena_printf(arena, "%s_%s_%zu", o->entry->name, kind, o->kernels.count + 1);
    strings_add(arena, &o->kernels,
                arena_printf(arena, "__global__ void %s(%s)\n%s", name,
                             strings_join(arena, passing.params, ", "),
                             print_statement(arena, body, 0)));
    return program_statement(o->program, "%s<<<%s, 0, kf_stream>>>(%s);", name, dimensions,
                             strings_join(arena, passing.arguments, ", "));
}

static const char *way_of(const char *sign)
{
    size_t i = 0;
    while (!text_equal(ways[i][0], sign))
        i++;
    return ways[i][1];
}

static void launch_grid(struct offload *o, const struct nest *nest, struct node *out)
{
    struct arena *arena = o->arena;
    struct spread spread;
    if (!spread_nest(o->program, o->entry, nest, &spread)) {
        o->failed = true;
        return;
    }
    struct passing extra = {0};
    struct node *work = node_new(arena, NODE_BLOCK, "", NULL, NULL);
    for (size_t i = 0; i < nest->reductions.count; i++) {
        const char *name = nest->reductions.items[i].name;
        const struct node *variable = function_variable(o->program, o->entry, name);
        const char *shares = arena_printf(arena, "kf_shares_%s", name);
        const char *own = arena_printf(arena, "%s_%zu", shares, o->kernels.count + 1);
        node_rename(spread.body, 0, shares, own);
        program_prelude(o->program, embedded_text("kforge/rewrite/glue/fold.cuh"));
        reserve(o, variable, arena_printf(arena, "kf_cell_%s", name), "1");
        pass(o, &extra,
             reserve(o, variable, own,
                     arena_printf(arena, "(%lld + KF_FOLD_THREADS)", spread.shares)),
             own);
        node_add(
            arena, work,
            program_statement(o->program, "kf_fold<kf_fold_%s>(%s, %lld, kf_cell_%s, kf_stream);",
                              way_of(nest->reductions.items[i].sign), own, spread.shares, name));
    }
    node_insert(arena, work, 0,
                launch(o, spread.body, "loop",
                       arena_printf(arena, "dim3(%s), dim3(%s)", spread.grid, spread.block),
                       extra));
    if (!spread.condition) {
        node_add_kids(arena, out, work);
        return;
    }
    struct node *guard = program_statement(o->program, "if (%s) {}", spread.condition);
    guard->kids[1] = work;
    node_add(arena, out, guard);
}

/* A variable that the statements declare is handed on only if something else uses it. */
static void launch_thread(struct offload *o, const struct node *statements, struct node *out)
{
    struct node *body = node_copy(o->arena, statements);
    bool idle = true;
    for (size_t i = 0; i < statements->count; i++) {
        const struct node *node = statements->kids[i];
        bool valueless = node->kind == NODE_DECLARE && node->kids[0]->kind == NODE_EMPTY;
        idle = idle && valueless;
        if (node->kind == NODE_DECLARE &&
            (!valueless || effects_changes(o->program, statements, node->text)) &&
            node_uses(o->entry->body, node->text) > node_uses(statements, node->text))
            node_add(o->arena, body,
                     program_statement(o->program, "*kf_cell_%s = %s;", node->text, node->text));
    }
    if (!idle)
        node_add(o->arena, out, launch(o, body, "step", "1, 1", (struct passing){0}));
}

static void declare_memory(struct offload *o, const struct node *local, struct node *out)
{
    struct arena *arena = o->arena;
    const struct node *call = origin_allocation(local);
    struct node *pointer = node_new(arena, NODE_DECLARE, local->text,
                                    node_new(arena, NODE_EMPTY, "", NULL, NULL), NULL);
    pointer->type =
        copied_type(arena, arena_printf(arena, call ? "%s" : "%s *", local->type), true);
    APPEND(arena, o->variables.items, o->variables.count, pointer);

    bool zeroed = call ? text_equal(call->text, "calloc") : local->kids[0]->kind == NODE_LIST;
    const char *bytes = print_operand(arena, call ? call->kids[call->count - 1] : local->kids[1]);
    if (!call)
        bytes = arena_printf(arena, "%s * sizeof(%s)", bytes, local->type);
    else if (zeroed)
        bytes = arena_printf(arena, "(size_t)%s * %s", print_operand(arena, call->kids[0]), bytes);
    allocate(o, out, pointer->type, local->text, bytes);
    if (zeroed)
        node_add(arena, out,
                 program_statement(o->program, "cudaMemsetAsync(%s, 0, %s, kf_stream);",
                                   local->text, bytes));
}

static void queue_call(struct offload *o, const struct node *call, struct node *out)
{
    const char *arguments = print_list(o->arena, call, 0);
    if (text_equal(call->text, "memset"))
        node_add(o->arena, out,
                 program_statement(o->program, "cudaMemsetAsync(%s, kf_stream);", arguments));
    if (text_equal(call->text, "memcpy"))
        node_add(o->arena, out,
                 program_statement(o->program,
                                   "cudaMemcpyAsync(%s, cudaMemcpyDeviceToDevice, kf_stream);",
                                   arguments));
}

static struct node *host_block(struct offload *o, const struct node *block);

static struct node *host_around(struct offload *o, const struct node *statement)
{
    if (statement->kind == NODE_BLOCK)
        return host_block(o, statement);
    struct node *copy = node_new(o->arena, statement->kind, statement->text, NULL, NULL);
    for (size_t i = 0; i < statement->count; i++) {
        struct node *kid = statement->kids[i];
        if (kid->kind == NODE_DECLARE)
            APPEND(o->arena, o->variables.items, o->variables.count, kid);
        node_add(o->arena, copy, kid->kind == NODE_BLOCK ? host_block(o, kid) : kid);
    }
    return copy;
}

/* Serial statements in a row share a kernel. */
static struct node *host_block(struct offload *o, const struct node *block)
{
    struct node *out = node_new(o->arena, NODE_BLOCK, "", NULL, NULL);
    for (size_t i = 0, first = 0; i <= block->count && !o->failed; i++) {
        struct nest nest;
        struct node *statement = i < block->count ? block->kids[i] : NULL;
        enum place place = statement ? placement_of(&o->placement, statement, &nest) : PLACE_NONE;
        if (statement && statement->kind == NODE_DECLARE && place != PLACE_MEMORY)
            APPEND(o->arena, o->variables.items, o->variables.count, statement);
        if (place == PLACE_THREAD)
            continue;
        launch_thread(o, node_block(o->arena, block, first, i), out);
        first = i + 1;
        if (place == PLACE_HOST || place == PLACE_AROUND)
            node_add(o->arena, out, place == PLACE_HOST ? statement : host_around(o, statement));
        else if (place == PLACE_GRID)
            launch_grid(o, &nest, out);
        else if (place == PLACE_MEMORY)
            declare_memory(o, statement, out);
        else if (place == PLACE_QUEUE)
            queue_call(o, statement->kids[0], out);
    }
    return out;
}

/* The old entry stays in the text, where nothing reaches it. */
static void write_launcher(struct offload *o)
{
    struct arena *arena = o->arena;
    struct program *program = o->program;
    const char *plain = program_code(program);
    struct node *params = node_copy(arena, o->entry->params);
    for (size_t i = 0; i < params->count; i++) {
        params->kids[i]->type = copied_type(arena, params->kids[i]->type, true);
        APPEND(arena, o->variables.items, o->variables.count, params->kids[i]);
    }
    struct node *body = host_block(o, o->entry->body);
    node_add_kids(arena, o->opening, body);
    omp_remove_within(arena, o->opening, "#pragma");

    const char *name = arena_printf(arena, "%s_launch", o->entry->name);
    program_load(program,
                 arena_printf(arena, "%s\n\n%s\nstatic void %s(%s, cudaStream_t kf_stream)\n%s",
                              plain, strings_join(arena, o->kernels, "\n"), name,
                              print_list(arena, params, 0), print_statement(arena, o->opening, 0)),
                 LANGUAGE_CUDA, name, (int)params->count);
    /* The new functions are printed afresh, which breaks their long lines. */
    for (size_t i = program->function_count - o->kernels.count - 1; i < program->function_count;
         i++)
        program->functions[i]->as_found = "";
    /* In a helper that stayed one, a guard would go unheeded. */
    const char *code = program_code(program);
    o->failed |= strstr(code, OMP_ATOMIC) || strstr(code, OMP_CRITICAL);
}

void offload_loops(struct program *program)
{
    if (program->language == LANGUAGE_CUDA)
        return;
    dialect_to_cuda(program);
    if (program->entry)
        plain_prepare(program);
    if (!program->entry)
        return;
    /* A sum that a loop keeps in memory becomes a variable, and so a reduction. */
    struct function *entry = program_function(program, program->entry);
    plain_restrict(program);
    accumulate_function(program, entry);

    struct offload offload = {.program = program,
                              .arena = program->arena,
                              .entry = entry,
                              .placement = {.program = program, .entry = entry},
                              .opening = node_new(program->arena, NODE_BLOCK, "", NULL, NULL)};
    offload.failed = !placement_find(&offload.placement);
    if (!offload.failed)
        write_launcher(&offload);
    if (offload.failed)
        program->entry = NULL;
}
