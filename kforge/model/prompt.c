#include "model/prompt.h"

#include "base/embedded.h"
#include "kernel/knobs.h"
#include "kernel/unit.h"
#include "model/facts.h"
#include "rules/measures.h"
#include "rules/rules.h"
#include "target/toolchain.h"

#include <assert.h>
#include <string.h>

enum { LONG_PROGRAM = 3000 }; /* bytes, from which edits are invited */

struct slot {
    const char *name, *text;
};

/* "" if there is no such file. */
static const char *prompt_file(struct arena *arena, const char *name)
{
    const char *path = arena_printf(arena, "rules/prompts/%s.md", name);
    for (size_t i = 0; i < embedded_count; i++)
        if (text_equal(embedded_files[i].path, path))
            return embedded_files[i].text;
    return "";
}

static const char *slot_text(const struct slot *slots, const char *name)
{
    while (slots->name && !text_equal(slots->name, name))
        slots++;
    assert(slots->name);
    return slots->text;
}

/* Puts each slot's text for its {{name}}, in one pass, so that the text is never read as a name. A
 * paragraph that comes out empty is left out. */
static const char *fill(struct arena *arena, const char *file, const struct slot *slots)
{
    struct buffer out = {0};
    const char *text = prompt_file(arena, file);
    for (const char *open; (open = strstr(text, "{{"));) {
        size_t length = strcspn(open + 2, "}");
        const char *value =
            text_trim(arena, slot_text(slots, arena_strndup(arena, open + 2, length)));
        buffer_add(&out, text, (size_t)(open - text));
        buffer_puts(&out, value);
        text = open + length + 4;
        if (!*value && text_ends(buffer_text(&out), "\n\n"))
            text += strspn(text, "\n");
    }
    buffer_puts(&out, text);
    return text_printable(arena, text_trim(arena, buffer_finish(&out, arena)));
}

#define FILL(arena, file, ...) fill(arena, file, (const struct slot[]){__VA_ARGS__, {NULL, NULL}})

/* Under a fence that nothing in the code can close. */
static const char *fenced(struct arena *arena, const char *language, const char *code)
{
    const char *fence = "```";
    while (strstr(code, fence))
        fence = arena_printf(arena, "%s%s", fence, fence);
    return arena_printf(arena, "%s%s\n%s\n%s", fence, language, text_trim(arena, code), fence);
}

static const char *program_language(const struct history *history)
{
    return history->arch.gpu ? "cuda" : "c";
}

static const char *bullets(struct arena *arena, struct strings items)
{
    return items.count ? arena_printf(arena, "- %s", strings_join(arena, items, "\n- ")) : "";
}

static const char *task_text(const struct prompter *prompter)
{
    static const char *const languages[] = {
        [LANGUAGE_C] = "c", [LANGUAGE_CXX] = "cpp", [LANGUAGE_CUDA] = "cuda"};
    struct arena *arena = prompter->arena;
    const struct history *history = prompter->history;
    const struct kernel *kernel = history->kernel;
    const char *declaration = unit_declaration(arena, kernel, prompter->entry, history->arch.gpu);
    const char *hints =
        kernel->hints.count ? FILL(arena, "hints", {"hints", bullets(arena, kernel->hints)}) : "";
    return FILL(arena, "task", {"name", kernel->name}, {"function", kernel->function},
                {"kind", kernel->module ? "PyTorch module" : "function"},
                {"reference", fenced(arena, kernel->module ? "python" : languages[kernel->language],
                                     kernel->slice)},
                {"contract", fenced(arena, "", kernel_contract(arena, kernel))},
                {"declaration", fenced(arena, program_language(history), declaration)},
                {"parameters", facts_parameters(arena, history)}, {"hints", hints},
                {"device", facts_device(arena, history)},
                {"measurements", facts_verdict(arena, history, &history->baseline.reference)},
                {"tried", facts_tried(arena, history)});
}

bool prompter_open(struct arena *arena, struct shelf shelf, const struct history *history,
                   struct prompter *prompter, struct error *err)
{
    struct arch arch = history->arch;
    struct strings advice;
    if (!rules_hints(arena, shelf, arch, &advice, err))
        return false;
    *prompter = (struct prompter){
        .arena = arena,
        .history = history,
        .entry = unit_public_name(arena, history->kernel, arch.gpu),
        .instructions = measures_instructions(arena, arch.gpu),
    };
    const char *target = FILL(
        arena, arch.gpu ? "gpu" : "cpu",
        {"scratch", fenced(arena, "cuda", strchr(embedded_text("rules/blocks/scratch.cuh"), '\n'))},
        {"flags", strings_join(arena, toolchain_winner_flags(arena, arch), " ")});
    prompter->system =
        FILL(arena, "system", {"target", target}, {"architecture", prompt_file(arena, arch.name)},
             {"advice", bullets(arena, advice)},
             {"instructions", strings_join(arena, prompter->instructions, " ")});
    prompter->task = task_text(prompter);
    return true;
}

