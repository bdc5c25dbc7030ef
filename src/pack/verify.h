/* The full check of a pack, which leaves no byte unexamined. */
#pragma once

#include "pack/reader.h"

/* `pack` was opened with `verify`. Calls `report` for each fault, with the entry's path in the
 * message where there is one, and returns how many there were. */
size_t larder_pack_verify(const pack_reader *pack,
                          void (*report)(void *user, const larder_error *fault), void *user);
