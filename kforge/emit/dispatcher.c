#include "emit/dispatcher.h"

#include "emit/fence.h"
#include "emit/guard.h"
#include "emit/output.h"
#include "emit/wrap.h"
#include "kernel/unit.h"

struct writer {
    struct arena *arena;
    const struct dispatcher *dispatcher;
    const char *arguments;
    struct guard *guards; /* by shape; zeroed until a winner needs it */
    struct buffer declarations, body;
};

static void declare(struct writer *writer, const char *entry)
{
    const struct dispatcher *dispatcher = writer->dispatcher;
    wrap_code(&writer->declarations, "%s%s;", dispatcher->gpu ? "extern \"C\" " : "",
              unit_declaration(writer->arena, dispatcher->kernel, entry, dispatcher->gpu));
}

/* "sm_90 at rows=4096 cols=65536" */
static const char *describe(const struct writer *writer, const struct route *route, size_t shape)
{
    const struct kernel *kernel = writer->dispatcher->kernel;
    const char *values = shape_text(writer->arena, kernel, &kernel->shapes[shape]);
    return arena_printf(writer->arena, "%s%s%s", route->arch.name, *values ? " at " : "", values);
}

static void try_winner(struct writer *writer, const struct route *route, size_t shape)
{
    struct guard *guard = &writer->guards[shape];
    if (!guard->call)
        *guard = guard_write(writer->arena, writer->dispatcher->kernel, shape);
    declare(writer, route->winners[shape]);
    wrap_code(&writer->declarations, "%sint %s" FENCE_SUFFIX "(void);",
              route->arch.gpu ? "extern \"C\" " : "", route->winners[shape]);

    struct buffer *out = &writer->body;
    wrap_code(out, "        if (kforge_admits(&kforge_call, %s) &&", guard->call);
    wrap_code(out, "            kforge_compiled(&kforge_call, %s" FENCE_SUFFIX "()) &&",
              route->winners[shape]);
    wrap_code(out, "            kforge_served(&kforge_call, %s(%s), \"%s\"))",
              route->winners[shape], writer->arguments, describe(writer, route, shape));
    buffer_puts(out, "            return kforge_call.status;\n");
}

static void note_reason(struct writer *writer, const char *reason, const char *subject)
{
    wrap_code(&writer->body, "        kforge_note(&kforge_call, \"%s %s\");", reason, subject);
}

static void open_route(struct writer *writer, struct arch arch)
{
    struct buffer *out = &writer->body;
    if (arch.gpu)
        wrap_code(
            out, "    if (kforge_holds(&kforge_call, kforge_level == %d, \"the GPU is not %s\")) {",
            arch.level, arch.name);
    else
        wrap_code(out, "    if (kforge_holds(&kforge_call, %s, \"the CPU is not %s\")) {",
                  arch.level ? arena_printf(writer->arena, "kforge_x86_level() >= %d", arch.level)
                             : "true",
                  arch.name);
}

/* The winners of another family of processors are not compiled, so they must not be named. */
static void try_route(struct writer *writer, const struct route *route)
{
    struct buffer *out = &writer->body;
    buffer_putc(out, '\n');
    if (!route->arch.gpu)
        buffer_printf(out, "#ifdef %s\n", route->arch.level ? "__x86_64__" : "__aarch64__");
    open_route(writer, route->arch);
    if (!route->searched)
        note_reason(writer, "nothing is cached for", route->arch.name);
    for (size_t i = 0; route->searched && i < writer->dispatcher->kernel->shape_count; i++) {
        if (route->winners[i])
            try_winner(writer, route, i);
        else
            note_reason(writer, "nothing faster was found for", describe(writer, route, i));
    }
    buffer_printf(out, "    }\n%s", route->arch.gpu ? "" : "#endif\n");
}

/* Only PyTorch can run a module, so its callers get an error instead. */
static void write_refusal(struct writer *writer)
{
    struct strings names = text_split(writer->arena, writer->arguments, ", ");
    wrap_code(&writer->body, "    (void)%s;", strings_join(writer->arena, names, ", (void)"));
    buffer_printf(&writer->body, "    return %d; /* cudaErrorNotSupported */\n", KERNEL_UNSERVED);
}

static void write_body(struct writer *writer, const char *name, const char *fallback)
{
    const struct dispatcher *dispatcher = writer->dispatcher;
    struct buffer *out = &writer->body;
    buffer_printf(out, "    struct kforge_call kforge_call = {\"%s\", 0, 0, {NULL}};\n", name);
    if (dispatcher->gpu)
        buffer_puts(out, "    const int kforge_level = kforge_gpu_level(&kforge_call);\n"
                         "    if (!kforge_level)\n"
                         "        return kforge_call.status;\n");
    for (size_t i = 0; i < dispatcher->route_count; i++)
        try_route(writer, &dispatcher->routes[i]);
    buffer_puts(out, "\n    kforge_fall_back(&kforge_call);\n");
    if (!fallback) {
        write_refusal(writer);
        return;
    }
    wrap_code(out, "    return %s(%s);", fallback, writer->arguments);
    declare(writer, fallback);
}

static void write_heading(struct buffer *out, const char *name, bool bridged, bool module)
{
    wrap_open_heading(out);
    wrap_paragraph(out, "",
                   "%s takes the first winner that was tested for the call, or else %s. A "
                   "guard returns its objection, or NULL.%s",
                   name, module ? "returns an error" : "the reference",
                   bridged ? " The reference is plain code, so what follows the dispatcher runs "
                             "it on copies in host memory."
                           : "");
    wrap_close_heading(out);
    buffer_puts(out, "#include \"" OUTPUT_HELPERS "\"\n#include \"" OUTPUT_HEADER "\"\n");
}

char *dispatcher_text(struct arena *arena, const struct dispatcher *dispatcher)
{
    const struct kernel *kernel = dispatcher->kernel;
    const char *name = dispatcher->name;
    bool bridged = dispatcher->gpu && kernel->language != LANGUAGE_CUDA && !kernel->module;
    struct unit bridge = bridged ? unit_bridge(arena, kernel) : (struct unit){0};
    struct writer writer = {
        .arena = arena,
        .dispatcher = dispatcher,
        .arguments = unit_arguments(arena, kernel, dispatcher->gpu),
        .guards = arena_alloc(arena, kernel->shape_count, sizeof *writer.guards),
    };
    write_body(&writer, name, bridged ? bridge.entry : dispatcher->reference);

    struct buffer out = {0};
    write_heading(&out, name, bridged, kernel->module != NULL);
    buffer_printf(&out, "\n%s", buffer_finish(&writer.declarations, arena));
    for (size_t i = 0; i < kernel->shape_count; i++)
        if (writer.guards[i].call)
            buffer_printf(&out, "\n%s", writer.guards[i].definition);
    buffer_putc(&out, '\n');
    wrap_code(&out, "%s", unit_declaration(arena, kernel, name, dispatcher->gpu));
    buffer_printf(&out, "{\n%s}\n", buffer_finish(&writer.body, arena));
    if (bridged)
        buffer_printf(&out, "\n%s", bridge.text);
    return buffer_finish(&out, arena);
}
