/* A torque controller for one robot, written by robodyn export @VERSION@. Do not edit it.
 *
 * It is C99, needs only libm, allocates nothing and has no global state. Use each controller from
 * one thread at a time. Units are SI, and arrays are in the order of ROBODYN_JOINT_NAMES.
 */
#ifndef ROBODYN_CONTROLLER_H
#define ROBODYN_CONTROLLER_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A gripper's joint, if there is one, comes after those of the arm. */
#define ROBODYN_JOINTS @JOINTS@
#define ROBODYN_ARM_JOINTS @ARM_JOINTS@
#define ROBODYN_JOINT_NAMES {@JOINT_NAMES@}
/* If this is 1, output is position_array, and what robodyn_step writes to effort is positions. */
#define ROBODYN_COMMANDS_POSITIONS @COMMANDS_POSITIONS@

/* The bytes that the caller provides for a controller, aligned as malloc does. */
size_t robodyn_size(void);

/* With the exported parameters. The first step takes hold of the arm where it is. */
void robodyn_init(void *controller);

/* Call it for each state of the arm. With NULL for v, the velocities are estimated.
 *
 * The time is in seconds. If it goes back, or ahead by over @LONGEST_INTERVAL@ s, the motion is dropped. More
 * than @MOST_GAPS@ such steps in a row are the fault ROBODYN_CAUSE_CLOCK_JUMPED.
 *
 * Returns 0, or the fault's ROBODYN_CAUSE. In a fault it brakes and holds, so keep sending effort.
 * The exception is a first state that cannot be true. That leaves effort as it is, and the next
 * state counts as the first. */
int robodyn_step(void *controller, double time, const double *q, const double *v, double *effort);

/* Targets of a stream, which are clamped to the limits. A pose is xyz and an xyzw quaternion. One
 * that is not finite, or whose quaternion is not of about unit length, is ignored.
 * q has ROBODYN_ARM_JOINTS numbers. */
void robodyn_servo_joints(void *controller, const double *q);
void robodyn_servo_pose(void *controller, const double pose[7]);

/* Moves the gripper to a position in its range, or presses toward it with max_effort, for which 0
 * means gripper.max_effort. Returns 1, or 0 if there is no gripper, if it has had no state yet, or
 * if a number is not finite or the effort negative. */
int robodyn_grip(void *controller, double position, double max_effort);

/* What has come of the last grip. It is absent without a gripper or without its state. */
enum { ROBODYN_GRIP_ABSENT, ROBODYN_GRIP_MOVING, ROBODYN_GRIP_STALLED, ROBODYN_GRIP_REACHED };
int robodyn_grip_state(const void *controller);

/* Brakes and holds, and takes the next target. */
void robodyn_stop(void *controller);

void robodyn_reset_fault(void *controller);

/* All below is for hosts, and may change with each version of robodyn_ros. */

@CODES@
@RECORDS@
#define ROBODYN_TARGET_SIZE @TARGET_SIZE@

typedef struct {
    union {
        robodyn_settings named;
        double cells[@SETTINGS_SIZE@];
    } settings;
    union {
        robodyn_controller named;
        double cells[@STATE_SIZE@];
    } state;
    double command[ROBODYN_JOINTS];
    double scratch[@SCRATCH_SIZE@];
} robodyn_core;

typedef struct {
    const double *times, *segments, *targets;
    double *guided_path;
} robodyn_memories;

void robodyn_core_init(robodyn_core *core);

/* The parts of the step that the flags in the state's inputs select. */
void robodyn_core_run(robodyn_core *core, robodyn_memories memories, const double *q, const double *v);

#ifdef __cplusplus
}
#endif

#endif
