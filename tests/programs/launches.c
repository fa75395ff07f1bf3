/* launches [COUNT [NAME]]: the plainest OpenCL program. Launches a kernel COUNT times, 10 unless
 * told. Its name is sc_add unless told. */
#include "support/program/rig.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    char source[1024];
    if (argc > 2) {
        snprintf(source, sizeof source, RIG_KERNEL("%s"), argv[2]);
        rig_setup_with(source, argv[2]);
    } else {
        rig_setup();
    }
    rig_work(argc > 1 ? (int)strtol(argv[1], NULL, 10) : 10);
    rig_release();
    return 0;
}
