/* NVIDIA's driver cuts its compiler's log at 4 KiB, so each kernel has to be built alone. */
#pragma once

/* The PTX without its other kernels and the driver's notes on them, as a new string. */
char *entry_alone(const char *ptx, const char *kernel);
