#include "model/tags.h"

#include "trace/containers.h"

struct tag {
    uint64_t id;
    void *pointer;
};

/* A command with no id finishes before another is enqueued. */
void tags_put(struct tags *tags, const struct work *work, void *pointer)
{
    if (!tags->earlier.key_size)
        tags->earlier = TABLE_OF(struct tag, id);
    if (tags->latest && !table_find(&tags->earlier, &tags->latest_id))
        table_add(&tags->earlier, NEW(tag, tags->latest_id, tags->latest));
    tags->latest_id = work->id;
    tags->latest = pointer;
}

void *tags_take(struct tags *tags, const struct work *work)
{
    if (tags->latest && tags->latest_id == work->id)
        return g_steal_pointer(&tags->latest);
    g_autofree struct tag *tag = tags->earlier.count ? table_take(&tags->earlier, &work->id) : NULL;
    return tag ? tag->pointer : NULL;
}

void tags_clear(struct tags *tags)
{
    table_clear(&tags->earlier, g_free);
    tags->latest = NULL;
}
