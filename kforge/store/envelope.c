#include "store/envelope.h"

#include "base/json.h"
#include "base/text.h"
#include "store/entry.h"

#include <stdlib.h>
#include <string.h>

static const char MAGIC[] = ENVELOPE_MAGIC;
static const char CHECKSUM[] = "\nchecksum ";
static const char TEXT_MARK[] = "== ";
static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

static bool survives_editors(const char *line)
{
    for (const char *at = line; *at; at++)
        if ((unsigned char)*at < ' ' && *at != '\t')
            return false;
    return !text_ends(line, " ") && !text_ends(line, "\t");
}

static void write_line(struct arena *arena, const char *line, struct buffer *out)
{
    if (survives_editors(line)) {
        buffer_printf(out, "|%s%s\n", *line ? " " : "", line);
        return;
    }
    struct json *holder = json_new_array();
    json_put_string(holder, NULL, line);
    buffer_printf(out, "%s\n", json_print(arena, json_first(holder), false));
    json_free(holder);
}

/* Cuts the first line off `*rest`, which is NULL after the last one. */
static char *next_line(char **rest)
{
    return strsep(rest, "\n");
}

void envelope_write(const struct envelope *envelope, struct buffer *out)
{
    struct arena *arena = arena_new();
    struct buffer body = {0};
    buffer_printf(&body, "%s\n", envelope->json);
    for (size_t i = 0; i < envelope->text_count; i++) {
        buffer_printf(&body, "%s%s\n", TEXT_MARK, envelope->texts[i].name);
        for (char *rest = arena_strdup(arena, envelope->texts[i].text); rest;)
            write_line(arena, next_line(&rest), &body);
    }
    buffer_printf(out, "%s%d%s%s\n\n%s", MAGIC, ENTRY_FORMAT, CHECKSUM, hash_text(body.data).hex,
                  body.data);
    buffer_free(&body);
    arena_free(arena);
}

static void drop_trailing(struct buffer *text, const char *characters)
{
    size_t length = text->length;
    while (length && strchr(characters, text->data[length - 1]))
        length--;
    buffer_truncate(text, length);
}

char *envelope_as_written(struct arena *arena, const char *bytes, size_t length)
{
    char *rest = arena_strndup(arena, bytes, length);
    if (text_starts(rest, BYTE_ORDER_MARK))
        rest += strlen(BYTE_ORDER_MARK);

    struct buffer text = {0};
    while (rest) {
        buffer_puts(&text, next_line(&rest));
        drop_trailing(&text, " \t\r");
        buffer_putc(&text, '\n');
    }
    drop_trailing(&text, "\n");
    buffer_putc(&text, '\n');
    return buffer_finish(&text, arena);
}

/* Returns the body, or NULL. */
static char *check_head(struct arena *arena, char *text, struct error *err)
{
    long format = text_starts(text, MAGIC) ? strtol(text + strlen(MAGIC), NULL, 10) : 0;
    if (format > ENTRY_FORMAT) {
        (void)error_set(err, "it has format %ld, which needs a later kforge", format);
        return NULL;
    }
    char *end = strstr(text, "\n\n");
    if (format != ENTRY_FORMAT || !end) {
        (void)error_set(err, "it is no kforge entry");
        return NULL;
    }
    char *body = end + 2;
    end[1] = '\0';
    if (!strstr(text, arena_printf(arena, "%s%s\n", CHECKSUM, hash_text(body).hex))) {
        (void)error_set(err, "it does not match its checksum");
        return NULL;
    }
    return body;
}

static bool read_line(const char *line, struct buffer *text)
{
    if (text_equal(line, "|") || text_starts(line, "| ")) {
        buffer_puts(text, line + strnlen(line, 2));
        return true;
    }
    struct json *json = json_parse(line, strlen(line));
    const char *quoted = json_string(json, NULL, NULL);
    buffer_puts(text, quoted ? quoted : "");
    json_free(json);
    return quoted != NULL;
}

static bool at_text_end(const char *rest)
{
    return !rest || !*rest || text_starts(rest, TEXT_MARK);
}

static bool read_text(struct arena *arena, char **rest, struct envelope_text *found)
{
    found->name = next_line(rest) + strlen(TEXT_MARK);
    struct buffer text = {0};
    bool ok = true;
    for (const char *separator = ""; ok && !at_text_end(*rest); separator = "\n") {
        buffer_puts(&text, separator);
        ok = read_line(next_line(rest), &text);
    }
    found->text = buffer_finish(&text, arena);
    return ok;
}

bool envelope_read(struct arena *arena, const char *bytes, size_t length, struct envelope *envelope,
                   struct error *err)
{
    if (length > ENTRY_LIMIT)
        return error_set(err, "it is over the limit of %s", text_bytes(arena, ENTRY_LIMIT));
    if (!length || memchr(bytes, '\0', length))
        return error_set(err, "it is no kforge entry");
    char *body = check_head(arena, envelope_as_written(arena, bytes, length), err);
    if (!body)
        return false;

    *envelope = (struct envelope){.json = body};
    char *rest = strstr(body, arena_printf(arena, "\n%s", TEXT_MARK));
    if (rest)
        *rest++ = '\0';
    while (rest && *rest) {
        struct envelope_text text;
        if (!read_text(arena, &rest, &text))
            return error_set(err, "one of its texts has a malformed line");
        APPEND(arena, envelope->texts, envelope->text_count, text);
    }
    return true;
}

const char *envelope_find(const struct envelope *envelope, const char *name)
{
    for (size_t i = 0; i < envelope->text_count; i++)
        if (text_equal(envelope->texts[i].name, name))
            return envelope->texts[i].text;
    return NULL;
}
