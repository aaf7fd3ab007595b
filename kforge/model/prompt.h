/* prompt.h: the words of each question, from the files in rules/prompts. Pure.
 *
 * Providers cache a prompt's beginning, so what changes least comes first: the instructions, the
 * kernel, the history, the parent, and only then the question. */
#ifndef KFORGE_PROMPT_H
#define KFORGE_PROMPT_H

#include "provider/provider.h"
#include "rules/shelf.h"
#include "search/reasoner.h"

struct prompter {
    struct arena *arena;
    const struct history *history;
    const char *entry;           /* the function that a program must define */
    struct strings instructions; /* those that an idea may promise */
    const char *system, *task;
};

bool prompter_open(struct arena *arena, struct shelf shelf, const struct history *history,
                   struct prompter *prompter, struct error *err);

/* These leave the question's id and token limit to the caller. */
struct question prompt_ideas(const struct prompter *prompter, const struct idea_request *request);
struct question prompt_draft(const struct prompter *prompter, const struct draft_request *request,
                             size_t variant);

/* The program that an answer to prompt_draft may edit, as the prompt shows it, or NULL. */
const char *prompt_base(const struct prompter *prompter, const struct draft_request *request);

#endif
