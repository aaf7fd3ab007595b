#include "store/pins.h"

#include "base/file.h"
#include "store/bundle.h"

#include <stdlib.h>
#include <string.h>

static bool read_items(struct arena *arena, const char *path, struct pins *pins, struct error *err)
{
    struct bundle bundle;
    if (!bundle_read(arena, path, &bundle, err))
        return false;
    for (const struct bundle_item *item = bundle.items; pins->count < bundle.count; item++) {
        struct pin pin = {.text = item->text};
        if (!entry_decode(arena, pin.text, strlen(pin.text), &pin.entry, err))
            return error_at(err, item->where, "this entry cannot be used: %s", err->message);
        APPEND(arena, pins->items, pins->count, pin);
    }
    return true;
}

bool pins_read(struct arena *arena, const char *path, struct pins *pins, struct error *err)
{
    *pins = (struct pins){0};
    if (!file_exists(path) || read_items(arena, path, pins, err))
        return true;
    const char *cause = arena_strdup(arena, err->message);
    snprintf(err->message, sizeof err->message,
             "%s; restore the file, or remove it and run 'kforge lock'", cause);
    return false;
}

static int compare_pins(const void *left, const void *right)
{
    const struct entry *a = &((const struct pin *)left)->entry;
    const struct entry *b = &((const struct pin *)right)->entry;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->arch, b->arch);
}

bool pins_write(struct arena *arena, const char *path, struct pins pins, struct error *err)
{
    if (pins.count)
        qsort(pins.items, pins.count, sizeof *pins.items, compare_pins);
    struct strings texts = {0};
    for (size_t i = 0; i < pins.count; i++)
        strings_add(arena, &texts, pins.items[i].text);
    return bundle_write(path, texts, err);
}

bool pin_fits(const struct pin *pin, const struct kernel *kernel, const char *arch)
{
    const struct entry *entry = &pin->entry;
    return hash_equal(entry->key, kernel->key) && (!arch || text_equal(entry->arch, arch)) &&
           text_equal(entry->name, kernel->name) &&
           kernel_material_fits(kernel->material, entry->material) &&
           entry->winner_count == kernel->shape_count;
}

const struct pin *pins_find(struct pins pins, const struct kernel *kernel, const char *arch)
{
    for (size_t i = 0; i < pins.count; i++)
        if (pin_fits(&pins.items[i], kernel, arch))
            return &pins.items[i];
    return NULL;
}
