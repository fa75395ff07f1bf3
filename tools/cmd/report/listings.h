/* A build's log and source on the page. The places that the log names lead into the source. */
#pragma once

#include "cmd/report/sections.h"

/* One build's texts. */
struct listings {
    const struct html_page *page;
    const char *source_id; /* this and the source are NULL if the page cannot have it */
    char *source;
    uint64_t source_size;
    GArray *renamings;
    GArray *wanted; /* of unsigned: the source's lines that links have led to */
};

/* Unless the build failed, it reads no more of the source than `most_bytes`. */
struct listings listings_open(const struct html_page *page, const struct build_cost *cost,
                              size_t most_bytes);
void listings_close(struct listings *listings);

/* A short list of the errors that lie in the source itself, and then the log. */
void listings_write_log(struct listings *listings, const char *log);

/* Writes whole lines while there is room, and beyond that those around the wanted ones. */
void listings_write_source(struct listings *listings, size_t room);
