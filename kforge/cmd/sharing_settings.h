/* sharing_settings.h: the settings of remotes and signatures, and their readers. */
#ifndef KFORGE_SHARING_SETTINGS_H
#define KFORGE_SHARING_SETTINGS_H

#include "cmd/assignment.h"

struct remote_list {
    struct strings places;
    bool from_project;
    struct strings own_hosts; /* of the URLs that the user gave, even if a project replaced them */
};

struct sharing_settings {
    struct remote_list remote;
    bool push;
    double timeout;
    struct strings credential_hosts;
    struct strings trusted_keys;
    const char *signing_key; /* NULL: none */
};

assignment_reader sharing_read_remote, sharing_read_hosts, sharing_read_trusted_keys,
    sharing_read_signing_key;

/* The remotes that may be sent the user's token or login. */
struct strings sharing_credited(struct arena *arena, const struct sharing_settings *sharing);

#endif
