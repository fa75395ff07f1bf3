#include "cmd/top/view.h"
#include "output/message.h"
#include "output/text.h"

#include <curses.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum { READING_US = 250000, ALERT_COLOUR = 1 };

/* Text is laid out for TEXT_COLUMNS, so a narrower screen is given a margin that it leaves out. */
static int margin(void)
{
    enum { NARROWEST = 30 };
    return TEXT_COLUMNS - CLAMP(COLS - 1, NARROWEST, TEXT_COLUMNS);
}

static GStrv lay_out(const struct activity *activity, size_t most_kernels)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return g_strsplit("", "\n", -1);
    view_print(activity, out, margin(), most_kernels);
    fclose(out);
    GStrv lines = g_strsplit(g_strchomp(text), "\n", -1);
    free(text);
    return lines;
}

/* The kernels take the rows that the rest leaves. */
static GStrv fit(const struct activity *activity, int rows)
{
    int kernels = MIN((int)activity->kernels->len, rows);
    g_auto(GStrv) lines = lay_out(activity, (size_t)kernels);
    int excess = (int)g_strv_length(lines) - rows;
    if (excess <= 0)
        return g_steal_pointer(&lines);
    bool needs_count = kernels == (int)activity->kernels->len;
    return lay_out(activity, (size_t)MAX(1, kernels - excess - needs_count));
}

static void draw(const struct activity *activity, bool is_paused)
{
    int rows = MAX(LINES - 1, 1);
    g_auto(GStrv) lines = fit(activity, rows);
    erase();
    for (int row = 0; row < rows && lines[row]; row++) {
        const char *line = lines[row] + MIN((size_t)margin(), strlen(lines[row]));
        bool is_title = row > 0 && !*lines[row - 1];
        if (g_str_has_prefix(line, VIEW_ALERT))
            attr_set(A_BOLD, ALERT_COLOUR, NULL);
        else
            attr_set(is_title ? A_UNDERLINE : A_NORMAL, 0, NULL);
        mvinsstr(row, 0, line); /* which cuts a long line, where adding it would wrap */
    }
    attr_set(A_DIM, 0, NULL);
    mvinsstr(rows, 0, is_paused ? "Paused. Space goes on, q quits." : "Space pauses, q quits.");
    refresh();
}

static bool has_hung_up(void)
{
    struct pollfd input = {.fd = STDIN_FILENO};
    return poll(&input, 1, 0) > 0;
}

static void converse(struct activity *activity, int interval_ms)
{
    bool is_paused = false;
    for (int key = ERR; key != 'q' && key != 'Q' && !has_hung_up(); key = getch()) {
        is_paused ^= key == ' ';
        if (!is_paused)
            activity_update(activity, READING_US);
        draw(activity, is_paused);
        timeout(activity->is_behind && !is_paused ? 0 : interval_ms);
    }
}

bool screen_show(struct activity *activity, int interval_ms)
{
    SCREEN *screen = newterm(NULL, stdout, stdin);
    if (!screen) {
        message_error("the terminal's type, in TERM, is unknown; --once prints a single view");
        return false;
    }
    cbreak();
    noecho();
    curs_set(0);
    if (*text_colour(stdout, TEXT_WARNING) && start_color() == OK && use_default_colors() == OK)
        init_pair(ALERT_COLOUR, COLOR_YELLOW, -1);
    converse(activity, interval_ms);
    endwin();
    delscreen(screen);
    return true;
}
