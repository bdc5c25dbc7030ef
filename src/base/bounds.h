/* The limits that docs/limits.md lists. Those on images are public, in larder/image.h. */
#pragma once

#include <stdint.h>

#define MAX_FILE_SIZE (UINT64_C(4) << 30) /* a source file or a blob */

enum {
    MAX_PROJECT_FILES = 4000000,
    MAX_PATH_SIZE = 1024, /* bytes of a project-relative path, without its terminator */
    MAX_PATH_DEPTH = 128,
    MAX_NESTING = 256, /* constants, types and chains of dependencies */
    MAX_DIAGNOSTICS = 1000
};
