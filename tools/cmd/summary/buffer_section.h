/* The summary's transfers, by buffer. */
#pragma once

#include "cmd/summary/sections.h"
#include "model/symbols/traffic.h"
#include "output/json.h"

/* A new table of the first rows. */
table *buffer_table(const struct profile *profile, const struct traffic *traffic, size_t most_rows);

void buffer_put_json(struct json_stream *stream, const struct traffic *traffic);
