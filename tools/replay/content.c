#include "replay/content.h"

bool content_read(const struct content *content, size_t offset, void *bytes, size_t size)
{
    uint64_t start = content->offset + offset;
    if (content->data)
        return data_read(content->process, content->data, start, bytes, size);
    return ocltrace_blob_read(content->process, content->blob, start, bytes, size) == size;
}
