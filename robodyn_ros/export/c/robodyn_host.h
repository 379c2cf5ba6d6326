/* Hosts the exported step in a real-time loop on Linux, and serves a robodyn_controller node
 * through a mailbox in shared memory. Written by robodyn export @VERSION@. Do not edit it.
 *
 * Call these functions from one thread at a time.
 */
#ifndef ROBODYN_HOST_H
#define ROBODYN_HOST_H

#include <stdint.h>

#include "robodyn_controller.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ROBODYN_USES_EFFORTS @USES_EFFORTS@  /* whether the exported parameters ask for measured ones */

typedef struct robodyn_host robodyn_host;

/* All but q may be NULL. */
typedef struct {
    const double *q, *v, *efforts, *wrench;
} robodyn_measurement;

/* For the node of this full name. Returns NULL and sets errno if it fails: EBUSY if another host
 * serves that node. In simulated time, which may pause, an update can wait for a request. */
robodyn_host *robodyn_host_open(const char *node, int simulated);

/* Gives a first command, and returns 0. Or returns the ROBODYN_CAUSE for which it cannot hold. */
int robodyn_host_activate(robodyn_host *host, robodyn_measurement state, double *command);

/* One cycle. It never blocks, allocates or logs, and always gives a command. */
void robodyn_host_update(robodyn_host *host, int64_t nanoseconds, robodyn_measurement state,
                         double *command);

/* Gives the last command: gravity alone, which is zero for a robot that adds gravity itself. */
void robodyn_host_deactivate(robodyn_host *host, double *command);

void robodyn_host_close(robodyn_host *host);

#ifdef __cplusplus
}
#endif

#endif
