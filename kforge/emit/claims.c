#include "emit/claims.h"

#include "emit/header.h"

/* The symbol's name is the message, since that is all that a linker prints of it. */
static void add_claim(struct buffer *out, struct arena *arena, const char *function,
                      struct hash key)
{
    const char *symbol = arena_printf(
        arena, "\\\"%s is in two kforge projects: set namespace in one of them\\\"", function);
    buffer_printf(out,
                  "__asm__(\".pushsection .rodata.kforge,\\\"aG\\\",%%progbits,%s_%s,comdat\\n\"\n"
                  "        \".globl %s\\n\"\n"
                  "        \".hidden %s\\n\"\n"
                  "        \"%s: .byte 0\\n\"\n"
                  "        \".popsection\");\n",
                  function, key.hex, symbol, symbol, symbol);
}

char *claims_text(struct arena *arena, const struct emit_options *options)
{
    struct buffer out = {0};
    buffer_puts(&out, "/* " OUTPUT_MARK " */\n");
    for (size_t i = 0; i < options->kernel_count; i++) {
        const struct kernel *kernel = options->kernels[i].kernel;
        for (int gpu = 0; gpu < 2; gpu++)
            if (header_offers(options, kernel, gpu))
                add_claim(&out, arena, header_name(arena, options, kernel, gpu), kernel->key);
    }
    return buffer_finish(&out, arena);
}
