/* python.h: Python source as logical lines, without comments or layout. Pure.
 *
 * It knows strings, brackets and indentation, and leaves it to Python to say what is wrong. */
#ifndef KFORGE_PYTHON_H
#define KFORGE_PYTHON_H

#include "base/text.h"

struct python_line {
    const char *code; /* with a space only where two words would otherwise join */
    int depth;        /* of its block */
    size_t offset;
};

struct python {
    struct python_line *lines;
    size_t line_count;
    size_t *comments; /* the offset of each '#' that starts a line outside brackets */
    size_t comment_count;
};

/* `text` has \n for every line end. */
struct python python_read(struct arena *arena, const char *text);

/* The same program, in one spelling for all ways of laying it out. */
char *python_code(struct arena *arena, struct python python);

/* The dotted names that its import statements may load, at any depth of blocks, with the leading
 * dots of relative ones: `from .a import b` gives ".a" and ".a.b". */
struct strings python_imports(struct arena *arena, struct python python);

/* NULL unless the line opens a class, outside any block, whose name is ASCII. */
const char *python_class_name(struct arena *arena, const struct python_line *line);

#endif
