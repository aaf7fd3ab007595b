#include "provider/service.h"

#include "base/http.h"
#include "provider/keys.h"

#include <stdlib.h>
#include <string.h>

static const char openrouter_home[] = "https://openrouter.ai/api/v1";

/* Its own variable only: an OpenAI key is of no use there, and should not be shown to it. */
static const struct credential openrouter_credentials[2] = {
    {"OPENROUTER_API_KEY", "Authorization: Bearer "},
};

static const char *choose_base(struct arena *arena, const struct protocol *protocol,
                               const char *configured)
{
    const char *chosen = configured ? configured : getenv(protocol->url_variable);
    char *base = text_trim(arena, chosen ? chosen : "");
    for (size_t length = strlen(base); length && base[length - 1] == '/';)
        base[--length] = '\0';
    return *base ? base : protocol->home;
}

/* A URL with a password or a query is not quoted, since that part may be a secret. */
static bool check_base(struct arena *arena, const char *base, const char *origin, struct error *err)
{
    if (strpbrk(base, "@?#"))
        return error_usage(err,
                           "%s may not hold a user name, a password, '?' or '#'; "
                           "keys come from the environment",
                           origin);
    if (!http_is_url(base) || strpbrk(base, " \t\r\n\\"))
        return error_usage(err, "%s is '%s', which is not a URL such as http://127.0.0.1:8080/v1",
                           origin, keys_redact(arena, base));
    return true;
}

static void add_key(struct arena *arena, struct service *service, bool hosted)
{
    const struct credential *credentials =
        service->openrouter ? openrouter_credentials : service->protocol->credentials;
    struct strings unset = {0};
    for (size_t i = 0; i < COUNT_OF(openrouter_credentials) && credentials[i].variable; i++) {
        const char *key = keys_get(credentials[i].variable);
        if (key) {
            strings_add(arena, &service->headers,
                        arena_printf(arena, "%s%s", credentials[i].header, key));
            service->key_origin =
                arena_printf(arena, "the key is from %s", credentials[i].variable);
            service->key_in_clear =
                text_starts(service->base, "http:") && !http_is_loopback(service->base);
            return;
        }
        strings_add(arena, &unset, credentials[i].variable);
    }
    service->key_origin =
        arena_printf(arena, "there is no key; set %s", strings_join(arena, unset, " or "));
    service->lacks_key = hosted;
}

struct service *service_new(struct arena *arena, const struct protocol *protocol, const char *model,
                            const struct provider_options *options, struct error *err)
{
    const char *base = choose_base(arena, protocol, options->base_url);
    if (!check_base(arena, base, options->base_url ? "model_url" : protocol->url_variable, err))
        return NULL;

    struct service *service = arena_alloc(arena, 1, sizeof *service);
    *service = (struct service){
        .protocol = protocol,
        .base = keys_redact(arena, base),
        .url = arena_printf(arena, "%s%s", base, protocol->path(arena, model)),
        .openrouter = protocol == &openai_protocol && text_equal(base, openrouter_home),
        .completion_limit = text_equal(base, openai_protocol.home),
    };
    strings_add(arena, &service->headers, "Content-Type: application/json");
    if (protocol->header)
        strings_add(arena, &service->headers, protocol->header);

    bool hosted = service->openrouter || text_equal(base, protocol->home);
    if (hosted || !options->base_url || !options->withhold_key)
        add_key(arena, service, hosted);
    else
        service->key_origin = "no key goes to a model_url from the project's kforge.conf; "
                              "give it with --model-url or in your own settings";
    return service;
}
