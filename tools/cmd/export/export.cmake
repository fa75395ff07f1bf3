tool_requires(sqlite3)
tool_embeds(sqlite_schema ${CMAKE_CURRENT_LIST_DIR}/schema.sql)
