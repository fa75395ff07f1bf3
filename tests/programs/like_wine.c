/* Does to its command line what Wine's loader does, and then launches a kernel. */
#include "support/program/rig.h"

#include <string.h>

int main(int argc, char **argv)
{
    char *end = argv[argc - 1] + strlen(argv[argc - 1]) + 1;
    size_t own = (size_t)(argv[1] - argv[0]);
    memmove(argv[0], argv[1], (size_t)(end - argv[1]));
    memset(end - own, 0, own);
    rig_setup();
    rig_work(1);
    rig_release();
}
