/* Runs a step's program in a scratch folder of the cache, again if an input changes meanwhile. */
#include "project/step.h"

#include "base/error.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "project/scratch.h"

#include <inttypes.h>

#define SECOND INT64_C(1000000000)

enum { STEP_ATTEMPTS = 4, OUTPUT_LIMIT = 256 * 1024 };

/* Gives the time on the disk's clock, which lags the system's. */
static bool make_scratch(step_job *job, int64_t *start, larder_error *error)
{
    cook_cache *cache = &job->notes->kitchen->cache;
    const char *source = job->inputs.items[INPUT_SOURCE].path;
    digest unique = {(uint64_t)larder_wall_time(), (uintptr_t)job};
    const char *scratch =
        larder_scratch_path(job->memory, cache->folder, job->command->seconds,
                            larder_digest_add(unique, source, strlen(source)).low);
    if (!scratch || job->notes->findings.has_failed) {
        return larder_fail_memory(error);
    }

    larder_error cause;
    if (!larder_cache_prepare(cache, &cause) ||
        !larder_scratch_make(cache->allocator, scratch, &job->mark, &cause)) {
        return cause.code == LARDER_ERROR_OUT_OF_MEMORY
                   ? larder_fail_memory(error)
                   : larder_fail(error, cause.code,
                                 "its step needs the cache %s: %s, or choose another cache",
                                 cache->folder, cause.message);
    }
    job->scratch = scratch;
    *start = larder_os_stamp(job->mark).changed;
    return true;
}

static void remove_scratch(step_job *job)
{
    if (job->scratch) {
        larder_os_close(job->mark);
        larder_scratch_remove(job->notes->kitchen->allocator, job->scratch);
    }
    job->scratch = NULL;
}

/* A file in the project is named from the working folder, so that no path of this machine gets into
 * the result, and never so that it could be taken for an option or a file of them. */
static const char *path_for_program(const step_job *job, const char *absolute)
{
    const char *root = job->notes->kitchen->root;
    const char *rest = larder_path_within(root, absolute);
    const char *from = larder_path_within(root, job->folder);
    if (!rest || !from) {
        return absolute;
    }

    for (size_t size;
         *from && strncmp(from, rest, size = strcspn(from, "/")) == 0 && rest[size] == '/';) {
        rest += size + 1;
        from += size + (from[size] == '/');
    }
    for (; *from; from += *from == '/') {
        rest = larder_step_print(job, "../%s", rest);
        from += strcspn(from, "/");
    }
    bool is_plain = !strchr("-+@|~<>! ", rest[0]) && !memchr(rest, ':', strcspn(rest, "/"));
    return is_plain ? rest : larder_step_print(job, "./%s", rest);
}

/* In one pass, so that a file's name is never taken for a placeholder. */
static const char *fill_in(const step_job *job, const char *argument,
                           const char *const values[PLACEHOLDER_COUNT])
{
    byte_buffer out = {.allocator = job->memory};
    while (*argument) {
        placeholder found = command_placeholder_at(argument);
        if (found == PLACEHOLDER_COUNT) {
            larder_buffer_append(&out, argument++, 1);
        } else {
            larder_buffer_append_text(&out, values[found]);
            argument = strchr(argument, '}') + 1;
        }
    }
    job->notes->findings.has_failed |= out.failed;
    return buffer_text(&out);
}

typedef struct step_run {
    const char *out; /* these two are absolute */
    const char *deps;
    byte_buffer messages;
    process_result result;
} step_run;

static bool run_program(step_job *job, step_run *run, larder_error *error)
{
    const cook_command *command = job->command;
    run->out = larder_step_print(job, "%s/out", job->scratch);
    run->deps = larder_step_print(job, "%s/deps", job->scratch);
    const char *values[PLACEHOLDER_COUNT] = {
        [PLACEHOLDER_IN] = path_for_program(job, job->inputs.items[INPUT_SOURCE].path),
        [PLACEHOLDER_OUT] = path_for_program(job, run->out),
        [PLACEHOLDER_DEPS] = path_for_program(job, run->deps),
    };
    const char **arguments =
        larder_allocate_zeroed(job->memory, command->count + 1, sizeof *arguments);
    for (size_t i = 0; arguments && i < command->count; i++) {
        arguments[i] = i == 0 ? job->inputs.items[INPUT_PROGRAM].path
                              : fill_in(job, command->arguments[i], values);
    }
    if (!arguments || job->notes->findings.has_failed) {
        return larder_fail_memory(error);
    }

    process_desc desc = {arguments, job->folder, command->seconds * SECOND, OUTPUT_LIMIT};
    if (!larder_process_run(&desc, &run->messages, &run->result, error)) {
        return larder_fail_in(error, command->arguments[0]);
    }
    if (run->messages.failed) {
        return larder_fail_memory(error);
    }

    byte_span list;
    if (larder_os_examine(run->deps).kind == FILE_MISSING) {
        return true;
    }
    if (!larder_file_read(job->memory, run->deps, &list, NULL, error)) {
        return larder_fail_in(error, "{deps}");
    }
    larder_step_add_listed(job, list);
    return true;
}

