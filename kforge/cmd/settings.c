#include "cmd/settings.h"

#include "base/file.h"
#include "cmd/conf.h"
#include "cmd/flags.h"
#include "cmd/typed.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "KFORGE_"
#define FIELD(member) offsetof(struct config, member)

enum {
    LARGEST_CONF = 1 << 20,
    LONGEST_NAMESPACE = 64,
    USUAL_SECONDS = 60,
    USUAL_MODEL_SECONDS = 20 * 60
};

static assignment_reader read_arch, read_gpu_arch, read_namespace, read_miss, read_max_time,
    read_cache_dir, read_confinement;

const struct setting settings[] = {
    {"sources", "LIST", "", assignment_places, FIELD(sources),
     "files and folders to scan (default: the root)"},
    {"exclude", "LIST", "", assignment_list, FIELD(exclude), "paths and patterns not to scan"},
    {"flags", "LIST", "", flags_read, FIELD(flags), "compiler flags that references need"},
    {"libs", "LIST", "", flags_read_libs, FIELD(libs), "libraries that references need"},
    {"arch", "LIST", "native", read_arch, FIELD(arch), "native, cpu, sm_NN, x86-64-vN, aarch64"},
    {"gpu_arch", "LIST", "", read_gpu_arch, FIELD(gpu_arch), "GPUs that replace those in arch"},
    {"namespace", "WORD", "", read_namespace, FIELD(name_space),
     "emit kf_WORD_NAME, to link beside another project"},
    {"out", "DIR", "build/kforge", assignment_path, FIELD(out), "where to emit"},
    {"miss", "WORD", "tune", read_miss, FIELD(miss),
     "with nothing cached: tune, reference or fail"},
    {"cache_dir", "DIR", "", read_cache_dir, FIELD(cache_dir),
     "the cache and journals (default: $XDG_CACHE_HOME/kforge)"},
    {"remote", "LIST", "", sharing_read_remote, FIELD(sharing.remote),
     "shared caches: folders, http(s)://... and s3://..."},
    {"push", "BOOL", "false", assignment_bool, FIELD(sharing.push),
     "upload new winners to the remotes"},
    {"remote_timeout", "TIME", "8s", assignment_duration, FIELD(sharing.timeout),
     "how long a slow remote may hold up a run"},
    {"credential_hosts", "LIST", "", sharing_read_hosts, FIELD(sharing.credential_hosts),
     "the hosts that may be sent your token or login"},
    {"trusted_keys", "LIST", "", sharing_read_trusted_keys, FIELD(sharing.trusted_keys),
     "take only entries signed by one of these"},
    {"signing_key", "FILE", "", sharing_read_signing_key, FIELD(sharing.signing_key),
     "sign the entries that are made here"},
    {"rounds", "N", "5", assignment_positive, FIELD(effort.rounds), "rounds in a search"},
    {"ideas", "N", "4", assignment_positive, FIELD(effort.ideas), "ideas for each parent"},
    {"variants", "N", "2", assignment_positive, FIELD(effort.variants),
     "implementations of each idea"},
    {"beam", "N", "2", assignment_positive, FIELD(effort.beam), "parents kept for the next round"},
    {"sweep", "N", "8", assignment_count, FIELD(effort.sweep),
     "further knob settings tried in a round"},
    {"patience", "N", "3", assignment_positive, FIELD(patience),
     "rounds without a gain that end a search"},
    {"finalists", "N", "3", assignment_positive, FIELD(finalists),
     "the fastest candidates that meet every check"},
    {"max_time", "TIME", "auto", read_max_time, FIELD(effort.max_time),
     "the budget for one kernel; auto is 60s, or 20m with a model"},
    {"max_total_time", "TIME", "30m", assignment_limit, FIELD(max_total_time),
     "the budget for the whole run, or none"},
    {"trial_time", "TIME", "auto", assignment_limit, FIELD(trial_time),
     "how long one call of a candidate may take"},
    {"confinement", "WORD", "auto", read_confinement, FIELD(confinement),
     "auto, required, bubblewrap, landlock or none"},
    {"model", "LIST", "", model_read_names, FIELD(model.names),
     "openai:M, anthropic:M, gemini:M, command:PROGRAM, batch:FOLDER"},
    {"model_url", "URL", "", model_read_url, FIELD(model.url), "another base URL for the model"},
    {"model_effort", "WORD", "", model_read_effort, FIELD(model.effort),
     "how hard it thinks: none, low, medium, high, ... or tokens"},
    {"model_jobs", "N", "8", assignment_positive, FIELD(model.jobs), "questions asked at once"},
    {"model_timeout", "TIME", "10m", assignment_duration, FIELD(model.timeout),
     "how long a model may be silent"},
    {"batch_model", "NAME", "", model_read_word, FIELD(model.batch_model),
     "the model that a batch's requests name"},
    {"answer_tokens", "N", "16000", assignment_positive, FIELD(model.answer_tokens),
     "the most in one answer, thinking included"},
    {"max_tokens", "N", "500k", model_read_max_tokens, FIELD(model.max_tokens),
     "the models' budget for one kernel, in tokens, or none"},
    {"max_cost", "N", "auto", model_read_max_cost, FIELD(model.max_cost),
     "the same in dollars; auto is 5 where prices are known"},
    {"prices", "LIST", "", model_read_prices, FIELD(model.prices),
     "MODEL=INPUT/OUTPUT, in dollars for a million tokens"},
    {"repairs", "N", "2", assignment_count, FIELD(repairs),
     "how often a failed program goes back to the model"},
    {"recipes", "BOOL", "true", assignment_bool, FIELD(recipes),
     "let the rules try their recipes for well-known operations"},
    {"rewrites", "BOOL", "true", assignment_bool, FIELD(rewrites),
     "let the rules rewrite the reference's own code"},
    {"relay", "WORD", "off", model_read_relay, FIELD(model.relay),
     "this machine's part in a search on two: off, ask or judge"},
    {"runner", "COMMAND", "", runners_read_prefixes, FIELD(runners.prefixes),
     "a prefix that trials run behind: 'ssh gpu7', 'srun --gres=gpu:1'"},
    {"runners", "N", "1", runners_read_copies, FIELD(runners.copies),
     "how many to start with each prefix"},
    {"runner_kforge", "PROGRAM", "kforge", runners_read_program, FIELD(runners.program),
     "kforge, as a runner's machine finds it"},
    {"runner_timeout", "TIME", "30m", assignment_duration, FIELD(runners.timeout),
     "how long to wait for a runner to start"},
};
const size_t setting_count = COUNT_OF(settings);

