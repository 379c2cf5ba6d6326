/* Calls the exported functions as its input says, and answers each call. With the name of a node
 * and a flag for simulated time, it also opens a host. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "robodyn_host.h"

enum { STEP, SERVO_JOINTS, SERVO_POSE, STOP, RESET_FAULT, ACTIVATE, UPDATE, DEACTIVATE, GRIP, GRIPPER };

int main(int count, char **words)
{
    struct {
        double kind, time, has_v, has_wrench, six[7], q[ROBODYN_JOINTS], v[ROBODYN_JOINTS];
    } call;
    struct {
        double code, effort[ROBODYN_JOINTS];
    } answer;
    void *controller = malloc(robodyn_size());
    robodyn_host *host = count > 2 ? robodyn_host_open(words[1], atoi(words[2])) : NULL;
    if (count > 2 && !host) {
        perror("no mailbox");
        free(controller);
        return 1;
    }
    robodyn_init(controller);
    memset(&answer, 0, sizeof answer);
    while (fread(&call, sizeof call, 1, stdin)) {
        const robodyn_measurement state = {call.q, call.has_v > 0 ? call.v : NULL, NULL,
                                           call.has_wrench > 0 ? call.six : NULL};
        const int64_t nanoseconds = (int64_t)(1e9 * call.time + 0.5);
        answer.code = 0;
        switch ((int)call.kind) {
        case STEP: answer.code = robodyn_step(controller, call.time, call.q, state.v, answer.effort); break;
        case SERVO_JOINTS: robodyn_servo_joints(controller, call.q); break;
        case SERVO_POSE: robodyn_servo_pose(controller, call.six); break;
        case STOP: robodyn_stop(controller); break;
        case RESET_FAULT: robodyn_reset_fault(controller); break;
        case ACTIVATE: answer.code = robodyn_host_activate(host, state, answer.effort); break;
        case UPDATE: robodyn_host_update(host, nanoseconds, state, answer.effort); break;
        case DEACTIVATE: robodyn_host_deactivate(host, answer.effort); break;
        case GRIP: answer.code = robodyn_grip(controller, call.six[0], call.six[1]); break;
        case GRIPPER: answer.code = robodyn_grip_state(controller); break;
        }
        fwrite(&answer, sizeof answer, 1, stdout);
        fflush(stdout);
    }
    robodyn_host_close(host);
    free(controller);
    return 0;
}
