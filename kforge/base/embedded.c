#include "base/embedded.h"

#include "base/text.h"

#include <assert.h>

const char *embedded_text(const char *path)
{
    const char *text = NULL;
    for (size_t i = 0; i < embedded_count && !text; i++)
        if (text_equal(embedded_files[i].path, path))
            text = embedded_files[i].text;
    assert(text && "the Makefile embeds every file that the code names");
    return text;
}
