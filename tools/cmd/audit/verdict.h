/* Finishes an audit, once its trace has been walked. */
#pragma once

#include "cmd/audit/audit.h"

/* With `may_probe`, a trace of this host that holds no inventory gets one taken now. */
void verdict_reach(audit *self, const struct ocltrace *trace, bool may_probe);
