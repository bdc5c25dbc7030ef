/* The files of an entry whose type gathers several. They are read when asked for, so a cook of
 * thousands holds only those that it is working on. */
#pragma once

#include "cook/cook.h"

/* The key goes into the cache key, and the path does not, so only the key may reach the blob. */
typedef struct cook_input {
    const char *key;       /* the path as it would be written in the declaring file */
    const char *path;      /* project-relative, for messages */
    const char *extension; /* in lower case */
} cook_input;

struct cook_inputs {
    const cook_input *items; /* in declared order */
    size_t count;            /* at least 1 */

    /* Gives a file's bytes, followed by a zero, for the caller to free with the backing of the
     * job's arena. A file may be read again. Any thread. */
    bool (*read)(cook_inputs *inputs, size_t index, byte_span *out, larder_error *error);

    /* Records what is wrong with one input, in a message that doesn't name it. Once the cook has
     * failed, each input's first fault is reported in place of the cook's own error. The index
     * `count` stands for the entry as a whole. Any thread. */
    void (*blame)(cook_inputs *inputs, size_t index, const larder_error *fault);
};

/* Blames an input for `error`, which is set already, and gives false. */
static inline bool fail_in_input(const cook_job *job, size_t index, const larder_error *error)
{
    job->inputs->blame(job->inputs, index, error);
    return false;
}

/* `bytes` lasts until it returns. Several threads call it at once, so it must leave the job's arena
 * alone. */
typedef bool input_visit(void *user, size_t index, byte_span bytes, larder_error *error);

/* Reads and visits every input, on the job's threads, and blames each that fails. */
LARDER_NODISCARD bool larder_visit_inputs(const cook_job *job, input_visit *visit, void *user,
                                          larder_error *error);
