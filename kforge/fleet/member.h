/* member.h: one runner of a fleet: its process, its connection, and whether it is alive. */
#ifndef KFORGE_MEMBER_H
#define KFORGE_MEMBER_H

#include "base/buffer.h"
#include "base/json.h"
#include "fleet/fleet.h"

enum member_state {
    MEMBER_DOWN,     /* it will be started */
    MEMBER_STARTING, /* perhaps in a scheduler's queue */
    MEMBER_UP,
    MEMBER_RETIRED, /* for the rest of the run; `fault` says why */
};

struct member {
    const char *label;
    const char *const *argv;
    enum member_state state;
    double since;      /* the host_now time at which it went down or was started */
    double silence;    /* seconds for which we have listened to it in vain */
    int losses;        /* since it last got something done */
    bool was_up;       /* ever */
    long long id;      /* of the last request */
    bool is_busy;      /* with that request */
    const char *archs; /* that it has, each between spaces */
    size_t width;      /* how many sources keep its cores busy */
    struct error fault;

    struct child *child;
    int socket, log; /* its standard input and output; its standard error */
    struct buffer inbox, outbox;
};

struct fleet {
    struct arena *arena;
    struct fleet_options options;
    struct member *members;
    bool has_told_of_wait;
};

/* Hears the replies to each member's present request, and of each member that is lost. */
struct listener {
    void (*reply)(void *context, size_t member, const struct json *message);
    void (*loss)(void *context, size_t member);
    void *context;
};

/* Starts the members that are down, and moves messages both ways for up to `seconds`. */
void fleet_listen(struct fleet *fleet, double seconds, struct listener listener);

/* Whether the member is not up yet, and is still worth waiting for. */
bool fleet_awaits(const struct fleet *fleet, const struct member *member);

bool member_has(const struct member *member, struct arch arch);

/* Sends a request, and frees it. Replies to earlier ones are dropped from now on. */
void member_ask(struct member *member, struct json *request);

#endif
