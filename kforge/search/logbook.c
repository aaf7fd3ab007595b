#include "search/logbook.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const size_t LARGEST_FILE = (size_t)1 << 30;

static bool take_record(struct logbook *book, const struct json *record, int line,
                        struct error *err)
{
    struct location where = {.file = book->path, .line = line};
    long long format = json_integer(record, "format", 0);
    if (line == 1 && format > book->format)
        error_fill(err, STATUS_FAILED, where,
                   "this is format %lld, and this kforge reads up to %d; use a newer one", format,
                   book->format);
    else if (line == 1 ? format < 1 : !record || !book->apply(book->context, record))
        error_fill(err, STATUS_FAILED, where,
                   "this record is damaged; remove it and the lines after it to go on from there");
    else
        return true;
    return false;
}

static bool take_lines(struct logbook *book, const struct buffer *file, struct error *err)
{
    bool ok = true;
    for (int line = 1; ok && book->length < file->length; line++) {
        const char *start = file->data + book->length;
        const char *newline = memchr(start, '\n', file->length - book->length);
        size_t length = newline ? (size_t)(newline - start) + 1 : file->length - book->length;
        struct json *record = json_parse(start, length);
        if (!record && !newline)
            break;
        ok = strspn(start, " \t\r\n") >= length || take_record(book, record, line, err);
        json_free(record);
        book->length += length;
        book->unterminated = !newline;
    }
    return ok;
}

bool logbook_read(struct logbook *book, struct error *err)
{
    struct buffer file = {0};
    bool ok = file_read(book->path, LARGEST_FILE, &file, err) ? take_lines(book, &file, err)
                                                              : errno == ENOENT;
    buffer_free(&file);
    return ok;
}

struct json *logbook_record(const char *kind)
{
    struct json *record = json_new_object();
    json_put_string(record, "record", kind);
    return record;
}

static bool append(struct logbook *book, struct arena *arena, const char *line, struct error *err)
{
    const char *lead = book->unterminated ? "\n" : "";
    if (book->length == 0) {
        if (!file_make_folders(path_folder(arena, book->path), err))
            return false;
        lead = arena_printf(arena, "{\"format\":%d}\n", book->format);
    }
    const char *text = arena_printf(arena, "%s%s\n", lead, line);
    int fd = open(book->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    bool ok = fd >= 0 && ftruncate(fd, (off_t)book->length) == 0 &&
              file_write_all(fd, text, strlen(text));
    if ((fd >= 0 && close(fd) != 0) || !ok)
        return error_set(err, "cannot write %s: %s", book->path, strerror(errno));
    book->length += strlen(text);
    book->unterminated = false;
    return true;
}

bool logbook_add(struct logbook *book, struct json *record, struct error *err)
{
    struct arena *arena = arena_new();
    const char *line = json_print(arena, record, false);
    struct json *reread = json_parse(line, strlen(line));
    bool ok = append(book, arena, line, err) &&
              (book->apply(book->context, reread) ||
               error_set(err, "%s: kforge wrote a record that it cannot read", book->path));
    json_free(reread);
    json_free(record);
    arena_free(arena);
    return ok;
}
