/* Written by robodyn export @VERSION@. Do not edit it. The step itself is at the end. */
#include "robodyn_controller.h"

#include <math.h>
#include <string.h>

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "Build this without -ffast-math: the checks for broken measurements need NaN."
#endif

/* One function of all the pieces would take minutes to compile. */
#ifdef __GNUC__
#define PIECE __attribute__((noinline)) static void
#else
#define PIECE static void
#endif

#define ABSENT 1e9  /* which the step takes as no number */
#define FARTHEST 1e6
#define LONGEST_INTERVAL @LONGEST_INTERVAL@
#define MOST_GAPS @MOST_GAPS@

typedef struct {
    robodyn_core core;
    double time, gaps;  /* the caller's last, and how many intervals in a row were too long */
    double target[ROBODYN_TARGET_SIZE];
    double guided_path[@GUIDED_SIZE@];
} plain;

static const double SETTINGS[] = @SETTINGS@;

static const double INPUTS[] = @INPUTS@;

static const double NO_PLAN[@SEGMENT_SIZE@] = {0};

static void body(const double *restrict q, const double *restrict v, double *restrict command,
                 const double *restrict settings, double *restrict state,
                 const double *restrict times, const double *restrict segments,
                 double *restrict guided_path, const double *restrict targets,
                 double *restrict scratch);

void robodyn_core_init(robodyn_core *core)
{
    memset(core, 0, sizeof *core);
    memcpy(core->settings.cells, SETTINGS, sizeof SETTINGS);
    memcpy(&core->state.named.inputs, INPUTS, sizeof INPUTS);
}

void robodyn_core_run(robodyn_core *core, robodyn_memories memories, const double *q, const double *v)
{
    double absent[ROBODYN_JOINTS];
    for (int k = 0; k < ROBODYN_JOINTS; k++) absent[k] = ABSENT;
    body(q ? q : absent, v ? v : absent, core->command, core->settings.cells, core->state.cells,
         memories.times, memories.segments, memories.guided_path, memories.targets, core->scratch);
}

static void run(plain *self, const double *q, const double *v)
{
    robodyn_inputs *inputs = &self->core.state.named.inputs;
    const robodyn_memories memories = {NO_PLAN, NO_PLAN, self->target, self->guided_path};
    inputs->hear = inputs->prepare = inputs->command = q != NULL;
    robodyn_core_run(&self->core, memories, q, v);
}

static void ask(plain *self, int kind, int flag)
{
    self->core.state.named.request.kind = kind;
    self->core.state.named.request.flag = flag;
    run(self, NULL, NULL);
}

static void aim(plain *self, int kind, const double *values, int count)
{
    robodyn_target *target = &self->core.state.named.inputs.target;
    for (int k = 0; k < count; k++) {
        if (!isfinite(values[k])) return;
    }
    memset(self->target, 0, sizeof self->target);
    for (int k = 0; k < count; k++) self->target[1 + k] = fmin(fmax(values[k], -FARTHEST), FARTHEST);
    target->kind = kind;
    target->rows = 1;
}

size_t robodyn_size(void)
{
    return sizeof(plain);
}

void robodyn_init(void *controller)
{
    plain *self = controller;
    memset(self, 0, sizeof *self);
    robodyn_core_init(&self->core);
    self->core.state.named.inputs.simulated = self->core.state.named.inputs.clockless = 1;
    ask(self, ROBODYN_ASK_ENABLE, 1);
}

/* A state that cannot be true leaves no trace, so that the next one is the first again. */
static int first_step(plain *self, const double *q, const double *v)
{
    robodyn_controller *state = &self->core.state.named;
    const robodyn_controller before = *state;
    int cause;
    run(self, q, v);
    if (state->commanded > 0) return 0;
    cause = (int)(state->fault.cause > 0 ? state->fault.cause : state->stream.trouble.cause);
    *state = before;
    return cause;
}

/* After a gap the step takes hold anew, so with gaps alone nothing would hold the arm. Where the
 * time stands still, it goes by its own count. */
static double usable_time(plain *self, double time)
{
    robodyn_controller *state = &self->core.state.named;
    const double interval = time - self->time;
    const int gap = state->commanded > 0 && !(interval >= 0 && interval <= LONGEST_INTERVAL);
    self->time = time;
    self->gaps = gap ? self->gaps + 1 : 0;
    if (self->gaps <= MOST_GAPS) return time;
    if (state->fault.cause == ROBODYN_CAUSE_NONE) {
        state->request.number = ROBODYN_CAUSE_CLOCK_JUMPED;
        ask(self, ROBODYN_ASK_ABANDON, 0);
    }
    return state->stream.fraction;
}

int robodyn_step(void *controller, double time, const double *q, const double *v, double *effort)
{
    plain *self = controller;
    const robodyn_controller *state = &self->core.state.named;
    int refusal;
    self->core.state.named.inputs.fraction = usable_time(self, time);
    if (state->commanded > 0) {
        run(self, q, v);
    } else if ((refusal = first_step(self, q, v))) {
        return refusal;
    }
    memcpy(effort, self->core.command, sizeof self->core.command);
    return (int)(state->fault.cause > 0 ? state->fault.cause : state->oscillation.cause);
}

void robodyn_servo_joints(void *controller, const double *q)
{
    aim(controller, ROBODYN_KIND_JOINTS, q, ROBODYN_ARM_JOINTS);
}

void robodyn_servo_pose(void *controller, const double pose[7])
{
    const double length = hypot(hypot(pose[3], pose[4]), hypot(pose[5], pose[6]));
    double unit[7];
    if (!@HAS_TOOL@ || !(fabs(length - 1) <= @QUATERNION_SLACK@)) return;
    for (int k = 0; k < 7; k++) unit[k] = k < 3 ? pose[k] : pose[k] / length;
    aim(controller, ROBODYN_KIND_POSE, unit, 7);
}

int robodyn_grip(void *controller, double position, double max_effort)
{
    robodyn_controller *state = &((plain *)controller)->core.state.named;
    if (!(state->gripper.heard > 0 && isfinite(position) && isfinite(max_effort) && max_effort >= 0)) {
        return 0;
    }
    state->request.position = position;
    state->request.max_effort = max_effort;
    ask(controller, ROBODYN_ASK_GRIP, 0);
    return state->refusal == ROBODYN_CAUSE_NONE;
}

int robodyn_grip_state(const void *controller)
{
    const robodyn_controller *state = &((const plain *)controller)->core.state.named;
    if (!(state->gripper.heard > 0)) return ROBODYN_GRIP_ABSENT;
    if (state->gripper.stalled > 0) return ROBODYN_GRIP_STALLED;
    return state->gripper.reached > 0 ? ROBODYN_GRIP_REACHED : ROBODYN_GRIP_MOVING;
}

void robodyn_stop(void *controller)
{
    ask(controller, ROBODYN_ASK_BRAKE, 1);
}

void robodyn_reset_fault(void *controller)
{
    ask(controller, ROBODYN_ASK_RESET_FAULT, 0);
}

@BODY@
