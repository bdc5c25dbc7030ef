/* larder browse. A project's faults are what the browser is there to show, so they do not fail it.
 */
#include "cli/command.h"

#include "base/error.h"
#include "base/file.h"
#include "base/path.h"
#include "editor/browser/browser.h"

typedef struct browse_job {
    command_call *call;
    const char *input;
    bool is_pack;
    browser_desc desc;
    progress_line progress;
    folder_watcher *watcher; /* or NULL */
} browse_job;

/* Like every tool for editors, it runs no command and makes no request. */
static bool open_kitchen(const browse_job *job, project_kitchen *out, larder_error *error)
{
    const command_call *call = job->call;
    kitchen_desc desc = {
        .root = job->input,
        .cache = call->texts[OPTION_CACHE],
        .products = call->texts[OPTION_BUILD_DIR],
        .is_offline = true,
        .thread_count = call->numbers[OPTION_JOBS],
        .importers = call->importers,
    };
    if (!larder_kitchen_open(NULL, &desc, out, error)) {
        return false;
    }
    out->watcher = job->watcher;

    bool ok = larder_kitchen_exclude(out, job->desc.folder, error);
    const char *folder = out->excluded[out->excluded_count - 1];
    if (ok &&
        (larder_path_within(folder, out->root) || larder_path_within(folder, out->cache.folder))) {
        ok = larder_fail(error, LARDER_ERROR_INVALID,
                         "%s: it holds the project or its cache; give the browser a folder of its "
                         "own",
                         job->desc.folder);
    }
    if (!ok) {
        larder_kitchen_close(out);
    }
    return ok;
}

static bool browse_project(const browse_job *job, browser_report *report,
                           diagnostic_list *diagnostics, larder_error *error)
{
    project_kitchen kitchen;
    if (!open_kitchen(job, &kitchen, error)) {
        return false;
    }
    bool ok = larder_browse_project(&kitchen, &job->desc, report, diagnostics, error);
    larder_kitchen_close(&kitchen);
    return ok;
}

static bool browse_pack(const browse_job *job, browser_report *report, diagnostic_list *diagnostics,
                        larder_error *error)
{
    pack_reader pack;
    larder_pack_desc desc = {.path = job->input, .read = true, .verify = true};
    if (!larder_pack_open(NULL, &desc, &pack, error)) {
        return larder_fail_in(error, job->input);
    }
    thread_pool *pool = larder_pool_create(NULL, job->call->numbers[OPTION_JOBS], error);
    bool ok =
        pool ? larder_browse_pack(&pack, job->input, pool, &job->desc, report, diagnostics, error)
             : larder_fail_in(error, job->input);
    larder_pool_destroy(pool);
    larder_pack_close(&pack);
    return ok;
}

static void summarise(const browse_job *job, const browser_report *report,
                      const diagnostic_list *diagnostics)
{
    command_call *call = job->call;
    const char *folder = job->desc.folder;
    size_t errors = diagnostics->error_count;
    size_t warnings = diagnostics->warning_count;
    larder_answer(call, "page", json_sprintf("%s/index.html", folder));
    larder_answer(call, "assets", json_integer((json_int_t)report->assets));
    larder_answer(call, "previews", json_integer((json_int_t)report->previews));
    larder_answer(call, "errors", json_integer((json_int_t)errors));
    larder_answer(call, "warnings", json_integer((json_int_t)warnings));
    larder_say(call, "%s/index.html: %zu asset%s (%zu new preview%s), %zu error%s, %zu warning%s",
               folder, report->assets, report->assets == 1 ? "" : "s", report->previews,
               report->previews == 1 ? "" : "s", errors, errors == 1 ? "" : "s", warnings,
               warnings == 1 ? "" : "s");
}

static exit_status browse(browse_job *job)
{
    diagnostic_list diagnostics;
    larder_diagnostics_init(&diagnostics, NULL);
    browser_report report;
    larder_error error;
    bool ok = (job->is_pack ? browse_pack : browse_project)(job, &report, &diagnostics, &error);
    larder_progress_clear(&job->progress);
    larder_report_diagnostics(job->call, &diagnostics, job->is_pack ? "." : job->input);
    if (ok) {
        summarise(job, &report, &diagnostics);
    }
    larder_diagnostics_free(&diagnostics);
    return ok ? EXIT_DONE : larder_report_error(job->call, NULL, &error);
}

