/* The rules: a mouse runs, jumps onto shelves and eats. Lengths are in pixels, times in steps. */
#pragma once

#include "level.h"

enum { ROOM_WIDTH = LEVEL_COLUMNS * TILE, ROOM_HEIGHT = LEVEL_ROWS * TILE, STEPS_A_SECOND = 60 };

typedef struct controls {
    int direction; /* -1, 0 or 1 */
    bool jump;
} controls;

typedef struct world_state {
    float x; /* between the mouse's feet */
    float y;
    float fall_speed;
    int facing;
    bool standing;
    int steps_run;
    int food_eaten;
    int food_total;
    bool eaten[LEVEL_ROWS][LEVEL_COLUMNS];
} world_state;

void world_start(world_state *world, const level_data *room);
void world_step(world_state *world, const level_data *room, controls pressed);

/* What the mouse does until someone takes over. */
controls world_autopilot(const world_state *world);
