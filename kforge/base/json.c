#include "base/json.h"

#include <cjson/cJSON.h>
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const cJSON *unwrap(const struct json *value)
{
    return (const cJSON *)value;
}

static void *allocate(size_t size)
{
    return must_realloc(NULL, size);
}

/* With this allocator no cJSON call fails for want of memory. */
__attribute__((constructor)) static void use_fatal_allocator(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = allocate, .free_fn = free});
}

struct json *json_parse(const char *text, size_t length)
{
    const char *end = text;
    cJSON *value = cJSON_ParseWithLengthOpts(text, length, &end, false);
    while (value && end < text + length && isspace((unsigned char)*end))
        end++;
    if (value && end != text + length) {
        cJSON_Delete(value);
        return NULL;
    }
    return (struct json *)value;
}

char *json_print(struct arena *arena, const struct json *value, bool indented)
{
    char *printed = indented ? cJSON_Print(unwrap(value)) : cJSON_PrintUnformatted(unwrap(value));
    char *copy = arena_strdup(arena, printed ? printed : "null");
    cJSON_free(printed);
    return copy;
}

void json_free(struct json *value)
{
    cJSON_Delete((cJSON *)value);
}

bool json_is_object(const struct json *value)
{
    return cJSON_IsObject(unwrap(value));
}

bool json_is_array(const struct json *value)
{
    return cJSON_IsArray(unwrap(value));
}

const struct json *json_get(const struct json *object, const char *key)
{
    if (!key)
        return object;
    if (!json_is_object(object))
        return NULL;
    return (const struct json *)cJSON_GetObjectItemCaseSensitive(unwrap(object), key);
}

const char *json_string(const struct json *object, const char *key, const char *fallback)
{
    const cJSON *value = unwrap(json_get(object, key));
    return value && cJSON_IsString(value) ? value->valuestring : fallback;
}

double json_number(const struct json *object, const char *key, double fallback)
{
    const cJSON *value = unwrap(json_get(object, key));
    /* 1e999 reads as infinity, which could not be written back. */
    bool usable = value && cJSON_IsNumber(value) && isfinite(value->valuedouble);
    return usable ? value->valuedouble : fallback;
}

long long json_integer(const struct json *object, const char *key, long long fallback)
{
    double number = json_number(object, key, NAN);
    return fabs(number) < 0x1p63 ? (long long)number : fallback;
}

bool json_bool(const struct json *object, const char *key, bool fallback)
{
    const cJSON *value = unwrap(json_get(object, key));
    return cJSON_IsBool(value) ? cJSON_IsTrue(value) : fallback;
}

const char *json_copy_string(struct arena *arena, const struct json *object, const char *key,
                             const char *fallback)
{
    const char *text = json_string(object, key, NULL);
    return text ? arena_strdup(arena, text) : fallback;
}

const struct json *json_first(const struct json *container)
{
    return container ? (const struct json *)unwrap(container)->child : NULL;
}

const struct json *json_next(const struct json *element)
{
    return (const struct json *)unwrap(element)->next;
}

const char *json_key(const struct json *member)
{
    return unwrap(member)->string;
}

struct json *json_new_object(void)
{
    return (struct json *)cJSON_CreateObject();
}

struct json *json_new_array(void)
{
    return (struct json *)cJSON_CreateArray();
}

struct json *json_put(struct json *container, const char *key, struct json *value)
{
    if (key)
        cJSON_AddItemToObject((cJSON *)container, key, (cJSON *)value);
    else
        cJSON_AddItemToArray((cJSON *)container, (cJSON *)value);
    return value;
}

void json_put_string(struct json *container, const char *key, const char *text)
{
    json_put(container, key, (struct json *)(text ? cJSON_CreateString(text) : cJSON_CreateNull()));
}

void json_put_number(struct json *container, const char *key, double number)
{
    json_put(container, key, (struct json *)cJSON_CreateNumber(number));
}

void json_put_bool(struct json *container, const char *key, bool truth)
{
    json_put(container, key, (struct json *)cJSON_CreateBool(truth));
}

void json_put_measured(struct json *container, const char *key, double number)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.5g", number);
    json_put_number(container, key, strtod(digits, NULL));
}
