/* host.h: this machine's clock, processors and memory. */
#ifndef KFORGE_HOST_H
#define KFORGE_HOST_H

#include <stddef.h>

/* Seconds from an arbitrary start; never steps back. */
double host_now(void);

/* The processors that this process may use, within its control group's quota. */
int host_cores(void);

/* The bytes that could be allocated now, within the control group's limit. */
size_t host_free_memory(void);

#endif
