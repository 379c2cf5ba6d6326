/* Written by robodyn export @VERSION@. Do not edit it.
 *
 * Each update serves the node's letter, if there is one. A thread watches for the node, and serves
 * letters while no updates come, so that the node always gets its answer.
 */
#define _GNU_SOURCE
#include "robodyn_host.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define MAX_SEGMENTS @MAX_SEGMENTS@
#define MAX_ROWS @MAX_ROWS@
#define COMMANDS @COMMANDS@
#define HOST_BYTE @HOST_BYTE@
#define NODE_BYTE @NODE_BYTE@
#define NAP 1000000     /* ns */
#define STALLED 0.25    /* s without an update, after which the thread may delay one */
#define PAUSED 0.002    /* likewise, in simulated time */

@RECORDS@
static const double IDENTITY[] = @IDENTITY@;

struct robodyn_host {
    robodyn_core core;
    double targets[MAX_ROWS * ROBODYN_TARGET_SIZE];
    double last[ROBODYN_JOINTS];  /* command, which only the caller's thread touches */
    double taken, writings, wrenches, updated;
    robodyn_mailbox *box;
    int file, slot, simulated, owes_answer;
    char busy, closing;
    pthread_t thread;
    char path[256];
};

static double load(const double *shared)
{
    double value;
    __atomic_load(shared, &value, __ATOMIC_ACQUIRE);
    return value;
}

static void store(double *shared, double value)
{
    __atomic_store(shared, &value, __ATOMIC_RELEASE);
}

