/* What the lines of a compiler's log say, and which line of the program's source they mean. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum diagnostic_kind { DIAGNOSTIC_NONE, DIAGNOSTIC_ERROR, DIAGNOSTIC_WARNING, DIAGNOSTIC_NOTE };

/* The pointers lead into the log's line. */
struct diagnostic {
    enum diagnostic_kind kind;
    const char *file, *file_end;
    const char *place_end; /* of "file:12:5" */
    const char *message;   /* to the end of the line */
    unsigned line;
    bool is_own; /* the file is what drivers call the source that the program gave them */
};

struct diagnostic diagnostics_parse(const char *line, size_t length);

/* A new string of about `most` bytes. A longer log keeps first the errors in the program's own
 * source, then other errors, and then its start; it says where lines are missing. */
char *diagnostics_excerpt(const char *log, size_t most);

/* How a source's #line directives rename its lines, for the next function. The source must outlive
 * the array. */
GArray *diagnostics_renamings(const char *source);

/* The line of the source, from 1; or 0 if it is in another file, or several lines have that name.
 */
unsigned diagnostics_source_line(const GArray *renamings, const struct diagnostic *diagnostic);