static bool read_arch(struct arena *arena, const struct assignment *assignment, void *field,
                      struct error *err)
{
    struct strings *names = field;
    if (!assignment_words(arena, assignment, names, err))
        return false;
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        struct arch arch;
        if (strcasecmp(name, "native") != 0 && strcasecmp(name, "cpu") != 0 &&
            !arch_parse(arena, name, &arch, err))
            return error_at(err, assignment->where, "%s: %s", assignment->name, err->message);
    }
    return true;
}

static bool names_gpu(struct arena *arena, const char *name)
{
    struct arch arch;
    struct error ignored;
    return strcasecmp(name, "native") == 0 ||
           (arch_parse(arena, name, &arch, &ignored) && arch.gpu);
}

static bool read_gpu_arch(struct arena *arena, const struct assignment *assignment, void *field,
                          struct error *err)
{
    struct strings *names = field;
    if (!read_arch(arena, assignment, names, err))
        return false;
    for (size_t i = 0; i < names->count; i++)
        if (!names_gpu(arena, names->items[i]))
            return assignment_refuse(assignment, "list only sm_NN and native", err);
    return true;
}

static void replace_gpus(struct arena *arena, struct config *config)
{
    struct strings names = {0};
    for (size_t i = 0; i < config->arch.count; i++)
        if (!config->gpu_arch.count || !names_gpu(arena, config->arch.items[i]))
            strings_add(arena, &names, config->arch.items[i]);
    strings_add_all(arena, &names, config->gpu_arch);
    config->arch = names;
}

static bool read_namespace(struct arena *arena, const struct assignment *assignment, void *field,
                           struct error *err)
{
    const char *word = assignment_text(arena, assignment), *end = word;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    *(const char **)field = *word ? word : NULL;
    return (!*end && end - word <= LONGEST_NAMESPACE) ||
           assignment_refuse(assignment, "use up to 64 letters, digits and underscores", err);
}

