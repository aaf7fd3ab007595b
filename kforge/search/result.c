#include "search/result.h"

struct json *step_to_json(const struct step *step)
{
    struct json *json = json_new_object();
    json_put_number(json, "round", step->round);
    json_put_string(json, "reasoner", step->reasoner);
    json_put_string(json, "family", step->family);
    json_put_string(json, "idea", step->idea);
    json_put_string(json, "why", step->why);
    json_put_string(json, "how", step->how);
    json_put_string(json, "setting", step->setting);
    json_put_string(json, "shows", step->shows);
    json_put_bool(json, "shown", step->shown);
    json_put_measured(json, "seconds", step->seconds);
    return json;
}

struct step step_from_json(struct arena *arena, const struct json *json)
{
    return (struct step){
        .round = (int)json_integer(json, "round", 0),
        .reasoner = json_copy_string(arena, json, "reasoner", ""),
        .family = json_copy_string(arena, json, "family", ""),
        .idea = json_copy_string(arena, json, "idea", ""),
        .why = json_copy_string(arena, json, "why", ""),
        .how = json_copy_string(arena, json, "how", ""),
        .setting = json_copy_string(arena, json, "setting", ""),
        .shows = json_copy_string(arena, json, "shows", ""),
        .shown = json_bool(json, "shown", false),
        .seconds = json_number(json, "seconds", 0),
    };
}
