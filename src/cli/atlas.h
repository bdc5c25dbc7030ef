/* What extract gives of an Atlas. */
#pragma once

#include "cli/command.h"

/* Writes the call's --page of the entry, or all its pages and sprites if the output is .json. */
exit_status larder_write_atlas(command_call *call, const pack_entry *entry, byte_span blob);

/* If one of the pack's atlases holds the call's path, writes that sprite and sets `status`. So it
 * does for an atlas that might hold it and cannot be read. */
bool larder_write_sprite(command_call *call, pack_reader *pack, exit_status *status);