static void browse_again(void *user, const watch_report *report)
{
    (void)report;
    browse_job *job = user;
    larder_print_answer(job->call, browse(job) == EXIT_DONE);
}

/* Returns only if it cannot start. */
static exit_status follow(browse_job *job, watch_desc desc)
{
    desc.poll_interval = job->call->numbers[OPTION_POLL];
    desc.report = browse_again;
    desc.user = job;
    larder_error error;
    job->watcher = larder_watcher_create(NULL, &desc, &error);
    if (!job->watcher) {
        return larder_report_error(job->call, job->input, &error);
    }
    browse_again(job, NULL);
    larder_watcher_run(job->watcher);
    larder_watcher_destroy(job->watcher);
    return EXIT_DONE;
}

static exit_status watch_project(browse_job *job)
{
    project_kitchen kitchen;
    larder_error error;
    if (!open_kitchen(job, &kitchen, &error)) {
        return larder_report_error(job->call, NULL, &error);
    }
    exit_status status = follow(job, (watch_desc){.root = kitchen.root,
                                                  .excluded = kitchen.excluded,
                                                  .excluded_count = kitchen.excluded_count});
    larder_kitchen_close(&kitchen);
    return status;
}

static exit_status watch_pack(browse_job *job)
{
    larder_error error;
    char *path = larder_os_real_path(NULL, job->input, &error);
    if (!path) {
        return larder_report_error(job->call, job->input, &error);
    }
    const char *name = larder_path_name(path);
    path[larder_path_folder_size(path)] = '\0';
    exit_status status = follow(job, (watch_desc){.root = path[0] ? path : "/", .only = name});
    larder_free(NULL, path);
    return status;
}

/* With no slash at its end. NULL if memory runs out. */
static char *choose_folder(const browse_job *job, const char *given)
{
    const char *start = given ? given : job->input;
    size_t size = strlen(start);
    while (size > 1 && start[size - 1] == '/') {
        size--;
    }
    bool is_here = !given && size == 1 && start[0] == '.';
    return larder_print_text(NULL, "%.*s%s", is_here ? 0 : (int)size, start,
                             given          ? ""
                             : job->is_pack ? ".browser"
                             : is_here      ? ".larder-browser"
                                            : "/.larder-browser");
}

static bool may_browse(const browse_job *job, file_kind kind, larder_error *error)
{
    if (kind == FILE_MISSING) {
        return larder_fail(error, LARDER_ERROR_NOT_FOUND,
                           "there is no such file or folder; give a project's folder, or a pack");
    }
    char *mark = larder_print_text(NULL, "%s/" BROWSER_MARK, job->input);
    if (!mark || !job->desc.folder) {
        larder_free(NULL, mark);
        return larder_fail_memory(error);
    }
    bool is_browser = larder_os_examine(mark).kind == FILE_REGULAR;
    larder_free(NULL, mark);
    return !is_browser || larder_fail(error, LARDER_ERROR_INVALID,
                                      "it is a browser, not a project; open its index.html");
}

exit_status larder_command_browse(command_call *call)
{
    const char *input = call->operands[0] ? call->operands[0] : ".";
    const char *given = call->texts[OPTION_OUTPUT_FOLDER];
    file_kind kind = larder_os_examine(input).kind;
    browse_job job = {call, input, .is_pack = kind != FILE_FOLDER};
    char *folder = choose_folder(&job, given);
    job.desc = (browser_desc){folder, !given, larder_progress_show, &job.progress,
                              call->texts[OPTION_WATCH] != NULL};

    larder_error error;
    exit_status status;
    if (!may_browse(&job, kind, &error)) {
        status = larder_report_error(call, input, &error);
    } else if (!larder_browser_may_write(folder, &error)) {
        status = larder_report_error(call, NULL, &error);
    } else if (call->texts[OPTION_WATCH]) {
        status = job.is_pack ? watch_pack(&job) : watch_project(&job);
    } else {
        status = browse(&job);
    }
    larder_free(NULL, folder);
    return status;
}
