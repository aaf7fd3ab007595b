/* record.h: the only ways to change a search. Each writes one record, and then the journal's state
 * shows it. They copy what they are given. */
#ifndef KFORGE_RECORD_H
#define KFORGE_RECORD_H

#include "search/journal.h"
#include "search/result.h"

bool record_search(struct journal *journal, const struct kernel *kernel, const char *arch,
                   const char *shape, struct error *err);
bool record_seed(struct journal *journal, const struct winner *incumbent, struct error *err);

/* `again` were timed on another device, and get new attempts. */
bool record_baseline(struct journal *journal, const struct baseline *baseline,
                     struct attempts again, struct error *err);

/* Opens a round with the ideas that answer the requests. */
bool record_round(struct journal *journal, const char *reasoner,
                  const struct idea_request *requests, size_t count, struct error *err);
bool record_drafts(struct journal *journal, const struct draft_request *requests, size_t count,
                   struct error *err);

/* Plans a trial. */
bool record_attempt(struct journal *journal, const struct draft *draft, struct bindings setting,
                    bool swept, struct error *err);
/* An attempt at a draft that cannot even go to the compiler. */
bool record_unusable(struct journal *journal, const struct draft *draft, const char *check,
                     const char *evidence, struct error *err);

bool record_compiled(struct journal *journal, const struct attempt *attempt, struct error *err);
bool record_verdict(struct journal *journal, const struct attempt *attempt,
                    const struct verdict *verdict, struct error *err);
bool record_audit(struct journal *journal, const struct heat *heat, struct error *err);
bool record_close(struct journal *journal, bool gained, struct error *err);
bool record_end(struct journal *journal, const char *reasoner, const char *why, struct error *err);
bool record_finals(struct journal *journal, const struct heat *heat, struct error *err);

#endif
