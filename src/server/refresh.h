/* Keeping live assets current: looking each affected one up again, and reloading it if need be.
 * Not locked. Owner thread. */
#pragma once

#include "server/state.h"

typedef enum server_change {
    CHANGE_MOUNTS, /* any asset may now mean something else */
    CHANGE_LOADERS /* a failed one may */
} server_change;

/* Acts at once, unless an update is under way, which then does within its budget. */
void larder_refresh_after(larder_server *server, server_change change);

/* Acts on the paths that watchers have posted, and on retries that are due. Returns true if none
 * is left. */
bool larder_refresh_changes(larder_server *server, int64_t deadline);
