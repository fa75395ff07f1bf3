#include "cmd/export/database.h"

#include "output/safe.h"

#include <sqlite3.h>

extern const char sqlite_schema[];

struct database {
    struct atomic_file *output;
    sqlite3 *connection;
    GHashTable *inserts; /* statements, by the name of their table */
    GString *text;
};

static void require(struct database *database, int status)
{
    if (status != SQLITE_OK && status != SQLITE_DONE)
        atomic_file_abandon(database->output, sqlite3_errmsg(database->connection));
}

static void execute(struct database *database, const char *statements)
{
    require(database, sqlite3_exec(database->connection, statements, NULL, NULL, NULL));
}

static sqlite3_stmt *prepare_insert(struct database *database, const char *table, int columns)
{
    GString *text = database->text;
    g_string_printf(text, "INSERT INTO %s VALUES (?", table);
    for (int i = 1; i < columns; i++)
        g_string_append(text, ", ?");
    g_string_append_c(text, ')');
    sqlite3_stmt *statement;
    require(database, sqlite3_prepare_v2(database->connection, text->str, -1, &statement, NULL));
    g_hash_table_insert(database->inserts, (void *)table, statement);
    return statement;
}

struct database *database_open(struct pool *pool, struct atomic_file *output)
{
    if (!output->path)
        atomic_file_abandon(output, "a database needs a regular file");
    struct database *database = POOL_NEW(
        pool, database, output, NULL, pool_table(pool, g_str_hash, g_str_equal), pool_string(pool));
    g_autofree char *path = g_canonicalize_filename(output->path, NULL); /* never taken for a URI */
    require(database, sqlite3_open_v2(path, &database->connection,
                                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
    /* Nobody sees the file unless all goes well, so it needs no journal. */
    execute(database, "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF;"
                      "PRAGMA synchronous = OFF; BEGIN");
    execute(database, sqlite_schema);
    return database;
}

void database_close(struct database *database)
{
    for (sqlite3_stmt *insert; (insert = sqlite3_next_stmt(database->connection, NULL));)
        sqlite3_finalize(insert);
    execute(database, "COMMIT");
    require(database, sqlite3_close(database->connection));
}

static int bind_cell(struct database *database, sqlite3_stmt *row, int column,
                     const struct cell *cell)
{
    if (!cell->text)
        return cell->is_known ? sqlite3_bind_int64(row, column, cell->number)
                              : sqlite3_bind_null(row, column);
    safe_append(g_string_truncate(database->text, 0), cell->text, -1, SAFE_DATA);
    return sqlite3_bind_text64(row, column, database->text->str, database->text->len,
                               SQLITE_TRANSIENT, SQLITE_UTF8);
}

void database_row(struct database *database, const char *table, const struct cell *cells, int count)
{
    sqlite3_stmt *row = g_hash_table_lookup(database->inserts, table);
    if (!row)
        row = prepare_insert(database, table, count);
    for (int i = 0; i < count; i++)
        require(database, bind_cell(database, row, i + 1, &cells[i]));
    require(database, sqlite3_step(row));
    sqlite3_reset(row);
}
