/* What inspect and convert share. */
#pragma once

#include "cli/command.h"
#include "import/image/image.h"

/* Reads the file that is the call's first operand, into the arena. Reports a failure. */
bool larder_import_operand(command_call *call, memory_arena *arena, source_image *out);
