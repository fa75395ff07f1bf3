/* Fills the tables of schema.sql, a row at a time. Any failure abandons the file. */
#pragma once

#include "model/pool.h"
#include "output/atomic_file.h"

struct database;

struct database *database_open(struct pool *pool, struct atomic_file *output);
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

/* Takes the table's name, and a cell for each column, in order. */
#define DATABASE_ROW(database, table, ...)                            \
    database_row(database, table, (const struct cell[]){__VA_ARGS__}, \
                 (int)(sizeof((const struct cell[]){__VA_ARGS__}) / sizeof(struct cell)))
void database_row(struct database *database, const char *table, const struct cell *cells,
                  int count);
