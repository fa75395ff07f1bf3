/* Two copies of the library in one process, such as an installed one and a newer build. */
#pragma once

#include <stdbool.h>

/* Whether another copy was loaded before this one, and so records the calls. */
bool copies_have_earlier(void);
