#include "cmd/reasoners.h"

#include "model/model.h"
#include "rules/own_knobs.h"
#include "rules/rewriter.h"
#include "rules/rules.h"

struct strings reasoners_names(const struct project *project)
{
    const struct model_settings *model = &project->config.model;
    struct strings names = {0};
    if (project->config.recipes || project->config.rewrites)
        strings_add(project->arena, &names, "rules");
    if (project->config.recipes && project->rules.own_count)
        strings_add(project->arena, &names, shelf_label(project->arena, project->rules));
    for (size_t i = 0; i < model->names.count; i++)
        strings_add(project->arena, &names,
                    panel_label(project->arena, model->names.items[i], model->batch_model));
    return names;
}

bool reasoners_relay(const struct project *project)
{
    const struct model_settings *model = &project->config.model;
    bool relay = model->relay == RELAY_ASK;
    for (size_t i = 0; i < model->names.count && model->relay == RELAY_OFF; i++)
        relay = relay || text_starts(model->names.items[i], "batch:");
    return relay;
}

static bool check_prices(const struct panel *panel, struct cost_limit limit, struct error *err)
{
    for (size_t i = 0; i < panel->count && limit.given && limit.dollars; i++)
        if (!panel->members[i].price)
            return error_usage(err,
                               "max_cost cannot be kept without a price for %s; set prices to "
                               "%s=INPUT/OUTPUT, in dollars for a million tokens",
                               panel->members[i].label, panel->members[i].label);
    return true;
}

static struct panel *open_panel(const struct project *project, struct error *err)
{
    const struct model_settings *model = &project->config.model;
    struct panel_options seating = {
        .models = model->names,
        .provider = {.base_url = model->url.url,
                     .withhold_key = !model->url.trusted,
                     .effort = model->effort,
                     .batch_model = model->batch_model,
                     .concurrency = model->jobs,
                     .timeout = model->timeout,
                     .notes = project->notes},
        .prices = model->prices,
        .answer_tokens = model->answer_tokens,
        .silent = model->relay == RELAY_JUDGE,
    };
    struct panel *panel = panel_open(project->arena, &seating, err);
    return panel && check_prices(panel, model->max_cost, err) ? panel : NULL;
}

static struct reasoner *open_model(const struct project *project, struct panel *panel)
{
    const struct model_settings *model = &project->config.model;
    return model_open(project->arena, panel,
                      (struct budget){model->max_tokens, model->max_cost.dollars}, project->rules);
}

/* Not a matter for the settings themselves: commands that search nothing need no model. */
static bool check_model_is_set(const struct config *config, struct error *err)
{
    if (config->model.names.count)
        return true;
    if (!config->recipes && !config->rewrites)
        return error_usage(
            err, "recipes and rewrites are off and no model is set, so nothing could search");
    return config->model.relay == RELAY_OFF ||
           error_usage(err, "relay needs model, set to the same on both machines");
}

bool reasoners_open(const struct project *project, struct reasoners *reasoners, struct error *err)
{
    *reasoners = (struct reasoners){0};
    if (!check_model_is_set(&project->config, err))
        return false;
    struct reasoner *rules = NULL;
    if (project->config.recipes) {
        rules = rules_open(project->arena, project->rules, err);
        if (!rules)
            return false;
    }
    if (project->config.rewrites)
        rules = rewriter_open(project->arena, rules);
    if (rules)
        APPEND(project->arena, reasoners->items, reasoners->count, rules);
    if (project->config.model.names.count) {
        reasoners->panel = open_panel(project, err);
        if (!reasoners->panel)
            return false;
        APPEND(project->arena, reasoners->items, reasoners->count,
               open_model(project, reasoners->panel));
    }
    return true;
}

bool reasoners_for(const struct project *project, const struct kernel *kernel,
                   struct reasoners *reasoners, struct reasoners *chosen, struct error *err)
{
    bool knobs_alone = kernel->open && !reasoners_names(project).count;
    if (!reasoners->count && !knobs_alone && !reasoners_open(project, reasoners, err))
        return false;
    *chosen = (struct reasoners){.panel = reasoners->panel};
    if (kernel->open)
        APPEND(project->arena, chosen->items, chosen->count, own_knobs_open(project->arena));
    for (size_t i = 0; i < reasoners->count; i++)
        APPEND(project->arena, chosen->items, chosen->count, reasoners->items[i]);
    return true;
}

void reasoners_charge(const struct project *project, const struct reasoners *reasoners,
                      struct job *job)
{
    if (!reasoners->panel)
        return;
    job->spending = reasoners->panel->spending;
    reasoners->panel->spending = (struct spending){0};
    for (size_t i = 0; i < job->spending.count; i++)
        note(project->notes, NOTE_INFO, "  %s",
             account_text(project->arena, &job->spending.accounts[i]));
    if (job->spending.count)
        job_remark(project->arena, job, usage_text(project->arena, spending_total(job->spending)));
}

bool reasoners_estimate(const struct project *project, struct job *job, struct error *err)
{
    struct arena *arena = project->arena;
    if (!project->config.model.names.count)
        return true;
    struct panel *panel = open_panel(project, err);
    if (!panel)
        return false;
    for (size_t shape = 0; shape < job->kernel->shape_count; shape++) {
        struct history history = {.kernel = job->kernel,
                                  .shape = &job->kernel->shapes[shape],
                                  .arch = *job->arch,
                                  .unmeasured = true};
        if (!model_estimate(open_model(project, panel), arena, &history, project->config.effort,
                            &job->spending, err))
            return false;
    }
    job_remark(arena, job,
               arena_printf(arena, "about %s", usage_text(arena, spending_total(job->spending))));
    return true;
}
