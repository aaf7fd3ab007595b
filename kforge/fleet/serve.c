/* A runner: judges what it is sent, as wire.h describes. It reads no settings. */
#include "fleet/fleet.h"

#include "base/file.h"
#include "base/host.h"
#include "fleet/parcel.h"
#include "fleet/wire.h"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

enum {
    BEAT_MILLISECONDS = 1000,
    LEAVING_SECONDS = 2,
    /* A lost connection is not always noticed, and a GPU should not be held for nobody. */
    IDLE_MILLISECONDS = 10 * 60 * 1000,
    LEAST_WIDTH = 8,
    LARGEST_SOURCE = 256 << 20,
};

struct server {
    const char *cache_dir;
    struct buffer inbox;
    double id; /* of the request being served */
    struct arena *judge_arena;
    struct judge *judge; /* NULL: none is open */
};

/* The process has one standard output, and two threads that write to it. */
static pthread_mutex_t output = PTHREAD_MUTEX_INITIALIZER;

/* With nobody listening there is nothing left to do, and the reaper cleans up. */
static void send_line(const struct buffer *line)
{
    pthread_mutex_lock(&output);
    if (!file_write_all(STDOUT_FILENO, line->data, line->length))
        _exit(STATUS_FAILED);
    pthread_mutex_unlock(&output);
}

static void send_message(struct json *message)
{
    struct buffer line = {0};
    wire_write(&line, message);
    send_line(&line);
    buffer_free(&line);
}

/* Also ends a runner that is hung up on in the middle of a trial. */
static void *beat(void *unused)
{
    struct pollfd input = {STDIN_FILENO, POLLRDHUP, 0};
    while (poll(&input, 1, BEAT_MILLISECONDS) <= 0)
        send_message(wire_message("beat"));
    sleep(LEAVING_SECONDS);
    _exit(STATUS_DONE);
    return unused;
}

static void send_note(void *context, enum note_level level, const char *text)
{
    (void)context;
    struct json *message = wire_message("note");
    json_put_number(message, "level", level);
    json_put_string(message, "text", text);
    send_message(message);
}

static struct json *new_reply(const struct server *server, const char *type)
{
    struct json *reply = wire_message(type);
    json_put_number(reply, "id", server->id);
    return reply;
}

