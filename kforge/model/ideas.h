/* ideas.h: finds the ideas in whatever a model answered. Pure. */
#ifndef KFORGE_IDEAS_H
#define KFORGE_IDEAS_H

#include "search/reasoner.h"

/* Fills in the request's answer with at most the ideas that it wants. It reads the labelled form
 * that the prompt asks for, or else JSON, the items of a list, or the prose as one idea. Of the
 * instructions that an idea promises, it keeps those in `instructions`. An echo of the prompt's
 * form is no idea. */
void ideas_read(struct arena *arena, const char *answer, struct strings instructions,
                struct idea_request *request);

#endif