static bool read_miss(struct arena *arena, const struct assignment *assignment, void *field,
                      struct error *err)
{
    int index;
    if (!assignment_choice(arena, assignment, "tune reference fail", &index, err))
        return false;
    *(enum miss *)field = (enum miss)index;
    return true;
}

/* "auto" is 0 until it is known whether a model is set. */
static bool read_max_time(struct arena *arena, const struct assignment *assignment, void *field,
                          struct error *err)
{
    *(double *)field = 0;
    return strcasecmp(assignment_text(arena, assignment), "auto") == 0 ||
           assignment_duration(arena, assignment, field, err);
}

/* kforge's folder under an XDG base directory. The standard says to ignore a relative one. */
static const char *user_folder(struct arena *arena, const char *variable, const char *usual)
{
    const char *base = getenv(variable);
    return path_join(arena, base && base[0] == '/' ? base : assignment_locate(arena, "/", usual),
                     "kforge");
}

const char *settings_usual_cache(struct arena *arena)
{
    return user_folder(arena, "XDG_CACHE_HOME", "~/.cache");
}

static bool read_cache_dir(struct arena *arena, const struct assignment *assignment, void *field,
                           struct error *err)
{
    struct cache_folders *folders = field;
    if (!*assignment->value)
        folders->entries = settings_usual_cache(arena);
    else if (!assignment_path(arena, assignment, &folders->entries, err))
        return false;
    if (assignment->origin != ORIGIN_PROJECT)
        folders->harness = folders->entries;
    return true;
}

static bool read_confinement(struct arena *arena, const struct assignment *assignment, void *field,
                             struct error *err)
{
    static const int strength[] = {[CONFINE_NONE] = 0,
                                   [CONFINE_AUTO] = 1,
                                   [CONFINE_REQUIRED] = 2,
                                   [CONFINE_LANDLOCK] = 2,
                                   [CONFINE_BUBBLEWRAP] = 3};
    enum confinement *confinement = field;
    int index;
    if (!assignment_choice(arena, assignment, "auto required bubblewrap landlock none", &index,
                           err))
        return false;
    if (assignment->origin == ORIGIN_PROJECT && strength[index] < strength[*confinement])
        return assignment_refuse(assignment,
                                 "a project's file may not weaken the confinement, so use "
                                 "--confinement, KFORGE_CONFINEMENT or your own " CONF_NAME,
                                 err);
    *confinement = (enum confinement)index;
    return true;
}

static bool same_name(const char *typed, const char *name)
{
    for (; *typed && *name; typed++, name++)
        if ((strchr("- ", *typed) ? '_' : tolower((unsigned char)*typed)) != *name)
            return false;
    return !*typed && !*name;
}

const struct setting *settings_find(const char *name)
{
    for (size_t i = 0; i < setting_count; i++)
        if (same_name(name, settings[i].name))
            return &settings[i];
    return NULL;
}

const char *settings_meaning(struct arena *arena, const struct setting *setting)
{
    return *setting->initial
               ? arena_printf(arena, "%s (default: %s)", setting->help, setting->initial)
               : setting->help;
}

char *settings_flag(struct arena *arena, const struct setting *setting)
{
    char *flag = arena_printf(arena, "--%s", setting->name);
    for (char *c = flag; (c = strchr(c, '_'));)
        *c = '-';
    return flag;
}

static const char *closest_name(struct arena *arena, const char *typed)
{
    struct strings names = {0};
    for (size_t i = 0; i < setting_count; i++)
        strings_add(arena, &names, settings[i].name);
    return text_closest(typed, names);
}

/* An empty value brings back the default. */
static bool apply(struct arena *arena, const struct setting *setting, struct assignment assignment,
                  struct config *config, struct error *err)
{
    if (!*assignment_text(arena, &assignment)) {
        assignment.value = setting->initial;
        assignment.base = config->root;
    }
    return setting->read(arena, &assignment, (char *)config + setting->offset, err);
}

static bool apply_defaults(struct arena *arena, struct config *config, struct error *err)
{
    for (size_t i = 0; i < setting_count; i++) {
        struct assignment empty = {.name = settings[i].name, .value = ""};
        if (!apply(arena, &settings[i], empty, config, err))
            return false;
    }
    return true;
}

static bool check_name(struct arena *arena, struct assignments lines, size_t index,
                       struct error *err)
{
    const struct assignment *line = &lines.items[index];
    const struct setting *setting = settings_find(line->name);
    struct location where = line->where;
    where.column = line->name_column;

