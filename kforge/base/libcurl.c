#include "base/libcurl.h"

#include <dlfcn.h>
#include <string.h>

static const struct {
    const char *name;
    size_t offset;
} functions[] = {
#define LIBCURL_ROW(name) {"curl_" #name, offsetof(struct libcurl, name)},
    LIBCURL_FUNCTIONS(LIBCURL_ROW)
#undef LIBCURL_ROW
};

static bool load(struct libcurl *curl, struct error *err)
{
    void *library = dlopen("libcurl.so.4", RTLD_NOW);
    if (!library)
        return error_set(err, "the network needs libcurl (Debian: libcurl4): %s", dlerror());

    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *function = dlsym(library, functions[i].name);
        if (!function)
            return error_set(err, "the network needs libcurl 7.66 or later: %s", dlerror());
        memcpy((char *)curl + functions[i].offset, &function, sizeof function);
    }
    CURLcode code = curl->global_init(CURL_GLOBAL_DEFAULT);
    return code == CURLE_OK ||
           error_set(err, "cannot start libcurl: %s", curl->easy_strerror(code));
}

const struct libcurl *libcurl_load(struct error *err)
{
    static struct libcurl curl;
    static bool loaded;
    loaded = loaded || load(&curl, err);
    return loaded ? &curl : NULL;
}
