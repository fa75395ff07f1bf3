#include "common/model/driver_message.h"

#include <string.h>

uint64_t driver_message_likeness(const char *text)
{
    uint64_t hash = 0;
    for (const char *at = text; *at; at++) {
        if (*at >= '0' && *at <= '9')
            at += strspn(at, "0123456789abcdefABCDEFx") - 1;
        else
            hash = hash * 1099511628211U + (unsigned char)*at;
    }
    return hash;
}
