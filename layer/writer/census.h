/* Tells `ocltrace run`, if there is one, how this process fares. */
#pragma once

enum census_step {
    CENSUS_JOINED,   /* it uses OpenCL */
    CENSUS_ACCOUNTED /* the trace holds it, or counts it as unrecorded */
};

/* `address` is the value of OCLTRACE_CENSUS, and may be NULL or empty. */
void census_report(const char *address, enum census_step step);
