/* tray.h: the folder of a batch, as files in OpenAI's Batch JSON Lines.
 *
 * requests.jsonl holds the requests that nobody has taken yet, and is the only file that we write.
 * Any other *.jsonl file may hold results, and requests: those were taken from requests.jsonl by
 * renaming it, and are under way. An open tray is locked, since many searches may share one. */
#ifndef KFORGE_TRAY_H
#define KFORGE_TRAY_H

#include "base/error.h"
#include "base/json.h"

struct tray_line {
    const char *id; /* its custom_id */
    const char *text;
    struct location where;
    enum { TRAY_OPEN, TRAY_TAKEN, TRAY_RESULT } kind;
};

struct tray {
    struct arena *arena;
    const char *requests_path;
    int lock;
    struct tray_line *lines; /* by file name, then in the file's order */
    size_t count;
};

/* Makes the folder if need be. Close the tray even after a failure. */
bool tray_open(struct tray *tray, const char *folder, struct error *err);
void tray_close(struct tray *tray);

/* Adds a request unless one with this id is open or taken. */
void tray_offer(struct tray *tray, const char *id, const struct json *request);

/* Rewrites requests.jsonl without those that were taken or answered, or removes it if that leaves
 * none. `open` gets how many are left. */
bool tray_save(const struct tray *tray, size_t *open, struct error *err);

#endif
