#include "scan/slice.h"

#include "source/directive.h"
#include "source/locals.h"

#include <string.h>

struct link {
    size_t item;
    struct link *next;
};

static struct link *new_link(struct arena *arena, size_t item, struct link *next)
{
    struct link *link = arena_alloc(arena, 1, sizeof *link);
    *link = (struct link){item, next};
    return link;
}

static void need(struct arena *arena, struct slicer *slicer, size_t item, size_t other)
{
    slicer->needs[item] = new_link(arena, other, slicer->needs[item]);
}

/* An item needs the conditional and the namespace around it, and those stay or go as a whole. */
static void link_surroundings(struct arena *arena, struct slicer *slicer)
{
    const struct outline *outline = &slicer->outline;
    struct link *open = NULL; /* the items that opened the present conditionals */
    for (size_t i = 0; i < outline->count; i++) {
        const struct item *item = outline->items[i];
        if (open)
            need(arena, slicer, i, open->item);
        if (item->scope)
            need(arena, slicer, i, outline_find(outline, item->scope->first));
        if (item->scope && item->kind == ITEM_CLOSE)
            need(arena, slicer, outline_find(outline, item->scope->first), i);

        for (size_t at = item->first; at < item->end; at++) {
            enum branching branching = directive_branching(&outline->code.tokens[at]);
            if (branching == BRANCH_OPEN) {
                open = new_link(arena, i, open);
            } else if (branching != BRANCH_NONE && open) {
                need(arena, slicer, open->item, i);
                need(arena, slicer, i, open->item);
                open = branching == BRANCH_CLOSE ? open->next : open;
            }
        }
    }
}

static bool starts_with_any(const char *text, const char *starts)
{
    for (size_t length; (length = strcspn(starts, " ")); starts += length + (starts[length] == ' '))
        if (strncmp(text, starts, length) == 0)
            return true;
    return false;
}

/* The headers of the language, the system and CUDA heed only the macros that is_switch knows.
 * Other libraries' may heed any. */
static bool is_standard_header(const struct token *header)
{
    const char *name = header->text + (header->text[0] != '\0');
    return !strpbrk(name, "./") || strstr(name, "intrin.h") ||
           starts_with_any(
               name, "std assert. complex. ctype. errno. fenv. float. inttypes. limits. locale. "
                     "malloc. math memory. signal. string tgmath. time. omp. mpi. arm_ "
                     "sys/ arpa/ net dirent. dlfcn. fcntl. getopt. glob. pthread. sched. unistd. "
                     "windows. cuda cub cudnn cufft curand cusolver cusparse cooperative_groups "
                     "device_ mma. nccl. nvml. nvtx thrust/ vector_");
}

static bool is_switch(const char *macro)
{
    return starts_with_any(macro, "_ NDEBUG CUDA CUB CCCL_ THRUST_ LIBCUDACXX_ NV");
}

struct later_headers {
    bool any, unknown;
};

static bool acts_unnamed(const struct code *code, const struct declared *declared,
                         struct later_headers later)
{
    if (declared->kind == DECLARED_MACRO)
        return later.unknown || (later.any && is_switch(code->tokens[declared->name].text));
    /* The language or its library calls these by itself. */
    return declared->kind == DECLARED_FUNCTION &&
           code_is(code, declared->name,
                   "begin end get swap memcpy memmove memset malloc calloc realloc free");
}

static bool is_in_library(const struct code *code, const struct item *item)
{
    for (const struct item *scope = item->scope; scope; scope = scope->scope)
        if (scope->name_count && outline_is_library_namespace(&code->tokens[scope->names->name]))
            return true;
    return false;
}

static void pin_items(struct slicer *slicer)
{
    const struct code *code = &slicer->outline.code;
    struct later_headers later = {0};
    for (size_t i = slicer->outline.count; i-- > 0;) {
        const struct item *item = slicer->outline.items[i];
        slicer->pinned[i] = !item->understood || is_in_library(code, item);
        for (size_t n = 0; n < item->name_count; n++)
            slicer->pinned[i] |= acts_unnamed(code, &item->names[n], later);
        for (size_t at = item->first; at < item->end; at++) {
            if (directive_is(&code->tokens[at], "include include_next")) {
                later.any = true;
                later.unknown |= !is_standard_header(&code->tokens[at + 2]);
            }
        }
    }
}

