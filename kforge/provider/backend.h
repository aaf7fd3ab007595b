/* backend.h: what the kinds of provider have in common. For this folder only. */
#ifndef KFORGE_BACKEND_H
#define KFORGE_BACKEND_H

#include "provider/protocol.h"

struct provider {
    enum ask_end (*ask)(struct provider *provider, const struct ask *ask, struct error *err);
    const char *name;                /* as the user wrote it */
    const char *target;              /* what follows the colon */
    struct provider_options options; /* with the defaults filled in */
    struct thinking_effort effort;
    struct service *service; /* for the kinds that use the network */
};

enum ask_end scheduler_ask(struct provider *provider, const struct ask *ask, struct error *err);
enum ask_end command_ask(struct provider *provider, const struct ask *ask, struct error *err);
enum ask_end batch_ask(struct provider *provider, const struct ask *ask, struct error *err);

bool ask_is_overdue(const struct ask *ask);

/* Answers a question as failed because the deadline has passed. */
bool ask_take_overdue(const struct ask *ask, size_t index, struct usage usage, struct error *err);

void ask_report(const struct ask *ask, size_t answered, size_t running, long long tokens);

#endif
