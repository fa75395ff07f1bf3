#include "cmd/verify/ledger.h"

#include "replay/isolated.h"

#include <errno.h>
#include <unistd.h>

static off_t place_of(const struct resource *storage)
{
    return (off_t)(storage->serial * sizeof(struct ledger_entry));
}

struct ledger_entry ledger_get(const struct job *job, const struct resource *storage)
{
    struct ledger_entry entry = {0};
    if (pread(fileno(job->ledger), &entry, sizeof entry, place_of(storage)) < 0)
        isolated_fail("cannot read a temporary file: %s", g_strerror(errno));
    return entry;
}

void ledger_put(const struct job *job, const struct resource *storage, struct ledger_entry entry)
{
    if (pwrite(fileno(job->ledger), &entry, sizeof entry, place_of(storage)) != sizeof entry)
        isolated_fail("cannot write a temporary file: %s", g_strerror(errno));
}
