/* Asks a provider the questions in a JSON file, so that the transport can be tested without a
 * search. Prints a JSON line for each note, change of progress and answer, and one for the end. */
#include "base/file.h"
#include "base/host.h"
#include "base/json.h"
#include "provider/keys.h"
#include "provider/provider.h"

#include <string.h>

struct driver {
    struct arena *arena;
    const struct question *questions;
    long long answers_wanted;
    struct ask_progress progress;
};

static struct json *new_line(const char *kind)
{
    struct json *line = json_new_object();
    json_put_string(line, "kind", kind);
    return line;
}

static void print_line(struct driver *driver, struct json *line)
{
    puts(json_print(driver->arena, line, false));
    fflush(stdout);
    json_free(line);
}

static void show_note(void *context, enum note_level level, const char *text)
{
    (void)level;
    struct json *line = new_line("note");
    json_put_string(line, "text", text);
    print_line(context, line);
}

static void report(void *context, struct ask_progress progress)
{
    struct driver *driver = context;
    if (memcmp(&progress, &driver->progress, sizeof progress) == 0)
        return;
    driver->progress = progress;
    struct json *line = new_line("progress");
    json_put_number(line, "answered", (double)progress.answered);
    json_put_number(line, "running", (double)progress.running);
    json_put_number(line, "tokens", (double)progress.tokens);
    print_line(driver, line);
}

static bool take(void *context, size_t index, const struct answer *answer, struct error *err)
{
    static const char *const stops[] = {"done", "truncated", "refused", "failed"};
    struct driver *driver = context;
    if (driver->answers_wanted-- == 0)
        return error_set(err, "no more answers are wanted");

    struct json *line = new_line("answer");
    json_put_string(line, "id", driver->questions[index].id);
    json_put_string(line, "stop", stops[answer->stop]);
    json_put_string(line, "text", answer->text);
    json_put_string(line, "reason", answer->reason);
    json_put_number(line, "input", (double)answer->usage.input);
    json_put_number(line, "cached", (double)answer->usage.cached);
    json_put_number(line, "output", (double)answer->usage.output);
    json_put_bool(line, "estimated", answer->usage.estimated);
    if (answer->usage.priced)
        json_put_number(line, "cost", answer->usage.cost);
    print_line(driver, line);
    return true;
}

static struct ask read_ask(struct driver *driver, const struct json *job)
{
    struct question *questions = NULL;
    size_t count = 0;
    for (const struct json *each = json_first(json_get(job, "questions")); each;
         each = json_next(each))
        APPEND(driver->arena, questions, count,
               (struct question){
                   .id = json_string(each, "id", ""),
                   .system = json_string(job, "system", ""),
                   .user = json_string(each, "user", ""),
                   .shared = (size_t)json_integer(job, "shared", 0),
                   .max_tokens = json_integer(job, "max_tokens", 0),
               });
    driver->questions = questions;
    driver->answers_wanted = json_integer(job, "answers_wanted", -1);

    double seconds = json_number(job, "seconds", 0);
    return (struct ask){
        .questions = questions,
        .count = count,
        .deadline = seconds > 0 ? host_now() + seconds : 0,
        .take = take,
        .report = report,
        .context = driver,
    };
}

static enum ask_end run(struct driver *driver, const struct json *job, struct error *err)
{
    struct provider_options options = {
        .base_url = json_string(job, "base_url", NULL),
        .withhold_key = json_bool(job, "withhold_key", false),
        .effort = json_string(job, "effort", NULL),
        .batch_model = json_string(job, "batch_model", NULL),
        .concurrency = (int)json_integer(job, "concurrency", 0),
        .timeout = json_number(job, "timeout", 0),
        .notes = {show_note, driver},
    };
    struct provider *provider =
        provider_open(driver->arena, json_string(job, "model", ""), &options, err);
    struct ask ask = read_ask(driver, job);
    return provider ? provider_ask(provider, &ask, err) : ASK_FAILED;
}

int main(int argc, char **argv)
{
    static const char *const ends[] = {"answered", "waiting", "unreachable", "failed"};
    keys_withdraw();
    struct driver driver = {.arena = arena_new()};
    struct error err = {0};
    struct buffer text = {0};
    bool read = argc == 2 && file_read(argv[1], 1 << 26, &text, &err);
    struct json *job = json_parse(buffer_text(&text), text.length);
    enum ask_end end = read ? run(&driver, job, &err) : ASK_FAILED;

    struct json *line = new_line("end");
    json_put_string(line, "end", ends[end]);
    print_line(&driver, line);
    if (end != ASK_ANSWERED)
        error_print(&err, "error", stderr);
    json_free(job);
    buffer_free(&text);
    arena_free(driver.arena);
    return end == ASK_ANSWERED ? STATUS_DONE : (int)err.status;
}
