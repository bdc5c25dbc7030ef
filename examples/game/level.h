/* Level: an asset type of the game's own. */
#pragma once

#include <larder/larder.h>

enum { TILE = 16, LEVEL_COLUMNS = 20, LEVEL_ROWS = 10 };

typedef struct level_data {
    char cells[LEVEL_ROWS][LEVEL_COLUMNS];
    char sprites[128][64]; /* for each letter, a key of the `room` Atlas */
} level_data;

/* Defines the handle `level`, with level_load, level_get and the rest. */
LARDER_DEFINE_TYPE(level, Level, level_data)

extern const larder_loader_desc level_loader;
