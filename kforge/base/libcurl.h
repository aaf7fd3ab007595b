/* libcurl.h: the functions of libcurl that http.c uses, loaded on first use.
 *
 * libcurl brings some thirty libraries with it. Linking them would take most of the time of a run
 * that finds everything cached. */
#ifndef KFORGE_LIBCURL_H
#define KFORGE_LIBCURL_H

#include "base/error.h"

#include <curl/curl.h>

#define LIBCURL_FUNCTIONS(X)                                                                       \
    X(global_init)                                                                                 \
    X(getdate)                                                                                     \
    X(slist_append)                                                                                \
    X(slist_free_all)                                                                              \
    X(easy_init)                                                                                   \
    X(easy_setopt)                                                                                 \
    X(easy_getinfo)                                                                                \
    X(easy_strerror)                                                                               \
    X(easy_cleanup)                                                                                \
    X(multi_init)                                                                                  \
    X(multi_add_handle)                                                                            \
    X(multi_remove_handle)                                                                         \
    X(multi_perform)                                                                               \
    X(multi_poll)                                                                                  \
    X(multi_info_read)                                                                             \
    X(multi_cleanup)

struct libcurl {
#define LIBCURL_MEMBER(name) __typeof__(curl_##name) *(name);
    LIBCURL_FUNCTIONS(LIBCURL_MEMBER)
#undef LIBCURL_MEMBER
};

/* The initialised library, which stays for the rest of the process, or NULL. */
const struct libcurl *libcurl_load(struct error *err);

#endif
