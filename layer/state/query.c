#include "state/query.h"

#include <stdlib.h>

typedef cl_int object_query(void *, cl_uint, size_t, void *, size_t *);
typedef cl_int device_query(void *, cl_device_id, cl_uint, size_t, void *, size_t *);

cl_int query_into(struct query query, cl_uint name, size_t room, void *value, size_t *size)
{
    void *real = query.loader->core[query.function].real;
    if (!real)
        return CL_INVALID_OPERATION;
    if (query.device)
        return ((device_query *)real)(query.object, query.device, name, room, value, size);
    return ((object_query *)real)(query.object, name, room, value, size);
}

void *query_copy(struct query query, cl_uint name, size_t *size)
{
    size_t room = 0;
    char *value = query_into(query, name, 0, NULL, &room) ? NULL : calloc(1, room + 1);
    if (value && room && query_into(query, name, room, value, NULL) != CL_SUCCESS) {
        free(value);
        value = NULL;
    }
    if (size)
        *size = value ? room : 0;
    return value;
}

uint64_t query_number(struct query query, cl_uint name, size_t width)
{
    uint64_t value = 0;
    return query_into(query, name, width, &value, NULL) == CL_SUCCESS ? value : 0;
}
