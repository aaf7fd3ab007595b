#include "provider/keys.h"

#include "base/buffer.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* Anything shorter is a placeholder for a local server, such as "none" or "ollama". Replacing such
 * a word would damage the code in an answer. */
enum { SHORTEST_SECRET = 12 };

/* One set for the process, as its environment is. */
static struct arena *storage;
static struct {
    const char *variable, *value;
} keys[] = {
    {.variable = "OPENAI_API_KEY"},      {.variable = "OPENROUTER_API_KEY"},
    {.variable = "ANTHROPIC_API_KEY"},   {.variable = "ANTHROPIC_AUTH_TOKEN"},
    {.variable = "GEMINI_API_KEY"},      {.variable = "GOOGLE_API_KEY"},
    {.variable = "KFORGE_REMOTE_TOKEN"}, {.variable = "KFORGE_REMOTE_LOGIN"},
};

void keys_withdraw(void)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        char *value = getenv(keys[i].variable);
        if (!value)
            continue;
        if (!storage)
            storage = arena_new();
        const char *key = text_trim(storage, value);
        keys[i].value = *key ? key : NULL;

        /* /proc/PID/environ shows the original bytes, whatever unsetenv does. */
        explicit_bzero(value, strlen(value));
        unsetenv(keys[i].variable);
    }
}

const char *keys_get(const char *variable)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_equal(keys[i].variable, variable))
            return keys[i].value;
    return NULL;
}

static const char *replace(struct arena *arena, const char *text, const char *key, const char *name)
{
    struct buffer result = {0};
    for (const char *found; (found = strstr(text, key)); text = found + strlen(key)) {
        buffer_add(&result, text, (size_t)(found - text));
        buffer_printf(&result, "[%s]", name);
    }
    buffer_puts(&result, text);
    return buffer_finish(&result, arena);
}

const char *keys_redact(struct arena *arena, const char *text)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].value && strlen(keys[i].value) >= SHORTEST_SECRET)
            text = replace(arena, text, keys[i].value, keys[i].variable);
    return text;
}
