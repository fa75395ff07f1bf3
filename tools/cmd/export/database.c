#include "cmd/export/database.h"

#include "output/safe.h"

#include <sqlite3.h>

extern const char sqlite_schema[];

/* Starting a statement costs more than a row does, so each takes as many as any SQLite allows. */
enum { MOST_CELLS = 999, MOST_TEXT = 1 << 20 };

struct held_cell {
    enum { HELD_NULL, HELD_NUMBER, HELD_TEXT } kind;
    int64_t number;
    size_t start, length; /* in the batch's text */
};

/* The rows of one table that are not inserted yet. */
struct batch {
    const char *table;
    int columns, count;
    struct held_cell cells[MOST_CELLS];
    GString *text;
    sqlite3_stmt *insert; /* for as many cells as the last batch had */
};

struct database {
    struct pool *pool;
    struct atomic_file *output;
    sqlite3 *connection;
    GPtrArray *batches;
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

static sqlite3_stmt *prepare_insert(struct database *database, const struct batch *batch)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "INSERT INTO %s VALUES (?", batch->table);
    for (int i = 1; i < batch->count; i++)
        g_string_append(text, i % batch->columns ? ",?" : "),(?");
    g_string_append_c(text, ')');
    sqlite3_stmt *statement;
    require(database, sqlite3_prepare_v2(database->connection, text->str, -1, &statement, NULL));
    return statement;
}

static int bind_cell(sqlite3_stmt *insert, const struct batch *batch, int index)
{
    const struct held_cell *cell = &batch->cells[index];
    if (cell->kind == HELD_TEXT)
        return sqlite3_bind_text64(insert, index + 1, batch->text->str + cell->start, cell->length,
                                   SQLITE_STATIC, SQLITE_UTF8);
    return cell->kind == HELD_NUMBER ? sqlite3_bind_int64(insert, index + 1, cell->number)
                                     : sqlite3_bind_null(insert, index + 1);
}

static void insert_batch(struct database *database, struct batch *batch)
{
    if (sqlite3_bind_parameter_count(batch->insert) != batch->count) {
        sqlite3_finalize(batch->insert);
        batch->insert = prepare_insert(database, batch);
    }
    sqlite3_stmt *insert = batch->insert;
    for (int i = 0; i < batch->count; i++)
        require(database, bind_cell(insert, batch, i));
    require(database, sqlite3_step(insert));
    sqlite3_reset(insert);
    batch->count = 0;
    g_string_truncate(batch->text, 0);
}

struct database *database_open(struct pool *pool, struct atomic_file *output)
{
    if (!output->path)
        atomic_file_abandon(output, "a database needs a regular file");
    struct database *database = POOL_NEW(pool, database, pool, output, .batches = pool_list(pool));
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
    EACH_PTR(struct batch, batch, database->batches)
        if (batch->count)
            insert_batch(database, batch);
    for (sqlite3_stmt *insert; (insert = sqlite3_next_stmt(database->connection, NULL));)
        sqlite3_finalize(insert);
    execute(database, "COMMIT");
    require(database, sqlite3_close(database->connection));
}

static struct batch *batch_of(struct database *database, const char *table, int columns)
{
    EACH_PTR(struct batch, batch, database->batches)
        if (batch->table == table || g_str_equal(batch->table, table))
            return batch;
    struct batch *batch = pool_keep(database->pool, g_new0(struct batch, 1), g_free);
    batch->table = table;
    batch->columns = columns;
    batch->text = pool_string(database->pool);
    g_ptr_array_insert(database->batches, 0, batch); /* the busiest tables come last */
    return batch;
}

static struct held_cell hold_cell(GString *text, const struct cell *cell)
{
    if (!cell->text)
        return (struct held_cell){cell->is_known ? HELD_NUMBER : HELD_NULL, .number = cell->number};
    size_t start = text->len;
    safe_append(text, cell->text, -1, SAFE_DATA);
    return (struct held_cell){HELD_TEXT, .start = start, .length = text->len - start};
}

void database_row(struct database *database, const char *table, const struct cell *cells, int count)
{
    struct batch *batch = batch_of(database, table, count);
    for (int i = 0; i < count; i++)
        batch->cells[batch->count++] = hold_cell(batch->text, &cells[i]);
    if (batch->count + count > MOST_CELLS || batch->text->len > MOST_TEXT)
        insert_batch(database, batch);
}
