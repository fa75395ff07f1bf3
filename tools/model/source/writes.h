/* Whether a kernel may write through a pointer, whatever its declaration promises. A compiler only
 * warns when an assignment or a call drops `const`, and says nothing of a cast or a union. */
#pragma once

#include "model/source/definitions.h"

/* False only if the text shows that nothing is stored through that parameter, nor through any
 * variable, function or macro that its value reaches. */
bool writes_may_go_through(const struct definitions *definitions, const char *kernel,
                           const char *parameter);
