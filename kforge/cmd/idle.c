#include "cmd/idle.h"

#include "base/file.h"
#include "base/footprint.h"
#include "cmd/command.h"
#include "cmd/plan.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    FORMAT = 1,
    LARGEST_STAMP = 1 << 28,
    LIFETIME = 3600, /* seconds; only a whole build tells the cache which entries are in use */
};

struct stamp {
    long long made, hits;
    bool minds_hardware;
    const char *summary;
    struct footprint footprint;
};

static bool applies(const struct arguments *arguments)
{
    return arguments->command->run == build_run && !arguments->dry_run && !arguments->verbose;
}

void idle_watch(const struct arguments *arguments)
{
    if (applies(arguments))
        footprint_start();
}

static void add_list(struct buffer *out, const char *label, struct strings list)
{
    buffer_printf(out, "%s %zu\n", label, list.count);
    for (size_t i = 0; i < list.count; i++)
        buffer_add(out, list.items[i], strlen(list.items[i]) + 1);
}

/* One for each command line, so that builds with other flags do not undo each other's. */
static const char *stamp_path(const struct project *project)
{
    const char *here = path_real(project->arena, ".");
    struct buffer name = {0};
    buffer_puts(&name, here ? here : "");
    add_list(&name, "\narguments", project->arguments->words);
    struct hash hash = hash_bytes(name.data, name.length);
    buffer_free(&name);
    return arena_printf(project->arena, "%s/index/%s.idle", project->config.cache_dir.entries,
                        hash.hex);
}

/* All but those that shells and make change from one call to the next. */
static struct strings steady_variables(struct arena *arena)
{
    static const char *const restless[] = {
        "_=", "OLDPWD=", "SHLVL=", "MAKEFLAGS=", "MFLAGS=", "MAKELEVEL=", "MAKE_TERM"};
    struct strings variables = {0};
    for (char **entry = environ; *entry; entry++) {
        size_t i = 0;
        while (i < COUNT_OF(restless) && !text_starts(*entry, restless[i]))
            i++;
        if (i == COUNT_OF(restless))
            strings_add(arena, &variables, *entry);
    }
    return variables;
}

/* False if the program cannot tell itself from another build of kforge. */
static bool add_program(struct buffer *out)
{
    struct stat info;
    if (stat("/proc/self/exe", &info) != 0)
        return false;
    buffer_printf(out, "program %llu %lld %lld.%ld\nuser %u\n", (unsigned long long)info.st_ino,
                  (long long)info.st_size, (long long)info.st_ctim.tv_sec, info.st_ctim.tv_nsec,
                  geteuid());
    return true;
}

/* Of the stamp itself, and of what a build depends on beside files. NULL if there can be none. */
static const char *seal(const struct project *project, const struct stamp *stamp)
{
    struct buffer all = {0};
    bool known = add_program(&all);
    buffer_printf(&all, "root %s\nfiles %s\nmade %lld\nhits %lld\nsummary %s\n",
                  project->config.root, stamp->footprint.answers.hex, stamp->made, stamp->hits,
                  stamp->summary);
    for (size_t i = 0; i < project->arch_count; i++)
        buffer_printf(&all, "arch %s %d\n", project->archs[i].name,
                      stamp->minds_hardware ? arch_is_present(project->archs[i]) : -1);
    add_list(&all, "annotated", project->annotated);
    add_list(&all, "environment", steady_variables(project->arena));
    struct hash hash = hash_bytes(all.data, all.length);
    buffer_free(&all);
    return known ? arena_strdup(project->arena, hash.hex) : NULL;
}

/* Whether the stamp that `json` holds still stands. It borrows from `json`. */
static bool read_stamp(const struct project *project, const struct json *json, struct stamp *stamp)
{
    *stamp = (struct stamp){.made = json_integer(json, "made", 0),
                            .hits = json_integer(json, "hits", 0),
                            .minds_hardware = json_bool(json, "minds_hardware", false),
                            .summary = json_string(json, "summary", "")};
    long long now = time(NULL);
    if (json_integer(json, "format", 0) != FORMAT || stamp->made > now ||
        stamp->made < now - LIFETIME)
        return false;
    struct footprint *footprint = &stamp->footprint;
    for (const struct json *at = json_first(json_get(json, "questions")); at; at = json_next(at))
        strings_add(project->arena, &footprint->questions, json_string(at, NULL, ""));
    footprint->answers = footprint_ask_again(footprint->questions);
    const char *expected = seal(project, stamp);
    return expected && text_equal(json_string(json, "seal", ""), expected);
}

bool idle_repeat(const struct project *project)
{
    if (!applies(project->arguments))
        return false;
    struct buffer file = {0};
    struct error ignored;
    footprint_pause();
    file_read(stamp_path(project), LARGEST_STAMP, &file, &ignored);
    footprint_resume();
    struct json *json = json_parse(buffer_text(&file), file.length);
    buffer_free(&file);

    struct stamp stamp;
    bool stands = read_stamp(project, json, &stamp);
    if (stands) {
        fputs(stamp.summary, stdout);
        counters_add(project->config.cache_dir.entries,
                     (struct counters){.of[COUNTER_LOCAL_HITS] = stamp.hits});
    }
    json_free(json);
    return stands;
}

static void write_stamp(const struct project *project, const struct stamp *stamp)
{
    struct json *json = json_new_object();
    json_put_number(json, "format", FORMAT);
    json_put_string(json, "seal", seal(project, stamp));
    json_put_number(json, "made", (double)stamp->made);
    json_put_number(json, "hits", (double)stamp->hits);
    json_put_bool(json, "minds_hardware", stamp->minds_hardware);
    json_put_string(json, "summary", stamp->summary);
    struct json *questions = json_put(json, "questions", json_new_array());
    for (size_t i = 0; i < stamp->footprint.questions.count; i++)
        json_put_string(questions, NULL, stamp->footprint.questions.items[i]);
    const char *text = json_print(project->arena, json, false);
    json_free(json);

    struct error ignored;
    file_write(stamp_path(project), text, strlen(text), &ignored);
}

static const char *summary_of(const struct project *project, struct jobs jobs)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return NULL;
    plan_print_summary(project, jobs, "reference", stream);
    const char *copy = fclose(stream) == 0 ? arena_strndup(project->arena, text, length) : NULL;
    free(text);
    return copy;
}

void idle_stamp(const struct project *project, struct jobs jobs, bool summarised)
{
    struct counters counted = cache_counters(project->cache);
    struct stamp stamp = {.made = time(NULL), .hits = counted.of[COUNTER_LOCAL_HITS]};
    if (!footprint_finish(project->arena, &stamp.footprint))
        return;
    /* After a miss, the next build has to ask the remotes again, and look for the hardware. */
    for (int counter = 0; counter < COUNTER_COUNT; counter++)
        if (counter != COUNTER_LOCAL_HITS && counted.of[counter])
            return;
    for (const struct job *job = jobs.items; job < jobs.items + jobs.count; job++) {
        if (job->arch && !job->entry)
            return;
        stamp.minds_hardware |= job->rechecked;
    }
    stamp.summary = summarised ? summary_of(project, jobs) : "";
    if (stamp.summary)
        write_stamp(project, &stamp);
}
