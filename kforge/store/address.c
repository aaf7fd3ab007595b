#include "store/address.h"

#include "base/http.h"
#include "provider/keys.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define S3 "s3://"
#define TOKEN "KFORGE_REMOTE_TOKEN"
#define LOGIN "KFORGE_REMOTE_LOGIN"

bool address_is_url(const char *place)
{
    return place[0] != '/' && strstr(place, "://");
}

static const char *after_scheme(const char *url)
{
    return strstr(url, "://") + strlen("://");
}

static const char *after_login(const char *url)
{
    const char *start = after_scheme(url), *at = memrchr(start, '@', strcspn(start, "/"));
    return at ? at + 1 : start;
}

static bool is_made_of(const char *text, size_t length, const char *marks)
{
    for (size_t i = 0; i < length; i++)
        if (!isalnum((unsigned char)text[i]) && !strchr(marks, text[i]))
            return false;
    return true;
}

/* A bucket becomes part of a host's name, and libcurl signs a path without escaping it. */
static bool check_s3(const char *url, struct error *err)
{
    const char *bucket = after_scheme(url);
    if (!isalnum((unsigned char)*bucket) || !is_made_of(bucket, strlen(bucket), "._-/") ||
        strstr(bucket, "/.") || strstr(bucket, "//"))
        return error_usage(err, "write " S3 "BUCKET or " S3 "BUCKET/PREFIX, in letters, digits, "
                                "'.', '_' and '-'");
    return true;
}

/* Strict, so that libcurl cannot see another host in it than we do. */
static bool check_web(const char *url, struct error *err)
{
    const char *login = after_scheme(url), *host = after_login(url);
    size_t host_length = strcspn(host, "/");
    bool has_one_login = strchr(login, '@') == (host == login ? NULL : host - 1);
    if (!host_length || !is_made_of(host, host_length, ".-_:[]") || !has_one_login ||
        strpbrk(url, "?#\\ \t"))
        return error_usage(err, "write http[s]://[USER:PASSWORD@]HOST[:PORT][/PATH], with %%XX for "
                                "any other '@', '?', '#' or space, and for a '/' in a password");
    return true;
}

bool address_check(struct arena *arena, const char *url, struct error *err)
{
    if (text_starts(url, S3))
        return check_s3(url, err);
    if (http_is_url(url))
        return check_web(url, err);
    const char *scheme = arena_strndup(arena, url, (size_t)(after_scheme(url) - url));
    return error_usage(err, "%.40s is no kind of remote; use a folder, http://, https:// or " S3,
                       scheme);
}

char *address_host(struct arena *arena, const char *url)
{
    const char *start = after_login(url);
    char *host = arena_strndup(arena, start, strcspn(start, "/"));
    for (char *c = host; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return host;
}

static const char *with_slash(struct arena *arena, const char *url)
{
    return arena_printf(arena, "%s%s", url, text_ends(url, "/") ? "" : "/");
}

static const char *variable(struct arena *arena, const char *name, const char *fallback)
{
    const char *value = getenv(name);
    value = value ? text_trim(arena, value) : "";
    return *value ? value : fallback;
}

/* Amazon's certificates do not cover a bucket with a dot in its name. */
static const char *amazon_base(struct arena *arena, const char *path, const char *region)
{
    int length = (int)strcspn(path, "/");
    const char *host = arena_printf(arena, "s3.%s.amazonaws.com%s", region,
                                    text_starts(region, "cn-") ? ".cn" : "");
    return memchr(path, '.', (size_t)length)
               ? arena_printf(arena, "https://%s/%s", host, path)
               : arena_printf(arena, "https://%.*s.%s%s", length, path, host, path + length);
}

static bool add_aws_keys(struct arena *arena, const char *region, struct address *address,
                         struct error *err)
{
    address->user = variable(arena, "AWS_ACCESS_KEY_ID", NULL);
    address->password = variable(arena, "AWS_SECRET_ACCESS_KEY", NULL);
    if (!address->user != !address->password)
        return error_usage(err, "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither");
    if (!address->user) {
        address->advice = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY are not set";
        return true;
    }
    address->s3_region = region;
    address->advice = "check the AWS variables; without s3:ListBucket, every miss is denied";
    const char *token = variable(arena, "AWS_SESSION_TOKEN", NULL);
    if (token)
        strings_add(arena, &address->headers,
                    arena_printf(arena, "x-amz-security-token: %s", token));
    return true;
}

static bool resolve_s3(struct arena *arena, const char *url, struct address *address,
                       struct error *err)
{
    const char *region =
        variable(arena, "AWS_REGION", variable(arena, "AWS_DEFAULT_REGION", "us-east-1"));
    const char *endpoint =
        variable(arena, "AWS_ENDPOINT_URL_S3", variable(arena, "AWS_ENDPOINT_URL", NULL));
    if (!is_made_of(region, strlen(region), "-_"))
        return error_usage(err, "AWS_REGION is '%.40s'; use a name such as eu-west-1", region);
    if (endpoint && !(http_is_url(endpoint) && check_web(endpoint, err)))
        return error_usage(err, "AWS_ENDPOINT_URL must be http[s]://HOST[:PORT]");

    const char *path = with_slash(arena, after_scheme(url));
    address->is_s3 = true;
    address->base = endpoint ? arena_printf(arena, "%s%s", with_slash(arena, endpoint), path)
                             : amazon_base(arena, path, region);
    return add_aws_keys(arena, region, address, err);
}

static bool add_credentials(struct arena *arena, bool credited, struct address *address,
                            struct error *err)
{
    const char *token = keys_get(TOKEN), *login = keys_get(LOGIN);
    if (!token && !login) {
        address->advice = "neither " TOKEN " nor " LOGIN " is set";
    } else if (!credited) {
        address->advice = "your credentials were not sent; name the host in credential_hosts";
    } else if (token && login) {
        return error_usage(err, "set " TOKEN " or " LOGIN ", not both");
    } else if (token) {
        address->advice = "check " TOKEN;
        strings_add(arena, &address->headers,
                    arena_printf(arena, "Authorization: Bearer %s", token));
    } else if (!strchr(login, ':')) {
        return error_usage(err, LOGIN " must be USER:PASSWORD");
    } else {
        address->advice = "check " LOGIN;
        address->user = arena_strndup(arena, login, strcspn(login, ":"));
        address->password = strchr(login, ':') + 1;
    }
    return true;
}

bool address_resolve(struct arena *arena, const char *url, bool credited, struct address *address,
                     struct error *err)
{
    if (!address_check(arena, url, err))
        return false;
    *address = (struct address){
        .label =
            arena_printf(arena, "%.*s%s", (int)(after_scheme(url) - url), url, after_login(url)),
        .base = with_slash(arena, url),
        .advice = "check the password in its URL",
    };
    if (text_starts(url, S3))
        return resolve_s3(arena, url, address, err);
    return after_login(url) != after_scheme(url) || add_credentials(arena, credited, address, err);
}
