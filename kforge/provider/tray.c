#include "provider/tray.h"

#include "base/file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { FILE_LIMIT = 1 << 30 };

static const char requests_name[] = "requests.jsonl";

static bool bad_line(struct error *err, struct location where, const char *problem)
{
    error_fill(err, STATUS_FAILED, where, "%s", problem);
    return false;
}

static bool add_line(struct tray *tray, const char *text, struct location where, struct error *err)
{
    struct json *value = json_parse(text, strlen(text));
    bool is_object = json_is_object(value);
    bool is_result = json_get(value, "response") || json_get(value, "error");
    bool is_request = json_get(value, "method") && json_get(value, "body");
    const char *id = json_copy_string(tray->arena, value, "custom_id", NULL);
    json_free(value);

    bool ours = text_equal(where.file, tray->requests_path);
    if (!is_object)
        return bad_line(err, where, "this line is not one whole JSON object");
    if (!id)
        return bad_line(err, where, "this line has no \"custom_id\"");
    if (!is_result && !is_request)
        return bad_line(err, where, "this result has neither \"response\" nor \"error\"");
    if (is_result && ours)
        return bad_line(err, where,
                        "results belong in a file of another name, such as results.jsonl");

    APPEND(tray->arena, tray->lines, tray->count,
           (struct tray_line){id, text, where,
                              is_result ? TRAY_RESULT
                              : ours    ? TRAY_OPEN
                                        : TRAY_TAKEN});
    return true;
}

static bool add_lines(struct tray *tray, const char *path, const struct buffer *contents,
                      struct error *err)
{
    const char *at = buffer_text(contents);
    if (strlen(at) != contents->length)
        return bad_line(err, (struct location){.file = path}, "this file is not UTF-8 text");
    if (text_starts(at, "\xef\xbb\xbf"))
        at += 3;

    for (int number = 1; *at; number++) {
        size_t length = strcspn(at, "\r\n");
        bool blank = strspn(at, " \t") == length;
        if (!blank && !add_line(tray, arena_strndup(tray->arena, at, length),
                                (struct location){.file = path, .line = number}, err))
            return false;
        at += length;
        at += text_starts(at, "\r\n") ? 2 : *at != '\0';
    }
    return true;
}

static bool add_file(struct tray *tray, const char *path, struct error *err)
{
    struct buffer contents = {0};
    bool ok = file_read(path, FILE_LIMIT, &contents, err) && add_lines(tray, path, &contents, err);
    buffer_free(&contents);
    return ok;
}

static bool is_batch_file(const char *name)
{
    const char *extension = strrchr(name, '.');
    return name[0] != '.' && extension && strcasecmp(extension, ".jsonl") == 0;
}

bool tray_open(struct tray *tray, const char *folder, struct error *err)
{
    struct arena *arena = arena_new();
    *tray = (struct tray){
        .arena = arena,
        .requests_path = path_join(arena, folder, requests_name),
        .lock = -1,
    };
    if (!file_make_folders(folder, err))
        return false;
    tray->lock = file_lock(path_join(arena, folder, ".lock"), true, err);

    struct strings names;
    if (tray->lock < 0 || !file_list(arena, folder, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (is_batch_file(name) && !add_file(tray, path_join(arena, folder, name), err))
            return false;
    }
    return true;
}

void tray_close(struct tray *tray)
{
    if (tray->lock >= 0)
        close(tray->lock);
    arena_free(tray->arena);
}

void tray_offer(struct tray *tray, const char *id, const struct json *request)
{
    /* Services refuse JSON that is not UTF-8, and a comment in the user's source may not be. */
    const char *text = text_printable(tray->arena, json_print(tray->arena, request, false));
    APPEND(tray->arena, tray->lines, tray->count,
           (struct tray_line){.id = id, .text = text, .kind = TRAY_OPEN});
}

/* Of several open lines with one id, the first is the one that stays. */
static bool is_still_open(const struct tray *tray, size_t index)
{
    if (tray->lines[index].kind != TRAY_OPEN)
        return false;
    for (size_t i = 0; i < tray->count; i++)
        if ((i < index || tray->lines[i].kind != TRAY_OPEN) &&
            text_equal(tray->lines[i].id, tray->lines[index].id))
            return false;
    return true;
}

bool tray_save(const struct tray *tray, size_t *open, struct error *err)
{
    struct buffer contents = {0};
    *open = 0;
    for (size_t i = 0; i < tray->count; i++) {
        if (is_still_open(tray, i)) {
            buffer_printf(&contents, "%s\n", tray->lines[i].text);
            (*open)++;
        }
    }
    bool ok = true;
    if (*open)
        ok = file_update(tray->requests_path, contents.data, contents.length, NULL, err);
    else if (unlink(tray->requests_path) != 0 && errno != ENOENT)
        ok = error_set(err, "cannot remove %s: %s", tray->requests_path, strerror(errno));
    buffer_free(&contents);
    return ok;
}
