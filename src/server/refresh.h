/* Keeping live assets current: looking each affected one up again, and reloading it if need be.
 * Not locked. Owner thread. */
#pragma once

#include "server/state.h"

/* After the mounts have changed. */
void larder_refresh_all(larder_server *server);

/* After something that could mend a failed asset, such as a new loader. */
void larder_refresh_troubled(larder_server *server);

/* Acts on the paths that watchers have posted, and on retries that are due. */
void larder_refresh_changes(larder_server *server);
