/* larder verify. */
#include "cli/command.h"

#include "base/error.h"
#include "pack/verify.h"

typedef struct fault_log {
    diagnostic_list diagnostics;
    source_place place;
} fault_log;

static void keep_fault(void *user, const larder_error *fault)
{
    fault_log *log = user;
    larder_diagnose(&log->diagnostics, LARDER_SEVERITY_ERROR, larder_error_name(fault->code),
                    &log->place, "%s", fault->message);
}

exit_status larder_command_verify(command_call *call)
{
    const char *path = call->operands[0];
    pack_reader pack;
    if (!larder_open_pack(call, path, &pack)) {
        return EXIT_BAD_INPUT;
    }

    fault_log log = {.place = {.file = path}};
    larder_diagnostics_init(&log.diagnostics, NULL);
    size_t fault_count = larder_pack_verify(&pack, keep_fault, &log);
    larder_report_diagnostics(call, &log.diagnostics, ".");
    if (fault_count == 0) {
        larder_say(call, "%s: all %s are sound", path,
                   larder_size_text(pack.tables.header.pack_size).text);
    }

    larder_diagnostics_free(&log.diagnostics);
    larder_pack_close(&pack);
    return fault_count == 0 ? EXIT_DONE : EXIT_BAD_INPUT;
}
