#include "cmd/console.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/host.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"
#define BOLD "\033[1m"
#define PLAIN "\033[m"

enum {
    USUAL_WIDTH = 80,
    LEAST_WIDTH = 20,
    LIVE_MARGIN = 3, /* room for an echoed "^C", which would otherwise wrap the live line */
};

struct console {
    enum note_level least;
    bool live, colour;
    pthread_t clock; /* runs if `live` */

    pthread_mutex_t mutex; /* guards the terminal and what follows */
    pthread_cond_t closing;
    bool closed;
    struct buffer head, tail; /* no head: no live line */
    double deadline;
};

static size_t terminal_width(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col >= LEAST_WIDTH ? size.ws_col
                                                                                      : USUAL_WIDTH;
}

/* Adds as much as `*room` allows, in ASCII, so that a byte is a column and the line cannot wrap. */
static void add_clipped(struct buffer *line, const char *text, size_t *room)
{
    for (; *text && *room; text++, --*room)
        buffer_putc(line, (char)(*text >= ' ' && *text <= '~' ? *text : ' '));
}

static void draw(const struct console *console)
{
    if (!console->head.length)
        return;
    struct buffer line = {0};
    size_t room = terminal_width() - LIVE_MARGIN;
    buffer_puts(&line, console->colour ? ERASE_LINE BOLD : ERASE_LINE);
    add_clipped(&line, console->head.data, &room);
    if (console->deadline > 0) {
        char left[64];
        int seconds = (int)ceil(fmax(console->deadline - host_now(), 0));
        snprintf(left, sizeof left, " | %d:%02d left", seconds / 60, seconds % 60);
        add_clipped(&line, left, &room);
    }
    buffer_puts(&line, console->colour ? PLAIN : "");
    add_clipped(&line, " | ", &room);
    add_clipped(&line, buffer_text(&console->tail), &room);
    fputs(line.data, stderr);
    buffer_free(&line);
}

static void erase(const struct console *console)
{
    if (console->head.length)
        fputs(ERASE_LINE, stderr);
}

/* A trial can take many seconds, in which the search reports nothing. */
static void *run_clock(void *context)
{
    struct console *console = context;
    pthread_mutex_lock(&console->mutex);
    while (!console->closed) {
        draw(console);
        struct timespec next;
        clock_gettime(CLOCK_REALTIME, &next);
        next.tv_sec++;
        pthread_cond_timedwait(&console->closing, &console->mutex, &next);
    }
    pthread_mutex_unlock(&console->mutex);
    return NULL;
}

/* Nothing needs saving: the journal is always up to date, and the reaper ends the children. */
static void on_interrupt(int number)
{
    static const char words[] = "kforge: interrupted; the next run resumes any search\n";
    file_write_all(STDERR_FILENO, words, sizeof words - 1);
    raise(number);
}

static void on_live_interrupt(int number)
{
    file_write_all(STDERR_FILENO, ERASE_LINE, sizeof ERASE_LINE - 1);
    on_interrupt(number);
}

/* A shell starts background jobs with the signal ignored, and then it stays so. */
static void catch_interrupt(void (*handler)(int))
{
    struct sigaction action;
    if (sigaction(SIGINT, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        sigaction(SIGINT, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESETHAND},
                  NULL);
}

struct console *console_open(struct arena *arena, enum note_level least)
{
    const char *term = getenv("TERM"), *no_colour = getenv("NO_COLOR");
    bool terminal = isatty(STDERR_FILENO) && term && !text_equal(term, "dumb");

    struct console *console = arena_alloc(arena, 1, sizeof *console);
    console->least = least;
    console->colour = terminal && !(no_colour && *no_colour);
    pthread_mutex_init(&console->mutex, NULL);
    pthread_cond_init(&console->closing, NULL);
    console->live = terminal && least <= NOTE_INFO &&
                    pthread_create(&console->clock, NULL, run_clock, console) == 0;
    catch_interrupt(console->live ? on_live_interrupt : on_interrupt);
    return console;
}

void console_close(struct console *console)
{
    console_hide(console);
    pthread_mutex_lock(&console->mutex);
    console->closed = true;
    pthread_cond_signal(&console->closing);
    pthread_mutex_unlock(&console->mutex);
    if (console->live)
        pthread_join(console->clock, NULL);
    buffer_free(&console->head);
    buffer_free(&console->tail);
}

/* Breaks one long line between words, and indents the rest further than its start. */
static void print_wrapped(const char *text)
{
    size_t width = terminal_width(), indent = 0, hang = strspn(text, " ") + 4;
    while (indent + strlen(text) > width && hang < width / 2) {
        const char *gap = memrchr(text, ' ', width - indent + 1);
        if (!gap || gap < text + hang)
            break;
        fprintf(stderr, "%*s%.*s\n", (int)indent, "", (int)(gap - text), text);
        text = gap + 1;
        indent = hang;
    }
    fprintf(stderr, "%*s%s\n", (int)indent, "", text);
}

static void show_note(void *context, enum note_level level, const char *text)
{
    struct console *console = context;
    if (level < console->least)
        return;
    const char *warning =
        console->colour ? "kforge: \033[1;35mwarning:" PLAIN " " : "kforge: warning: ";
    pthread_mutex_lock(&console->mutex);
    erase(console);
    if (level != NOTE_WARNING && console->live && !strchr(text, '\n'))
        print_wrapped(text);
    else
        fprintf(stderr, "%s%s\n", level == NOTE_WARNING ? warning : "", text);
    draw(console);
    pthread_mutex_unlock(&console->mutex);
}

struct notes console_notes(struct console *console)
{
    return (struct notes){show_note, console};
}

void console_live(struct console *console, const char *head, double deadline, const char *tail)
{
    if (!console->live)
        return;
    pthread_mutex_lock(&console->mutex);
    if (!*head)
        erase(console);
    buffer_truncate(&console->head, 0);
    buffer_puts(&console->head, head);
    buffer_truncate(&console->tail, 0);
    buffer_puts(&console->tail, tail);
    console->deadline = deadline;
    draw(console);
    pthread_mutex_unlock(&console->mutex);
}

void console_hide(struct console *console)
{
    console_live(console, "", 0, "");
}
