/* Finishes an audit, once its trace has been walked. */
#ifndef CMD_AUDIT_VERDICT_H
#define CMD_AUDIT_VERDICT_H

#include "cmd/audit/audit.h"

/* With `may_probe`, a trace of this host that holds no inventory gets one taken now. */
void verdict_reach(audit *self, const struct ocltrace *trace, bool may_probe);

#endif
