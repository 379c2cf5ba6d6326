/* Reads rows of q, v and a pose, and writes the seconds that each step takes. A row whose pose is
 * not zero gives it as a target first. */
#define _POSIX_C_SOURCE 199309L
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "robodyn_controller.h"

int main(void)
{
    void *controller = malloc(robodyn_size());
    double row[2 * ROBODYN_JOINTS + 7], effort[ROBODYN_JOINTS], seconds;
    struct timespec start, end;
    robodyn_init(controller);
    for (int k = 0; fread(row, sizeof row, 1, stdin); k++) {
        robodyn_servo_pose(controller, row + 2 * ROBODYN_JOINTS);
        clock_gettime(CLOCK_MONOTONIC, &start);
        if (robodyn_step(controller, 1e-3 * k, row, row + ROBODYN_JOINTS, effort)) return 1;
        clock_gettime(CLOCK_MONOTONIC, &end);
        seconds = (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
        fwrite(&seconds, sizeof seconds, 1, stdout);
    }
    return 0;
}
