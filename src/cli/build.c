/* larder build and larder check, which is a build with no output. */
#include "cli/build.h"

#include "base/error.h"
#include "cli/holders.h"
#include "cli/machines.h"
#include "project/build_rule.h"

/* How often to plan again because a file changed what it names. */
enum { PLAN_ATTEMPTS = 4 };

static const char *root_of(const command_call *call)
{
    return call->operands[0] ? call->operands[0] : ".";
}

bool larder_open_kitchen(command_call *call, project_kitchen *out)
{
    kitchen_desc desc = {
        .root = root_of(call),
        .cache = call->texts[OPTION_CACHE],
        .outputs = {call->texts[OPTION_OUTPUT], call->texts[OPTION_HEADER],
                    call->texts[OPTION_EMBED], call->texts[OPTION_WEB_PAGE]},
        .base = call->texts[OPTION_BASE],
        .trace = call->texts[OPTION_TRACE],
        .products = call->texts[OPTION_BUILD_DIR],
        .finds_unused = call->texts[OPTION_UNUSED] != NULL,
        .is_offline = call->texts[OPTION_OFFLINE] != NULL,
        .thread_count = call->numbers[OPTION_JOBS],
        .importers = call->importers,
    };
    larder_error error;
    if (!larder_kitchen_open(NULL, &desc, out, &error)) {
        larder_report_error(call, NULL, &error);
        return false;
    }
    return true;
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void list_packs(command_call *call, const project_plan *plan)
{
    const char *main = call->texts[OPTION_OUTPUT];
    if (!main) {
        return;
    }
    json_t *paths = json_pack("[o]", larder_json_path(main));
    for (size_t i = 0; i < plan->further_packs.count; i++) {
        char *path = larder_further_pack_path(NULL, main, plan->further_packs.items[i]);
        const char *shown = path ? path : OUT_OF_MEMORY_LINE;
        json_array_append_new(paths, larder_json_path(shown));
        larder_say(call, "  with %s", shown);
        larder_free(NULL, path);
    }
    larder_answer(call, "packs", paths);
}

static void summarise(command_call *call, const project_plan *plan, const build_report *report,
                      const remote_report *remote, const diagnostic_list *diagnostics)
{
    const char *pack = output_of(call);
    const shard_desc *shard = &call->shard;
    size_t errors = diagnostics->error_count;
    size_t warnings = diagnostics->warning_count;
    size_t cached = report->cached;
    larder_answer(call, "assets", json_integer((json_int_t)report->assets));
    larder_answer(call, "errors", json_integer((json_int_t)errors));
    larder_answer(call, "warnings", json_integer((json_int_t)warnings));
    if (pack || shard->count > 0) {
        larder_answer(call, "cooked", json_integer((json_int_t)report->cooked));
        larder_answer(call, "cached", json_integer((json_int_t)cached));
    }

    if (shard->count > 0) {
        larder_say(call, "Shard %u of %u: %zu asset%s (%zu cooked, %zu cached), %zu error%s",
                   (unsigned)shard->number, (unsigned)shard->count, report->assets,
                   plural(report->assets), report->cooked, cached, errors, plural(errors));
    } else if (!pack) {
        larder_say(call, "Checked %zu asset%s: %zu error%s, %zu warning%s", report->assets,
                   plural(report->assets), errors, plural(errors), warnings, plural(warnings));
    } else if (errors > 0) {
        larder_say(call, "%s: not written, because of %zu error%s", pack, errors, plural(errors));
    } else {
        larder_answer(call, "size", json_integer((json_int_t)report->pack_size));
        larder_say(call, "%s: %zu asset%s (%zu cooked, %zu cached), %s%s%s", pack, report->assets,
                   plural(report->assets), report->cooked, cached,
                   larder_size_text(report->pack_size).text,
                   call->texts[OPTION_BASE] ? " as a patch" : "",
                   report->is_unchanged ? ", unchanged" : "");
        list_packs(call, plan);
    }
    if (remote->downloaded > 0 || remote->uploaded > 0) {
        larder_say(call, "  %zu downloaded, %zu uploaded", remote->downloaded, remote->uploaded);
    }
}

static bool write_depfile(command_call *call, build_depfile *depfile, const project_plan *plan,
                          const build_report *report, larder_error *error)
{
    if (!larder_depfile_write(depfile, plan, report, error)) {
        return false;
    }
    if (depfile->unnamed) {
        larder_say(call, "%s: Make and Ninja cannot name \"%s\", so they will run this every time",
                   depfile->desc.path, depfile->unnamed);
    }
    return true;
}

/* The page is made from the finished pack, and by then the last one has been replaced. */
static bool has_program(command_call *call)
{
    const char *program = call->texts[OPTION_PROGRAM];
    os_file file;
    larder_error error;
    if (program && !larder_os_open(program, &file, &error)) {
        larder_report_error(call, program, &error);
        return false;
    }
    if (program) {
        larder_os_close(file);
    }
    return true;
}

/* A shard may be given the final build's outputs, which are then only kept out of the project. */
static build_desc describe(const command_call *call, const project_kitchen *kitchen,
                           progress_line *progress)
{
    build_desc desc = {
        .shard = call->shard,
        .is_for_server = call->texts[OPTION_SERVER] != NULL,
        .keep = {call->lists.items, call->lists.count, call->sources.items, call->sources.count},
        .progress = larder_progress_show,
        .user = progress,
    };
    if (desc.shard.count == 0) {
        desc.pack = call->texts[OPTION_OUTPUT] ? call->texts[OPTION_OUTPUT] : kitchen->staged_pack;
        desc.header = call->texts[OPTION_HEADER];
        desc.base = call->texts[OPTION_BASE];
    }
    return desc;
}

static exit_status build_in(command_call *call, project_kitchen *kitchen)
{
    progress_line progress = {0};
    build_desc desc = describe(call, kitchen, &progress);
    diagnostic_list diagnostics;
    project_plan plan;
    build_report report;
    larder_error error;
    bool is_planned;
    bool ok;
    for (int attempt = 1;; attempt++) {
        larder_diagnostics_init(&diagnostics, NULL);
        diagnostics.is_strict = call->texts[OPTION_STRICT] != NULL;
        is_planned = larder_kitchen_plan(kitchen, &plan, &diagnostics, &error);
        ok = is_planned && larder_build(kitchen, &plan, &desc, &report, &diagnostics, &error);
        if (!ok || !report.is_outdated || attempt == PLAN_ATTEMPTS) {
            break;
        }
        larder_plan_free(&plan);
        larder_diagnostics_free(&diagnostics);
    }
    if (ok && report.is_outdated) {
        ok = larder_fail(&error, LARDER_ERROR_IO,
                         "%s: its files keep changing while they are read; try again once they are "
                         "saved",
                         root_of(call));
    }
    remote_report remote;
    larder_leave_remote(call, kitchen, &progress, &diagnostics, &remote);
    larder_progress_clear(&progress);
    if (ok && diagnostics.error_count == 0 && desc.shard.count == 0) {
        ok = larder_write_holders(call, kitchen, &plan, desc.pack, &report, &error);
        ok = ok &&
             (!kitchen->depfile || write_depfile(call, kitchen->depfile, &plan, &report, &error));
    }

    larder_report_diagnostics(call, &diagnostics, root_of(call));
    if (ok) {
        summarise(call, &plan, &report, &remote, &diagnostics);
    } else {
        larder_report_error(call, is_planned ? NULL : root_of(call), &error);
    }
    exit_status status = ok && diagnostics.error_count == 0 ? EXIT_DONE : EXIT_BAD_INPUT;

    larder_plan_free(&plan);
    larder_diagnostics_free(&diagnostics);
    return status;
}

static exit_status build_with_trace(command_call *call, project_kitchen *kitchen)
{
    const char *path = call->texts[OPTION_TRACE];
    build_trace trace;
    if (path) {
        larder_trace_init(&trace, NULL);
        kitchen->trace = &trace;
    }

    larder_error error;
    int64_t start = trace_begin(kitchen->trace);
    exit_status status = larder_join_remote(call, kitchen, &error)
                             ? build_in(call, kitchen)
                             : larder_report_error(call, NULL, &error);
    trace_end(kitchen->trace, start, "command", call->name, NULL);

    if (path) {
        status = larder_trace_write(&trace, path, &error) ? status
                                                          : larder_report_error(call, path, &error);
        kitchen->trace = NULL;
        larder_trace_free(&trace);
    }
    return status;
}

exit_status larder_run_build(command_call *call, const project_kitchen *watching)
{
    project_kitchen kitchen;
    if (!has_program(call) || !larder_open_kitchen(call, &kitchen)) {
        return EXIT_BAD_INPUT;
    }
    if (watching) {
        kitchen.watcher = watching->watcher;
        kitchen.asked = watching->asked;
    }
    kitchen.runs_commands = !call->texts[OPTION_NO_COMMANDS];
    kitchen.command_remedy = "if you trust the project, leave out --no-commands";

    depfile_desc desc = {call->texts[OPTION_DEPFILE], output_of(call), root_of(call)};
    build_depfile depfile;
    larder_error error;
    exit_status status = larder_depfile_open(&kitchen, &desc, &depfile, &error)
                             ? build_with_trace(call, &kitchen)
                             : larder_report_error(call, NULL, &error);
    larder_depfile_close(&depfile);
    larder_kitchen_close(&kitchen);
    return status;
}

exit_status larder_command_build(command_call *call)
{
    return larder_run_build(call, NULL);
}
