#include "cmd/sharing_settings.h"

#include "base/http.h"
#include "store/address.h"
#include "store/keyring.h"

#include <string.h>

bool sharing_read_remote(struct arena *arena, const struct assignment *assignment, void *field,
                         struct error *err)
{
    /* An error quotes the line, and so would show a password. */
    struct assignment discreet = *assignment;
    if (strchr(assignment->value, '@'))
        discreet.where.text = NULL;

    struct remote_list *list = field;
    list->from_project = assignment->origin == ORIGIN_PROJECT;
    if (!assignment_places(arena, &discreet, &list->places, err))
        return false;
    for (size_t i = 0; i < list->places.count; i++) {
        const char *place = list->places.items[i];
        if (address_is_url(place) && !address_check(arena, place, err))
            return error_at(err, discreet.where, "%s: %s", assignment->name, err->message);
        if (http_is_url(place) && !list->from_project)
            strings_add(arena, &list->own_hosts, address_host(arena, place));
    }
    return true;
}

bool sharing_read_hosts(struct arena *arena, const struct assignment *assignment, void *field,
                        struct error *err)
{
    struct strings *hosts = field;
    if (!assignment_check_trusted(assignment, "say where your credentials go", err) ||
        !assignment_list(arena, assignment, hosts, err))
        return false;
    for (size_t i = 0; i < hosts->count; i++) {
        const char *host = hosts->items[i];
        const char *url = http_is_url(host) ? host : arena_printf(arena, "https://%s", host);
        if (!address_check(arena, url, err))
            return assignment_refuse(assignment, "list each as HOST or HOST:PORT", err);
        hosts->items[i] = address_host(arena, url);
    }
    return true;
}

bool sharing_read_trusted_keys(struct arena *arena, const struct assignment *assignment,
                               void *field, struct error *err)
{
    /* It may be a secret key, given by mistake. */
    struct location where = assignment->where;
    where.text = NULL;

    struct strings *keys = field;
    if (!assignment_words(arena, assignment, keys, err))
        return false;
    for (size_t i = 0; i < keys->count; i++)
        if (!keyring_is_public_key(keys->items[i]))
            return error_at(err, where,
                            "%s: item %zu is no public key; that is 'ed25519:' and 64 hex digits, "
                            "as 'kforge cache keygen' prints",
                            assignment->name, i + 1);
    return true;
}

bool sharing_read_signing_key(struct arena *arena, const struct assignment *assignment, void *field,
                              struct error *err)
{
    *(const char **)field = NULL;
    return !*assignment->value ||
           (assignment_check_trusted(assignment, "choose a key of yours", err) &&
            assignment_path(arena, assignment, field, err));
}

/* A project may use a host that the user has named, but not make the credentials travel in the
 * clear. */
struct strings sharing_credited(struct arena *arena, const struct sharing_settings *sharing)
{
    const struct remote_list *list = &sharing->remote;
    struct strings hosts =
        sharing->credential_hosts.count ? sharing->credential_hosts : list->own_hosts;
    struct strings credited = {0};
    for (size_t i = 0; i < list->places.count; i++) {
        const char *url = list->places.items[i];
        if (http_is_url(url) && strings_has(hosts, address_host(arena, url)) &&
            (!list->from_project || text_starts(url, "https://") || http_is_loopback(url)))
            strings_add(arena, &credited, url);
    }
    return credited;
}
