#include "rewrite/stream.h"

#include <string.h>

static const char own_stream[] = "kf_stream";

/* The calls that have a form with a stream, which comes after this many arguments. */
static const struct {
    const char *name;
    size_t arguments;
} queued[] = {{"cudaMemset", 3},   {"cudaMemcpy", 4}, {"cudaMemset2D", 5},
              {"cudaMemcpy2D", 7}, {"cudaMalloc", 2}, {"cudaFree", 1}};

static bool is_on_host(const struct function *function)
{
    return !word_within(function->head, "__global__ __device__");
}

static const char *stream_of(const struct function *function)
{
    for (size_t i = 0; i < function->params->count; i++)
        if (word_within(function->params->kids[i]->type, "cudaStream_t"))
            return function->params->kids[i]->text;
    return NULL;
}

static bool is_message(const struct node *statement)
{
    if (statement->kind != NODE_EXPRESSION)
        return false;
    const struct node *first = statement->kids[0];
    while (node_is(first, NODE_BINARY, "<<"))
        first = first->kids[0];
    return (first->kind == NODE_CALL && word_within(first->text, "printf fprintf puts fputs")) ||
           (first->kind == NODE_NAME && word_within(first->text, "cerr cout"));
}

static bool is_wait(const struct node *node)
{
    return node_is(node, NODE_CALL,
                   "cudaDeviceSynchronize cudaStreamSynchronize cudaThreadSynchronize");
}

static void drop_waits_and_messages(struct arena *arena, struct node *node)
{
    for (size_t i = node->count; i--;) {
        struct node *kid = node->kids[i];
        if (is_message(kid) || (kid->kind == NODE_EXPRESSION && is_wait(kid->kids[0])))
            node_remove(arena, node, i);
        else if (is_wait(kid))
            *kid = *node_name(arena, "cudaSuccess");
        else
            drop_waits_and_messages(arena, kid);
    }
}

/* Where the stream goes among the node's kids; 0 if it takes none. */
static size_t stream_slot(struct arena *arena, struct node *node)
{
    for (size_t i = 0; node->kind == NODE_CALL && i < COUNT_OF(queued); i++) {
        const char *name = arena_printf(arena, "%sAsync", queued[i].name);
        if (text_equal(node->text, name) || text_equal(node->text, queued[i].name)) {
            node->text = name;
            return queued[i].arguments;
        }
    }
    return node->kind == NODE_LAUNCH ? LAUNCH_STREAM : 0;
}

static bool is_unqueueable(const struct program *program, const struct node *node)
{
    if (node_is(node, NODE_NAME, "cudaMemcpyHostToDevice cudaMemcpyDeviceToHost"))
        return true;
    if (node->kind != NODE_CALL)
        return false;
    const struct function *callee = program_function(program, node->text);
    if (callee)
        return !callee->body && (strstr(callee->source, "<<<") || strstr(callee->source, "cudaM"));
    return text_starts(node->text, "cudaStream") || text_starts(node->text, "cudaEvent") ||
           text_starts(node->text, "cudaMemcpyTo") || text_starts(node->text, "cublas") ||
           text_starts(node->text, "cudnn") || text_starts(node->text, "thrust::");
}

/* `seen` has the functions that are done, each with itself if it has been given a stream. */
static void thread_stream(struct program *program, struct function *function, struct names *seen)
{
    struct arena *arena = program->arena;
    if (!function->body || !is_on_host(function) || !names_add(arena, seen, function->name))
        return;
    drop_waits_and_messages(arena, function->body);
    const char *stream = stream_of(function);
    bool needed = function == program_function(program, program->entry);
    struct nodes all = node_all(arena, function->body);
    for (size_t i = 0; i < all.count && program->entry; i++) {
        struct node *node = all.items[i];
        struct function *callee =
            node->kind == NODE_CALL ? program_function(program, node->text) : NULL;
        if (callee)
            thread_stream(program, callee, seen);
        bool passes = callee && names_get(seen, callee->name);
        size_t slot = passes ? node->count : stream_slot(arena, node);
        if (is_unqueueable(program, node) || slot > node->count)
            program->entry = NULL;
        if (!program->entry || (!slot && !passes))
            continue;
        needed = true;
        if (slot < node->count)
            node_remove(arena, node, slot);
        node_insert(arena, node, slot, node_name(arena, stream ? stream : own_stream));
    }
    if (stream || !needed)
        return;
    node_add(arena, function->params, program_statement(program, "cudaStream_t %s;", own_stream));
    names_put(arena, seen, function->name, function);
}

void stream_keep(struct program *program)
{
    struct function *entry = program_function(program, program->entry);
    struct names seen = {0};
    if (program->language != LANGUAGE_CUDA || !entry || !entry->body) {
        program->entry = NULL;
        return;
    }
    if (program->stream_position < 0)
        program->stream_position = (int)entry->params->count;
    thread_stream(program, entry, &seen);
}
