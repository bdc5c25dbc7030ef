/* What the server needs of groups; larder/server.h has the rest. */
#pragma once

#include "server/state.h"

void larder_groups_destroy(larder_server *server);
