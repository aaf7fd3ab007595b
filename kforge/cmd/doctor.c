#include "cmd/checkup.h"
#include "cmd/command.h"

static const char *const health_names[] = {
    [HEALTH_OK] = "ok", [HEALTH_LIMITED] = "limited", [HEALTH_PROBLEM] = "problem"};

static struct json *to_json(struct checkup checkup)
{
    struct json *json = json_new_object(), *checks = json_put(json, "checks", json_new_array());
    for (const struct symptom *at = checkup.items; at < checkup.items + checkup.count; at++) {
        struct json *check = json_put(checks, NULL, json_new_object());
        json_put_string(check, "topic", at->topic);
        json_put_string(check, "health", health_names[at->health]);
        json_put_string(check, "detail", at->detail);
        json_put_string(check, "remedy", at->remedy);
    }
    return json;
}

static void print(struct checkup checkup)
{
    for (const struct symptom *at = checkup.items; at < checkup.items + checkup.count; at++) {
        printf("%-8s %-18s %s\n", health_names[at->health], at->topic, at->detail);
        if (at->remedy)
            printf("%-27s -> %s\n", "", at->remedy);
    }
}

bool doctor_run(const struct project *project, struct error *err)
{
    struct checkup checkup;
    if (!checkup_run(project, &checkup, err))
        return false;
    if (project->arguments->json)
        project_print_json(project, to_json(checkup));
    else
        print(checkup);

    size_t problems = 0;
    for (size_t i = 0; i < checkup.count; i++)
        problems += checkup.items[i].health == HEALTH_PROBLEM;
    return !problems || error_set(err, "found %zu problem%s", problems, problems == 1 ? "" : "s");
}