static bool send_hello(struct arena *arena, struct error *err)
{
    struct strings names =
        text_split(arena, "native x86-64 x86-64-v2 x86-64-v3 x86-64-v4 aarch64", " ");
    struct strings present = {0};
    struct arch *archs;
    size_t count;
    if (!arch_resolve(arena, names, &archs, &count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (arch_is_present(archs[i]))
            strings_add(arena, &present, archs[i].name);

    struct json *hello = wire_message("hello");
    json_put_number(hello, "protocol", WIRE_PROTOCOL);
    json_put_number(hello, "judge", JUDGE_VERSION);
    json_put_string(hello, "archs", strings_join(arena, present, " "));
    json_put_number(hello, "width",
                    2 * host_cores() > LEAST_WIDTH ? 2 * host_cores() : LEAST_WIDTH);
    send_message(hello);
    return true;
}

static void close_judge(struct server *server)
{
    if (server->judge)
        server->judge->ops->close(server->judge);
    if (server->judge_arena)
        arena_free(server->judge_arena);
    server->judge = NULL;
    server->judge_arena = NULL;
}

/* The judge checks the slice against the reference's whole file. Whatever else has that path on
 * this machine must not be compiled, and an empty file makes the judge pass over the check. */
static const struct kernel *localise(struct arena *arena, const struct kernel *kernel)
{
    struct buffer bytes = {0};
    struct error ignored;
    bool is_here = file_read(kernel->path, LARGEST_SOURCE, &bytes, &ignored) &&
                   hash_equal(hash_bytes(bytes.data, bytes.length), kernel->file_hash);
    buffer_free(&bytes);
    if (is_here)
        return kernel;
    note((struct notes){send_note, NULL}, NOTE_DETAIL,
         "%s is not here, so the copy of %s is not checked against it", kernel->where.file,
         kernel->name);
    struct kernel *copy = arena_alloc(arena, 1, sizeof *copy);
    *copy = *kernel;
    copy->path = "/dev/null";
    return copy;
}

static bool serve_open(struct server *server, struct arena *arena, const struct json *request,
                       struct json *reply, struct error *err)
{
    close_judge(server);
    server->judge_arena = arena_new();
    struct judge_options options;
    if (!parcel_unpack(server->judge_arena, json_get(request, "options"), &options, err))
        return false;
    bool is_local = json_bool(request, "local", false);
    options.kernel = localise(server->judge_arena, options.kernel);
    options.cache_dir = options.cache_dir ? options.cache_dir : server->cache_dir;
    options.jobs = is_local ? options.jobs : host_cores();
    options.notes = (struct notes){send_note, NULL};
    server->judge = is_local ? judge_open(&options) : fleet_judge_here(&options);

    struct baseline baseline;
    if (!server->judge->ops->baseline(server->judge, arena, &baseline, err))
        return false;
    json_put(reply, "device", device_to_json(&baseline.device));
    json_put(reply, "reference", verdict_to_json(&baseline.reference));
    return true;
}

static bool input_arrives(int milliseconds)
{
    return poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, milliseconds) != 0;
}

static bool send_verdict(void *context, size_t index, const struct verdict *verdict)
{
    const struct server *server = context;
    struct json *reply = new_reply(server, "verdict");
    json_put_number(reply, "index", (double)index);
    json_put(reply, "verdict", verdict_to_json(verdict));
    send_message(reply);
    return !server->inbox.length && !input_arrives(0);
}

static bool serve_certify(struct judge *judge, struct arena *arena, struct strings sources,
                          struct json *reply, struct error *err)
{
    struct verdict reference, *verdicts = arena_alloc(arena, sources.count, sizeof *verdicts);
    if (!judge->ops->certify(judge, arena, sources, verdicts, &reference, err))
        return false;
    json_put(reply, "reference", verdict_to_json(&reference));
    struct json *list = json_put(reply, "verdicts", json_new_array());
    for (size_t i = 0; i < sources.count; i++)
        json_put(list, NULL, verdict_to_json(&verdicts[i]));
    return true;
}

static bool carry_out(struct server *server, struct arena *arena, const struct json *request,
                      struct json *reply, struct error *err)
{
    struct judge *judge = server->judge;
    struct strings sources = wire_to_strings(arena, json_get(request, "sources"));
    if (wire_is(request, "open"))
        return serve_open(server, arena, request, reply, err);
    if (judge && wire_is(request, "screen"))
        return judge->ops->screen(judge, arena, sources,
                                  (struct verdict_sink){send_verdict, server}, err);
    if (judge && wire_is(request, "certify"))
        return serve_certify(judge, arena, sources, reply, err);
    close_judge(server);
    return wire_is(request, "close") || error_set(err, "it got a request that it cannot serve");
}

static void serve(struct server *server, const struct json *request)
{
    struct arena *arena = arena_new();
    server->id = json_number(request, "id", 0);
    struct json *reply = new_reply(server, "done");
    struct error err;
    if (!carry_out(server, arena, request, reply, &err)) {
        json_free(reply);
        reply = new_reply(server, "failed");
        json_put(reply, "error", wire_from_error(&err));
    }
    send_message(reply);
    arena_free(arena);
}

static bool start_beating(struct error *err)
{
    pthread_t thread;
    return (pthread_create(&thread, NULL, beat, NULL) == 0 && pthread_detach(thread) == 0) ||
           error_set(err, "cannot start a thread");
}

bool fleet_serve(const char *cache_dir, struct error *err)
{
    struct arena *arena = arena_new();
    bool ok = send_hello(arena, err) && start_beating(err);
    arena_free(arena);

    struct server server = {.cache_dir = cache_dir};
    while (ok && input_arrives(IDLE_MILLISECONDS) && wire_read(&server.inbox, STDIN_FILENO))
        for (struct json *request; (request = wire_next(&server.inbox)); json_free(request))
            serve(&server, request);
    close_judge(&server);
    buffer_free(&server.inbox);
    return ok;
}