static double steady(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void nap(long nanoseconds)
{
    const struct timespec span = {0, nanoseconds};
    nanosleep(&span, NULL);
}

/* Of the step, for one thread. */
static int claim(robodyn_host *host, int wait)
{
    while (__atomic_test_and_set(&host->busy, __ATOMIC_ACQUIRE)) {
        if (!wait) return 0;
        nap(NAP / 20);
    }
    return 1;
}

static void release(robodyn_host *host)
{
    __atomic_clear(&host->busy, __ATOMIC_RELEASE);
}

/* Without q it serves a request alone. If it is `bounded`, it tries only one way to brake. */
static void run(robodyn_host *host, const double *q, const double *v, int bounded)
{
    robodyn_controller *state = &host->core.state.named;
    const robodyn_plan *plan = &host->box->plans[host->slot];
    const robodyn_memories memories = {plan->times, plan->segments, host->targets,
                                       host->box->guided_path};
    state->inputs.hear = state->inputs.command = q != NULL;
    state->inputs.prepare = bounded;
    robodyn_core_run(&host->core, memories, q, v);
}

static void ask(robodyn_host *host, int kind, int bounded)
{
    host->core.state.named.request.kind = kind;
    run(host, NULL, NULL, bounded);
}

/* The node plans on from a stop, so it gets the record of the call in which that is found. */
static void answer(robodyn_host *host)
{
    if (host->owes_answer && !(host->core.state.named.braking.searching > 0)) {
        host->box->answer = host->core.state.named;
        host->owes_answer = 0;
        store(&host->box->answered, host->taken);
    }
}

static void take_letter(robodyn_host *host, int bounded)
{
    robodyn_mailbox *box = host->box;
    robodyn_controller *state = &host->core.state.named;
    const robodyn_letter letter = box->letter;
    const int follows = letter.request.kind == ROBODYN_ASK_FOLLOW;
    state->inputs.mounting = letter.mounting;
    if (letter.target.kind > 0 && letter.target.rows >= 1 && letter.target.rows <= MAX_ROWS) {
        state->inputs.target = letter.target;
        memcpy(host->targets, box->targets,
               (size_t)letter.target.rows * ROBODYN_TARGET_SIZE * sizeof(double));
    }
    if (letter.request.kind == ROBODYN_ASK_RETUNE) host->core.settings.named = box->settings;
    if (follows && !(letter.request.segments <= MAX_SEGMENTS)) return;
    state->request = letter.request;
    run(host, NULL, NULL, bounded);
    if (follows && state->refusal == ROBODYN_CAUSE_NONE) {
        host->slot = 1 - host->slot;
        box->slot = host->slot;
    }
}

static void serve(robodyn_host *host, int bounded)
{
    robodyn_controller *state = &host->core.state.named;
    const double asked = load(&host->box->asked);
    if (asked != host->taken) {
        host->taken = asked;
        host->owes_answer = 1;
        take_letter(host, bounded);
    } else if (host->owes_answer && !bounded) {
        ask(host, ROBODYN_ASK_NOTHING, 0);
    }
    answer(host);
    state->inputs.has_planner = load(&host->box->attended);
    if (!(state->inputs.has_planner > 0) && state->activation == ROBODYN_ACTIVATION_ENABLED) {
        ask(host, ROBODYN_ASK_DISABLE, bounded);
    }
}

/* What the node has heard, unless it is writing that just now. */
static void sense(robodyn_host *host)
{
    robodyn_inputs *inputs = &host->core.state.named.inputs;
    const double writings = load(&host->box->sensed.writings);
    robodyn_sensed sensed;
    if (writings == host->writings || (long long)writings % 2) return;
    sensed = host->box->sensed;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    if (writings != load(&host->box->sensed.writings)) return;
    memcpy(inputs->posture, sensed.posture, sizeof sensed.posture);
    if (sensed.wrenches != host->wrenches) {
        memcpy(inputs->wrench, sensed.wrench, sizeof sensed.wrench);
        inputs->has_wrench = 1;
    }
    host->writings = writings;
    host->wrenches = sensed.wrenches;
}

static void step(robodyn_host *host, int64_t nanoseconds, double now, robodyn_measurement state)
{
    robodyn_inputs *inputs = &host->core.state.named.inputs;
    inputs->seconds = (double)(nanoseconds / 1000000000);
    inputs->fraction = 1e-9 * (double)(nanoseconds % 1000000000);
    inputs->now = now;
    if (state.efforts) {
        memcpy(inputs->efforts, state.efforts, sizeof inputs->efforts);
        inputs->has_efforts = 1;
    }
    if (state.wrench) {
        memcpy(inputs->wrench, state.wrench, sizeof inputs->wrench);
        inputs->has_wrench = 1;
    }
    run(host, state.q, state.v, 1);
}

static void report(robodyn_host *host, double began)
{
    const robodyn_controller *state = &host->core.state.named;
    const double count = host->box->commanded;
    robodyn_command *row = &host->box->commands[(unsigned long long)count % COMMANDS];
    row->seconds = state->inputs.seconds;
    row->fraction = state->inputs.fraction;
    memcpy(row->position, state->outputs.position, sizeof row->position);
    memcpy(row->velocity, state->outputs.velocity, sizeof row->velocity);
    memcpy(row->effort, state->outputs.effort, sizeof row->effort);
    memcpy(row->feedforward, state->outputs.feedforward, sizeof row->feedforward);
    row->gripper = state->gripper.effort;
    memcpy(row->measured_position, state->stream.raw, sizeof row->measured_position);
    memcpy(row->measured_velocity, state->stream.v, sizeof row->measured_velocity);
    row->took = steady() - began;
    store(&host->box->commanded, count + 1);
}

static int lock(int file, int action, off_t byte)
{
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(file, action, &range) == 0 ? range.l_type : -1;
}

static void *attend(void *argument)
{
    robodyn_host *host = argument;
    while (!__atomic_load_n(&host->closing, __ATOMIC_ACQUIRE)) {
        const int idle = !(load(&host->box->active) > 0) ||
                         steady() - load(&host->updated) > (host->simulated ? PAUSED : STALLED);
        store(&host->box->attended, lock(host->file, F_OFD_GETLK, NODE_BYTE) == F_WRLCK);
        if (idle && claim(host, 0)) {
            serve(host, 0);
            release(host);
        }
        nap(NAP);
    }
    return NULL;
}

/* A new file, so that a node which has the old one cannot take it for ours. Returns an errno. */
static int create(robodyn_host *host, const char *node)
{
    const char *domain = getenv("ROS_DOMAIN_ID");
    int old, start, size = (int)sizeof host->path;
    start = snprintf(host->path, (size_t)size, "/dev/shm/robodyn-%u-", (unsigned)geteuid());
    if (snprintf(host->path + start, (size_t)(size - start), "%s%s",
                 domain && *domain ? domain : "0", node) >= size - start) {
        return ENAMETOOLONG;
    }
    for (char *slash = host->path + start; (slash = strchr(slash, '/'));) *slash = '.';
    if ((old = open(host->path, O_RDWR | O_NOFOLLOW | O_CLOEXEC)) >= 0) {
        const int unused = lock(old, F_OFD_SETLK, HOST_BYTE) >= 0;
        if (unused) unlink(host->path);
        close(old);
        if (!unused) return EBUSY;
    }
    host->file = open(host->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (host->file < 0) return errno;
    if (lock(host->file, F_OFD_SETLK, HOST_BYTE) < 0) return EBUSY;
    return posix_fallocate(host->file, 0, sizeof *host->box);
}

static void discard(robodyn_host *host)
{
    if (host->box) munmap(host->box, sizeof *host->box);
    if (host->file >= 0) {
        unlink(host->path);
        close(host->file);
    }
    free(host);
}

robodyn_host *robodyn_host_open(const char *node, int simulated)
{
    robodyn_host *host = malloc(sizeof *host);
    int error;
    if (!host) return NULL;
    memset(host, 0, sizeof *host);
    host->file = -1;
    robodyn_core_init(&host->core);
    host->core.state.named.inputs.simulated = host->simulated = simulated;
    if (!(error = create(host, node))) {
        void *memory = mmap(NULL, sizeof *host->box, PROT_READ | PROT_WRITE, MAP_SHARED, host->file, 0);
        if (memory == MAP_FAILED) error = errno; else host->box = memory;
    }
    if (!error) {
        /* So that no update meets a page fault. Locking needs a right that the user may lack. */
        memset(host->box, 0, sizeof *host->box);
        (void)mlock(host->box, sizeof *host->box);
        (void)mlock(host, sizeof *host);
        host->box->pid = getpid();
        error = pthread_create(&host->thread, NULL, attend, host);
    }
    if (error) {
        discard(host);
        errno = error;
        return NULL;
    }
    host->box->identity = (robodyn_identity){0, IDENTITY[1], IDENTITY[2], IDENTITY[3]};
    store(&host->box->identity.format, IDENTITY[0]);
    return host;
}

int robodyn_host_activate(robodyn_host *host, robodyn_measurement state, double *command)
{
    robodyn_controller *record = &host->core.state.named, before;
    int cause = 0;
    claim(host, 1);
    sense(host);
    before = *record;
    /* A trial, since the time of the updates is not known yet. */
    ask(host, ROBODYN_ASK_HOLD, 0);
    step(host, 0, steady(), state);
    if (record->commanded > 0) {
        memcpy(host->last, host->core.command, sizeof host->last);
        memcpy(command, host->last, sizeof host->last);
    } else {
        cause = (int)(record->fault.cause > 0 ? record->fault.cause : record->stream.trouble.cause);
    }
    *record = before;
    if (!cause) {
        ask(host, ROBODYN_ASK_HOLD, 0);
        store(&host->updated, steady());
        store(&host->box->active, 1);
    }
    release(host);
    return cause;
}

void robodyn_host_update(robodyn_host *host, int64_t nanoseconds, robodyn_measurement state,
                         double *command)
{
    const double now = steady();
    store(&host->updated, now);
    if (claim(host, host->simulated)) {
        sense(host);
        serve(host, 1);
        step(host, nanoseconds, now, state);
        answer(host);
        if (host->core.state.named.outputs.sends > 0) {
            memcpy(host->last, host->core.command, sizeof host->last);
            report(host, now);
        }
        release(host);
    }
    memcpy(command, host->last, sizeof host->last);
}

void robodyn_host_deactivate(robodyn_host *host, double *command)
{
    const robodyn_controller *state = &host->core.state.named;
    int commanded;
    claim(host, 1);
    commanded = state->commanded > 0;
    ask(host, ROBODYN_ASK_LET_GO, 0);
    if (commanded) memcpy(host->last, host->core.command, sizeof host->last);
    store(&host->box->active, 0);
    release(host);
    memcpy(command, host->last, sizeof host->last);
}

void robodyn_host_close(robodyn_host *host)
{
    if (!host) return;
    __atomic_store_n(&host->closing, 1, __ATOMIC_RELEASE);
    pthread_join(host->thread, NULL);
    discard(host);
}
