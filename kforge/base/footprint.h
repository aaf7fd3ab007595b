/* footprint.h: what a run has asked of the file system, so that a later run can tell that it would
 * be told the same. There is one record for the process, since any module may ask.
 *
 * base/file reports all that it does. Code that looks at a file with system calls of its own calls
 * footprint_ask first. Until footprint_start, and after a spoil, every call does nothing. */
#ifndef KFORGE_FOOTPRINT_H
#define KFORGE_FOOTPRINT_H

#include "base/hash.h"
#include "base/text.h"

enum footprint_kind {
    FOOTPRINT_FILE = 'f',    /* whether it is there, what it is, and a file's contents */
    FOOTPRINT_LISTING = 'l', /* the names in a folder */
    FOOTPRINT_LINKS = 'r',   /* where its links lead */
};

struct footprint {
    struct strings questions; /* each a kind's letter and a path */
    struct hash answers;
};

void footprint_start(void);

/* Call it before the path is used. It keeps errno. */
void footprint_ask(enum footprint_kind kind, const char *path);

/* The run did what another could not leave out: it wrote a file, started a program, used the
 * network or had something to tell. */
void footprint_spoil(void);

/* Brackets work that every run does again. */
void footprint_pause(void);
void footprint_resume(void);

/* Ends the record. False if it was spoilt, or if a file had changed so lately that a second change
 * within the same tick of the clock would not show. */
bool footprint_finish(struct arena *arena, struct footprint *footprint);

/* What the answers are now. */
struct hash footprint_ask_again(struct strings questions);

#endif
