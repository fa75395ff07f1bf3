/* What a kernel's arguments are, as its driver and its source tell. */
#pragma once

#include "values/elements.h"
#include "values/traits.h"

struct signature {
    unsigned traits; /* of enum kernel_trait */
    size_t count;
    struct signature_argument {
        const char *name, *declaration;     /* interned; "" if the driver does not say */
        const struct element_type *element; /* bytes, unless `is_known` */
        bool is_known, is_read_only;
    } at[];
};

struct signatures *signatures_new(void);

/* `kernel` was built from `spec` for `target`. If that is a binary, `source` may be what it was
 * made from. The answer lasts as long as the process. */
const struct signature *signatures_get(struct signatures *self,
                                       const struct build_spec_target *target,
                                       const struct build_spec *spec,
                                       const struct build_spec *source, cl_kernel kernel,
                                       const char *name);

/* For any index. */
const struct signature_argument *signature_at(const struct signature *signature, size_t index);
