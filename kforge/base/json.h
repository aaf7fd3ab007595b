/* json.h: JSON values, the adapter for cJSON.
 *
 * A value that was parsed or made is freed with json_free, unless it was put into another. Readers
 * accept NULL and values of the wrong type, and then give their fallback, so lookups chain. */
#ifndef KFORGE_JSON_H
#define KFORGE_JSON_H

#include "base/arena.h"

#include <stdbool.h>

struct json;

/* NULL unless all of the text is one value, nested at most 1000 deep. */
struct json *json_parse(const char *text, size_t length);
char *json_print(struct arena *arena, const struct json *value, bool indented);
void json_free(struct json *value);

bool json_is_object(const struct json *value);
bool json_is_array(const struct json *value);

/* With a NULL `key`, these read `object` itself. Strings are borrowed from the value. */
const struct json *json_get(const struct json *object, const char *key);
const char *json_string(const struct json *object, const char *key, const char *fallback);
double json_number(const struct json *object, const char *key, double fallback);
/* The fallback also stands for a number that no long long holds. */
long long json_integer(const struct json *object, const char *key, long long fallback);
bool json_bool(const struct json *object, const char *key, bool fallback);
/* As json_string, but copied into `arena`. */
const char *json_copy_string(struct arena *arena, const struct json *object, const char *key,
                             const char *fallback);

/* The elements of an array, or the members of an object with their keys. */
const struct json *json_first(const struct json *container);
const struct json *json_next(const struct json *element);
const char *json_key(const struct json *member);

struct json *json_new_object(void);
struct json *json_new_array(void);

/* These add a member to an object or, with a NULL `key`, an element to an array. json_put returns
 * `value`, which now belongs to the container. A NULL string or a non-finite number is null. */
struct json *json_put(struct json *container, const char *key, struct json *value);
void json_put_string(struct json *container, const char *key, const char *text);
void json_put_number(struct json *container, const char *key, double number);
void json_put_bool(struct json *container, const char *key, bool truth);
/* Keeps five digits: more than were measured would only clutter the stored files. */
void json_put_measured(struct json *container, const char *key, double number);

#endif
