#include "cmd/export/database.h"

#include "ocltrace/vocabulary.h"
#include "output/safe.h"

#include <sqlite3.h>

extern const char sqlite_schema[];

struct database {
    struct atomic_file *output;
    sqlite3 *connection;
    sqlite3_stmt *inserts[TABLE_COUNT];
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

static sqlite3_stmt *prepare(struct database *database, const char *text)
{
    sqlite3_stmt *statement;
    require(database, sqlite3_prepare_v2(database->connection, text, -1, &statement, NULL));
    return statement;
}

static sqlite3_stmt *prepare_insert(struct database *database, const char *table)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "SELECT * FROM %s", table);
    sqlite3_stmt *query = prepare(database, text->str);
    g_string_printf(text, "INSERT INTO %s VALUES (?", table);
    for (int i = 1; i < sqlite3_column_count(query); i++)
        g_string_append(text, ", ?");
    sqlite3_finalize(query);
    return prepare(database, g_string_append_c(text, ')')->str);
}

struct database *database_open(struct atomic_file *output)
{
    static const char *const names[TABLE_COUNT] = {DATABASE_TABLES(API_WORD)};
    if (!output->path)
        atomic_file_abandon(output, "a database needs a regular file");
    struct database *database = g_new0(struct database, 1);
    database->output = output;
    database->text = g_string_new(NULL);
    g_autofree char *path = g_canonicalize_filename(output->path, NULL); /* never taken for a URI */
    require(database, sqlite3_open_v2(path, &database->connection,
                                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
    /* Nobody sees the file unless all goes well, so it needs no journal. */
    execute(database, "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF;"
                      "PRAGMA synchronous = OFF; BEGIN");
    execute(database, sqlite_schema);
    for (size_t table = 0; table < TABLE_COUNT; table++)
        database->inserts[table] = prepare_insert(database, names[table]);
    return database;
}

void database_close(struct database *database)
{
    for (size_t table = 0; table < TABLE_COUNT; table++)
        sqlite3_finalize(database->inserts[table]);
    execute(database, "COMMIT");
    require(database, sqlite3_close(database->connection));
    g_string_free(database->text, TRUE);
    g_free(database);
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

void database_row(struct database *database, enum database_table table, const struct cell *cells,
                  int count)
{
    sqlite3_stmt *row = database->inserts[table];
    g_assert(count == sqlite3_bind_parameter_count(row));
    for (int i = 0; i < count; i++)
        require(database, bind_cell(database, row, i + 1, &cells[i]));
    require(database, sqlite3_step(row));
    sqlite3_reset(row);
}
