/* Folders as all the mounts together have them. Never locked. */
#pragma once

#include "base/path.h"
#include "server/state.h"

/* Finds a file whose path differs from `path` only in letter case. */
bool larder_find_spelling(const mount_stack *stack, const char *path, asset_path *out);