    if (!setting) {
        const char *closest = closest_name(arena, line->name);
        return closest ? error_at(err, where, "'%s' is no setting; did you mean '%s'?", line->name,
                                  closest)
                       : error_at(err, where, "'%.200s' is no setting; 'kforge --help' lists them",
                                  line->name);
    }
    for (size_t i = 0; i < index; i++)
        if (settings_find(lines.items[i].name) == setting)
            return error_at(err, where, "%s was already set on line %d; keep one line", line->name,
                            lines.items[i].where.line);
    return true;
}

static bool apply_file(struct arena *arena, const char *path, enum origin origin,
                       struct config *config, struct error *err)
{
    if (!file_exists(path))
        return true;
    const char *text = typed_read(arena, path, LARGEST_CONF, err);
    struct assignment model = {.origin = origin, .base = config->root, .where.file = path};
    struct assignments lines = {0};
    if (!text || !conf_parse(arena, typed_plain(arena, text), model, &lines, err))
        return false;

    for (size_t i = 0; i < lines.count; i++)
        if (!check_name(arena, lines, i, err) ||
            !apply(arena, settings_find(lines.items[i].name), lines.items[i], config, err))
            return false;
    return true;
}

/* Only a warning, since build systems have variables of their own under our prefix. */
static void warn_of_misspelling(struct arena *arena, const char *variable, struct notes notes)
{
    const char *closest = closest_name(arena, variable + strlen(PREFIX));
    if (closest && !text_equal(variable, "KFORGE_LIB") && !text_equal(variable, "KFORGE_LDLIBS"))
        note(notes, NOTE_WARNING, "%s is no setting; did you mean '%s'?", variable, closest);
}

static bool apply_environment(struct arena *arena, const char *here, struct notes notes,
                              struct config *config, struct error *err)
{
    for (char **entry = environ; *entry; entry++) {
        const char *sign = strchr(*entry, '=');
        if (!sign || !text_starts(*entry, PREFIX))
            continue;
        struct assignment variable = {
            .name = arena_strndup(arena, *entry, (size_t)(sign - *entry)),
            .value = text_trim(arena, sign + 1),
            .origin = ORIGIN_ENVIRONMENT,
            .base = here,
        };
        const struct setting *setting = settings_find(variable.name + strlen(PREFIX));
        if (!setting)
            warn_of_misspelling(arena, variable.name, notes);
        else if (*variable.value && !apply(arena, setting, variable, config, err))
            return false;
    }
    return true;
}

static bool apply_flags(struct arena *arena, const char *here, struct assignments flags,
                        struct config *config, struct error *err)
{
    for (size_t i = 0; i < flags.count; i++) {
        struct assignment flag = flags.items[i];
        flag.base = here;
        if (!apply(arena, settings_find(flag.name + strlen("--")), flag, config, err))
            return false;
    }
    return true;
}

static const char *find_root(struct arena *arena, const char *here)
{
    for (const char *folder = here;; folder = path_folder(arena, folder)) {
        if (file_exists(path_join(arena, folder, CONF_NAME)))
            return folder;
        if (text_equal(folder, "/"))
            return here;
    }
}

bool settings_load(struct arena *arena, struct assignments flags, struct notes notes,
                   struct config *config, struct error *err)
{
    const char *here = path_real(arena, ".");
    if (!here)
        return error_set(err, "cannot find the current folder: %s", strerror(errno));
    *config = (struct config){.root = find_root(arena, here)};

    const char *user_file =
        path_join(arena, user_folder(arena, "XDG_CONFIG_HOME", "~/.config"), CONF_NAME);
    const char *project_file =
        text_equal(here, config->root) ? CONF_NAME : path_join(arena, config->root, CONF_NAME);
    bool ok = apply_defaults(arena, config, err) &&
              apply_file(arena, user_file, ORIGIN_USER, config, err) &&
              apply_file(arena, project_file, ORIGIN_PROJECT, config, err) &&
              apply_environment(arena, here, notes, config, err) &&
              apply_flags(arena, here, flags, config, err);
    replace_gpus(arena, config);
    if (config->effort.max_time == 0)
        config->effort.max_time = config->model.names.count ? USUAL_MODEL_SECONDS : USUAL_SECONDS;
    return ok;
}
