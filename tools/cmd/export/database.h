/* Fills the tables of schema.sql, a row at a time: add each column in order, then end the row.
 * Any failure abandons the draft. */
#ifndef CMD_EXPORT_DATABASE_H
#define CMD_EXPORT_DATABASE_H

#include "output/atomic_file.h"

#include <stdint.h>

/* clang-format off */
#define DATABASE_TABLES(X) \
    X(TABLE_PROCESSES, "processes") X(TABLE_THREADS, "threads") X(TABLE_DEVICES, "devices") \
    X(TABLE_BUILDS, "builds")       X(TABLE_CALLS, "calls")     X(TABLE_COMMANDS, "commands") \
    X(TABLE_MEMORY, "memory")       X(TABLE_MARKS, "marks")     X(TABLE_WARNINGS, "warnings")
/* clang-format on */

#define DATABASE_ENUMERATOR(enumerator, name) enumerator,
enum database_table { DATABASE_TABLES(DATABASE_ENUMERATOR) TABLE_COUNT };

struct database;

struct database *database_open(struct atomic_file *output);
void database_close(struct database *database);

void database_begin_row(struct database *database, enum database_table table);
void database_end_row(struct database *database);

/* An unknown number, and NULL text, are SQL's NULL. Text is made valid UTF-8. */
void database_maybe(struct database *database, bool is_known, int64_t number);
void database_text(struct database *database, const char *text);

static inline void database_number(struct database *database, int64_t number)
{
    database_maybe(database, true, number);
}

#endif
