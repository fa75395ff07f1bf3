#include "writer/census.h"

#include "common/format/census.h"
#include "common/settings/values.h"
#include "os/segment.h"

#include <limits.h>

void census_report(const char *address, enum census_step step)
{
    uint64_t id, cookie;
    const char *colon = address ? value_read_integer(address, &id) : NULL;
    if (colon == address || *colon != ':' || id > INT_MAX ||
        value_read_integer(colon + 1, &cookie) == colon + 1)
        return;
    struct segment segment = segment_attach((int)id);
    struct census *census = segment.bytes;
    if (!census)
        return;
    if (segment.size == sizeof *census && census->cookie == cookie)
        ++*(step == CENSUS_JOINED ? &census->joined : &census->accounted);
    segment_detach(segment);
}