void slicer_open(struct arena *arena, const struct inlined *inlined, struct slicer *slicer)
{
    *slicer = (struct slicer){.inlined = inlined, .outline = outline_read(arena, inlined->tokens)};
    const struct outline *outline = &slicer->outline;
    slicer->local = locals_find(arena, outline);
    slicer->needs = arena_alloc(arena, outline->count, sizeof(struct link *));
    slicer->pinned = arena_alloc(arena, outline->count, sizeof *slicer->pinned);
    link_surroundings(arena, slicer);
    pin_items(slicer);
    for (size_t i = 0; i < outline->count; i++) {
        for (size_t n = 0; n < outline->items[i]->name_count; n++) {
            const char *name = outline->code.tokens[outline->items[i]->names[n].name].text;
            names_put(arena, &slicer->definers, name,
                      new_link(arena, i, names_get(&slicer->definers, name)));
        }
    }
}

struct cutter {
    struct arena *arena;
    struct slice slice;
    struct link *pending; /* kept, but not read yet */
    struct names words;   /* local ones and numbers too */
    bool pastes;
};

static void keep(struct cutter *cutter, size_t item)
{
    if (!cutter->slice.kept[item])
        cutter->pending = new_link(cutter->arena, item, cutter->pending);
    cutter->slice.kept[item] = true;
}

static void keep_all(struct cutter *cutter, const struct link *link)
{
    for (; link; link = link->next)
        keep(cutter, link->item);
}

static void reach(struct cutter *cutter, const char *name)
{
    if (names_add(cutter->arena, &cutter->slice.reached, name))
        keep_all(cutter, names_get(&cutter->slice.slicer->definers, name));
}

static void read_token(struct cutter *cutter, const struct token *token, bool local)
{
    cutter->pastes |= token_is_any(token, "## __CONCAT");
    if (token->kind == TOKEN_NAME || token->kind == TOKEN_NUMBER)
        names_add(cutter->arena, &cutter->words, token->text);
    /* Macros know nothing of scopes. */
    if (token->kind == TOKEN_NAME &&
        (!local || names_has(&cutter->slice.slicer->outline.code.macros, token->text)))
        reach(cutter, token->text);
}

static void read_text(struct cutter *cutter, const char *text)
{
    struct outline outline = outline_read(cutter->arena, lexer_split_code(cutter->arena, text));
    const bool *local = locals_find(cutter->arena, &outline);
    for (size_t at = 0; at < outline.code.count; at++)
        read_token(cutter, &outline.code.tokens[at], local[at]);
}

static void read_pending(struct cutter *cutter)
{
    const struct slicer *slicer = cutter->slice.slicer;
    while (cutter->pending) {
        size_t index = cutter->pending->item;
        cutter->pending = cutter->pending->next;
        keep_all(cutter, slicer->needs[index]);
        const struct item *item = slicer->outline.items[index];
        for (size_t at = item->first; at < item->end; at++)
            read_token(cutter, &slicer->outline.code.tokens[at], slicer->local[at]);
    }
}

/* Whether ## could put the name together from two or more of the words. */
static bool can_be_pasted(const struct names *words, const char *name)
{
    enum { LONGEST_NAME = 255 };
    size_t length = strlen(name);
    if (length > LONGEST_NAME)
        return true;
    bool made[LONGEST_NAME + 1] = {true}; /* the first so many characters can be */
    for (size_t start = 0; start < length; start++) {
        char piece[LONGEST_NAME + 1] = "";
        for (size_t end = start + 1; made[start] && end <= length - (start == 0); end++) {
            piece[end - start - 1] = name[end - 1];
            made[end] |= names_has(words, piece);
        }
    }
    return made[length];
}

static void reach_pasted(struct cutter *cutter)
{
    const struct outline *outline = &cutter->slice.slicer->outline;
    for (size_t i = 0; i < outline->count; i++) {
        for (size_t n = 0; n < outline->items[i]->name_count && !cutter->slice.kept[i]; n++) {
            const char *name = outline->code.tokens[outline->items[i]->names[n].name].text;
            if (can_be_pasted(&cutter->words, name))
                reach(cutter, name);
        }
    }
}

struct slice slice_cut(struct arena *arena, const struct slicer *slicer, size_t function,
                       struct strings texts)
{
    const struct outline *outline = &slicer->outline;
    struct cutter cutter = {
        .arena = arena,
        .slice = {.slicer = slicer, .kept = arena_alloc(arena, outline->count, sizeof(bool))}};
    keep(&cutter, outline_find(outline, function));
    for (size_t i = 0; i < outline->count; i++)
        if (slicer->pinned[i])
            keep(&cutter, i);
    for (size_t i = 0; i < texts.count; i++)
        read_text(&cutter, texts.items[i]);

    while (cutter.pending) {
        read_pending(&cutter);
        if (cutter.pastes)
            reach_pasted(&cutter);
    }
    return cutter.slice;
}