/* NULL if it succeeded. */
static const char *describe_failure(const step_job *job, const step_run *run)
{
    const char *name = job->command->arguments[0];
    uint32_t status = run->result.status;
    if (run->result.end == PROCESS_TIMED_OUT) {
        return larder_step_print(job,
                                 "%s was stopped at its time limit of %" PRIu32
                                 " s; raise the type's timeout if it needs longer",
                                 name, job->command->seconds);
    }
    if (run->result.end == PROCESS_SIGNALLED || status != 0) {
        return larder_step_print(
            job, "%s %s %" PRIu32 "; check the file and the type's command", name,
            run->result.end == PROCESS_EXITED ? "failed with status" : "was ended by signal",
            status);
    }
    if (larder_os_examine(run->out).kind == FILE_MISSING) {
        return larder_step_print(
            job, "%s did not write {out}; have the command write its result there", name);
    }
    return NULL;
}

static bool take_result(step_job *job, const step_run *run, byte_span *blob, larder_error *error)
{
    const char *failure = describe_failure(job, run);
    byte_span messages = {(const uint8_t *)buffer_text(&run->messages), run->messages.size};
    larder_step_take_messages(job, messages, failure,
                              run->result.end == PROCESS_EXITED && run->result.status != 0);
    if (failure) {
        return false;
    }

    if (job->unknown) {
        const char *message = larder_step_print(
            job,
            "%s lists the input \"%s\", which cannot be read, so it will run in every build; have "
            "it list files from its working folder",
            job->command->arguments[0], job->unknown);
        larder_findings_add_remark(
            &job->notes->findings,
            &(cook_remark){"unknown-input", message, .severity = LARDER_SEVERITY_WARNING});
    }
    return larder_file_read(job->memory, run->out, blob, NULL, error) ||
           larder_fail_in(error, "{out}");
}

static bool run_until_settled(step_job *job, byte_span *blob, larder_error *error)
{
    const step_input *changed = larder_step_look(job, 0);
    for (int attempt = 0; attempt < STEP_ATTEMPTS; attempt++) {
        step_run run = {.messages.allocator = job->notes->kitchen->allocator};
        int64_t start = 0;
        job->unknown = NULL;
        bool ok = make_scratch(job, &start, error) && run_program(job, &run, error);
        changed = ok && run.result.end != PROCESS_TIMED_OUT ? larder_step_look(job, start) : NULL;
        ok = ok && !changed && take_result(job, &run, blob, error);
        larder_buffer_free(&run.messages);
        remove_scratch(job);
        if (!changed) {
            return ok;
        }
    }
    return larder_fail(error, LARDER_ERROR_IO,
                       "its input %s keeps changing while %s runs; try again once it is saved, and "
                       "have the command write only {out} and {deps}",
                       path_for_program(job, changed->path), job->command->arguments[0]);
}

static bool find_known_inputs(step_job *job, larder_error *error)
{
    const char *root = job->notes->kitchen->root;
    const char *name = job->command->arguments[0];
    const char *folder = larder_step_print(job, "%s/%s", root, job->command->folder);
    job->folder = larder_os_real_path(job->memory, folder, error);
    if (!job->folder) {
        return larder_fail_in(error, folder);
    }

    byte_buffer program = {.allocator = job->memory};
    if (!larder_process_find(name, job->folder, &program)) {
        job->notes->findings.has_failed |= program.failed;
        return larder_fail(error, LARDER_ERROR_NOT_FOUND, "there is no program \"%s\"%s", name,
                           strchr(name, '/')
                               ? "; build it, or give its path from the declaring file"
                               : " on PATH; install it, or give its path from the declaring file, "
                                 "with a slash");
    }
    const plan_file *source = job->notes->order->entry->file;
    larder_step_add_input(job, buffer_text(&program));
    const char *in = larder_step_print(job, "%s/%s", root, source->disk_path);
    larder_step_add_input(job, in);
    const char *values[PLACEHOLDER_COUNT] = {
        [PLACEHOLDER_IN] = path_for_program(job, in),
        [PLACEHOLDER_OUT] = "",
        [PLACEHOLDER_DEPS] = "",
    };
    for (size_t i = 1; i < job->command->count && !job->notes->findings.has_failed; i++) {
        const char *argument = job->command->arguments[i];
        if (strcmp(argument, placeholder_text(PLACEHOLDER_IN)) != 0 &&
            !strstr(argument, placeholder_text(PLACEHOLDER_OUT)) &&
            !strstr(argument, placeholder_text(PLACEHOLDER_DEPS))) {
            larder_step_add_argument(job, fill_in(job, argument, values));
        }
    }
    return !job->notes->findings.has_failed || larder_fail_memory(error);
}

bool larder_step_run(entry_notes *notes, memory_arena *arena, byte_span *blob, digest *source,
                     larder_error *error)
{
    const kitchen_order *order = notes->order;
    if (order->entry->file->download) {
        return larder_fail(error, LARDER_ERROR_UNSUPPORTED,
                           "its type has a command, which is not run on a fetched file; save the "
                           "file in the project");
    }
    step_job job = {notes, order->entry->cooker->command, .memory = &arena->allocator};
    bool ok = find_known_inputs(&job, error) && run_until_settled(&job, blob, error);
    larder_step_note_inputs(&job);
    if (ok) {
        *source = job.inputs.items[INPUT_SOURCE].hash;
    } else if (job.command->lists_inputs && order->reads_unknown) {
        /* A program that fails seldom lists its inputs. */
        order->reads_unknown(order->user);
    }
    return ok;
}
