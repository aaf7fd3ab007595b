/* protocol.h: what the judge and a runner say to each other, one packet at a time.
 *
 * A runner greets with a reply, then answers each request. Once it has loaded a candidate, its
 * replies are the candidate's word: the judge takes no result from them, and checks their times. */
#ifndef KFORGE_HARNESS_PROTOCOL_H
#define KFORGE_HARNESS_PROTOCOL_H

#include <stdint.h>

enum {
    PROTOCOL_CHANNEL = 3,
    PROTOCOL_PARAMS = 64,
    PROTOCOL_SETS = 2, /* of buffers, for two calls at once */
};

/* The function that a loaded library exports. Each argument is the bits of a value. */
typedef int entry_function(const uint64_t *arguments, void *last);
#define PROTOCOL_ENTRY "kforge_call"

enum verb {
    VERB_LOAD,     /* `path`; with `flag`, first give up what a candidate has no use for */
    VERB_LEND,     /* a descriptor comes along: `bytes` for `param` of `set`; `flag`: writable */
    VERB_PREPARE,  /* flush the cache, and set `threads` */
    VERB_CALL,     /* and time it */
    VERB_TOGETHER, /* call on both sets at once */
    VERB_CAPTURE,  /* call while a graph is recorded, and describe it */
    VERB_REPLAY,   /* that graph */
    VERB_REVIEW,   /* say how much memory the calls have kept */
    VERB_VACATE,   /* give back all that was lent */
};

struct request {
    uint64_t serial;
    uint64_t bytes;
    uint64_t last; /* the last argument on a CPU, where there is no stream */
    uint64_t arguments[PROTOCOL_SETS][PROTOCOL_PARAMS]; /* for a buffer, an offset in its block */
    int8_t blocks[PROTOCOL_SETS][PROTOCOL_PARAMS];      /* whose block that is; -1: none */
    char path[1024];
    int32_t verb, set, param, flag, threads;
};

enum trouble {
    TROUBLE_NONE,
    TROUBLE_OTHER,
    TROUBLE_ADDRESS, /* where known, `param` and `offset` say which */
    TROUBLE_STREAM,
    TROUBLE_MEMORY,
    TROUBLE_COUNT,
};

struct reply {
    uint64_t serial;
    double seconds, occupancy;
    int64_t kept_bytes;
    int64_t offset; /* from the start of the block */
    int32_t param;  /* -1: unknown */
    int32_t trouble;
    int32_t status; /* what the entry returned */
    int32_t launches, blocks, threads, shared_bytes;
    char message[256];
};

#endif
