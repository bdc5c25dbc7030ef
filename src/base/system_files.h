/* The system's files behind the interface that a game can replace. */
#pragma once

#include <larder/mount.h>

/* Has no `list`. The allocator must outlive every open file. */
larder_files larder_system_files(const larder_allocator *allocator);

/* Fails unless a game's callbacks are all absent, or complete enough to read with. */
LARDER_NODISCARD bool larder_check_files(const larder_files *files, larder_error *error);
