/* The one way to fail: fill in the caller's error and return false. A message is "cause; remedy";
 * the first caller that knows the file's name puts it in front. */
#pragma once

#include "base/compiler.h"

/* A macro, so that analysers see the false. */
#define larder_fail(error, ...) (larder_set_error(error, __VA_ARGS__), false)

#define larder_fail_memory(error) (larder_set_memory_error(error), false)

/* Puts "subject: " before the message of an error that is already set. */
#define larder_fail_in(error, subject) (larder_prefix_error(error, subject), false)

void larder_set_memory_error(larder_error *error);
void larder_prefix_error(larder_error *error, const char *subject);

/* Readies an error for a game's callback, and afterwards fills in whatever that left out. */
static inline void clear_error(larder_error *error)
{
    error->code = LARDER_OK;
    error->message[0] = '\0';
}

void larder_complete_error(larder_error *error, larder_error_code code, const char *message);

/* The code's stable name, such as "damaged". */
const char *larder_error_name(larder_error_code code);

LARDER_PRINTF(3, 4)
void larder_log_write(const larder_log *log, larder_severity severity, const char *format, ...);
