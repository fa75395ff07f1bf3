/* Fills the tables of schema.sql, a row at a time. Any failure abandons the file. */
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

/* Text if it has any, which is made valid UTF-8; else a number if that is known; else NULL. */
struct cell {
    bool is_known;
    int64_t number;
    const char *text;
};

/* A value that is not known is not evaluated. */
#define CELL_IF(is_known, value)                          \
    {                                                     \
        is_known, (is_known) ? (int64_t)(value) : 0, NULL \
    }
#define CELL(value) CELL_IF(true, value)
#define CELL_TEXT(text) \
    {                   \
        false, 0, text  \
    }

/* Takes a cell for each column, in order. */
#define DATABASE_ROW(database, table, ...)                            \
    database_row(database, table, (const struct cell[]){__VA_ARGS__}, \
                 (int)(sizeof((const struct cell[]){__VA_ARGS__}) / sizeof(struct cell)))
void database_row(struct database *database, enum database_table table, const struct cell *cells,
                  int count);

#endif