/* With the attempt's values first, so that a child starts from them. */
static const char *source_of(struct arena *arena, const struct attempt *attempt)
{
    return knobs_prefer(arena, attempt->draft->source, attempt->setting);
}

static const char *program_text(const struct prompter *prompter, const char *file,
                                const struct attempt *attempt)
{
    struct arena *arena = prompter->arena;
    const struct history *history = prompter->history;
    return FILL(arena, file, {"idea", attempt->idea->text},
                {"source", fenced(arena, program_language(history), source_of(arena, attempt))},
                {"verdict", facts_verdict(arena, history, &attempt->verdict)},
                {"settings", facts_settings(arena, history, attempt)});
}

static const char *parent_text(const struct prompter *prompter, const struct attempt *parent)
{
    return parent ? program_text(prompter, "parent", parent)
                  : text_trim(prompter->arena, prompt_file(prompter->arena, "no_parent"));
}

static struct question question_of(const struct prompter *prompter, const char *context,
                                   const char *asking)
{
    struct arena *arena = prompter->arena;
    const char *shared =
        arena_printf(arena, "%s\n\n%s%s", prompter->task, context, *context ? "\n\n" : "");
    return (struct question){.system = prompter->system,
                             .user = arena_printf(arena, "%s%s\n", shared, asking),
                             .shared = strlen(shared)};
}

struct question prompt_ideas(const struct prompter *prompter, const struct idea_request *request)
{
    struct arena *arena = prompter->arena;
    const struct attempt *partner = request->partner;
    const char *count = request->wanted == 1
                            ? "your one best idea"
                            : arena_printf(arena, "%zu different ideas", request->wanted);
    return question_of(prompter, parent_text(prompter, request->parent),
                       FILL(arena, "ideas", {"count", count},
                            {"partner", partner ? program_text(prompter, "partner", partner) : ""},
                            {"combine", partner ? prompt_file(arena, "combine") : ""}));
}

/* The latest failure in a chain of repairs that had a program, or NULL. */
static const struct attempt *failed_program(const struct draft_request *request)
{
    const struct attempt *failed = request->failed;
    while (failed && failed->draft->fault)
        failed = failed->draft->mends;
    return failed;
}

const char *prompt_base(const struct prompter *prompter, const struct draft_request *request)
{
    const struct attempt *failed = failed_program(request);
    const struct attempt *base = failed ? failed : request->idea->parent;
    return base ? source_of(prompter->arena, base) : NULL;
}

/* What sets one variant of an idea apart: the file has a line for each. */
static const char *angle_text(struct arena *arena, const struct draft_request *request,
                              size_t variant)
{
    if (request->wanted == 1)
        return "";
    struct strings angles = text_split(arena, prompt_file(arena, "angles"), "\n");
    return FILL(arena, "variant", {"number", arena_printf(arena, "%zu", variant + 1)},
                {"count", arena_printf(arena, "%zu", request->wanted)},
                {"angle", angles.items[variant % angles.count]});
}

struct question prompt_draft(const struct prompter *prompter, const struct draft_request *request,
                             size_t variant)
{
    struct arena *arena = prompter->arena;
    const struct idea *idea = request->idea;
    const struct attempt *failed = failed_program(request);
    const char *base = prompt_base(prompter, request);
    const char *fault = request->failed ? request->failed->draft->fault : NULL;
    const char *form =
        FILL(arena, "answer", {"entry", prompter->entry},
             {"edits", base && strlen(base) >= LONG_PROGRAM ? prompt_file(arena, "edits") : ""},
             {"fault", fault ? FILL(arena, "fault", {"fault", fault}) : ""});
    if (failed)
        return question_of(
            prompter, "",
            arena_printf(arena, "%s\n\n%s", program_text(prompter, "repair", failed), form));

    const char *partner = idea->partner ? program_text(prompter, "partner", idea->partner) : "";
    return question_of(prompter, parent_text(prompter, idea->parent),
                       FILL(arena, "implement", {"partner", partner}, {"idea", idea->text},
                            {"why", idea->why}, {"variant", angle_text(arena, request, variant)},
                            {"answer", form}));
}
