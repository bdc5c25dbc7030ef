/* Going through all of a cook's inputs, so that one run finds every damaged file. */
#include "cook/inputs.h"

#include "base/error.h"
#include "base/thread.h"

typedef struct input_walk {
    const cook_job *job;
    input_visit *visit;
    void *user;
    shared_u32 fault_count;
} input_walk;

static void take_input(void *user, size_t index)
{
    input_walk *walk = user;
    cook_inputs *inputs = walk->job->inputs;
    byte_span bytes;
    larder_error fault;
    bool ok = inputs->read(inputs, index, &bytes, &fault);
    if (ok) {
        ok = walk->visit(walk->user, index, bytes, &fault);
        larder_free(walk->job->arena->backing, bytes.bytes);
    }
    if (!ok) {
        inputs->blame(inputs, index, &fault);
        (void)shared_increment(&walk->fault_count);
    }
}

bool larder_visit_inputs(const cook_job *job, input_visit *visit, void *user, larder_error *error)
{
    input_walk walk = {.job = job, .visit = visit, .user = user};
    larder_parallel_for(job->pool, job->inputs->count, take_input, &walk);
    return shared_load(&walk.fault_count) == 0 ||
           larder_fail(error, LARDER_ERROR_DAMAGED, "some of its files are at fault; mend them");
}
