/* The program of `doctor -- COMMAND`: what goes wrong in its own process. */
#ifndef CMD_DOCTOR_TARGET_H
#define CMD_DOCTOR_TARGET_H

#include "cmd/doctor/doctor.h"

typedef struct patient {
    const char *name;
    char *directory; /* temporary: its trace, and the dynamic linker's logs */
    int wait_status;
    struct ocltrace *trace; /* NULL if it made no OpenCL call */
    GPtrArray *usages;
} patient;

/* Runs the command to its end, with its output on stderr. Returns NULL after saying why it cannot.
 */
patient *patient_run(char **argv);
void patient_free(patient *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(patient, patient_free)

/* Gives the doctor the program's loader, and this process its directory and its OpenCL variables,
 * so that the machine is examined as the program finds it. */
void patient_lend_surroundings(const patient *self, struct doctor *doctor);

/* Adds what the examination of the machine did not show. */
void patient_examine(const patient *self, struct doctor *doctor);

#endif
