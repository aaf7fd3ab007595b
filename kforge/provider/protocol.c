#include "provider/protocol.h"

enum { MOST_TOKENS = 1000 * 1000 * 1000 };

void protocol_read(const struct protocol *protocol, struct arena *arena, struct reply *reply,
                   const struct json *event)
{
    if (fault_is_in(event))
        reply->fault = fault_from_json(arena, 0, event);
    else
        protocol->read(arena, reply, event);
}

void protocol_count(long long *count, const struct json *usage, const char *key)
{
    long long reported = json_integer(usage, key, -1);
    if (reported >= 0 && reported <= MOST_TOKENS)
        *count = reported;
}
