/* Memory checkers that may be running the program. They know its memory to the byte, and report
 * any read of ours that the program could not have made. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool checkers_have_valgrind(void);

/* False if Memcheck or AddressSanitizer would object to our using these bytes. */
bool checkers_allow(const void *data, size_t size);
