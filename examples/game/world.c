/* The rules of world.h. Nothing here calls Larder. */
#include "world.h"

static const float RUN_SPEED = 1.25F;
static const float JUMP_SPEED = 4.1F;
static const float GRAVITY = 0.2F;

static bool is_food(char cell)
{
    return cell >= 'a' && cell <= 'z';
}

static char cell_at(const level_data *room, int row, int column)
{
    return row >= 0 && row < LEVEL_ROWS ? room->cells[row][column] : ' ';
}

void world_start(world_state *world, const level_data *room)
{
    *world = (world_state){.x = TILE, .facing = 1};
    for (int row = 0; row < LEVEL_ROWS; row++) {
        for (int column = 0; column < LEVEL_COLUMNS; column++) {
            world->food_total += is_food(room->cells[row][column]);
            if (room->cells[row][column] == '@') {
                world->x = ((float)column + 0.5F) * TILE;
                world->y = (float)(row + 1) * TILE;
            }
        }
    }
}

void world_step(world_state *world, const level_data *room, controls pressed)
{
    float x = world->x + (float)pressed.direction * RUN_SPEED;
    if (pressed.direction != 0 && x > 8 && x < ROOM_WIDTH - 8) {
        world->x = x;
        world->facing = pressed.direction;
        world->steps_run++;
    }
    int column = (int)world->x / TILE;

    /* The mouse jumps up through shelves, and lands when its feet come down past one's top. */
    world->fall_speed = pressed.jump && world->standing ? -JUMP_SPEED : world->fall_speed + GRAVITY;
    float y = world->y + world->fall_speed;
    int row = (int)y / TILE;
    char below = cell_at(room, row, column);
    world->standing = world->fall_speed > 0 && world->y <= (float)(row * TILE) &&
                      (below == '=' || below == '_' || row == LEVEL_ROWS);
    world->y = world->standing ? (float)(row * TILE) : y;
    if (world->standing) {
        world->fall_speed = 0;
    }

    int mouth_row = ((int)world->y - TILE / 2) / TILE;
    if (is_food(cell_at(room, mouth_row, column)) && !world->eaten[mouth_row][column]) {
        world->eaten[mouth_row][column] = true;
        if (++world->food_eaten == world->food_total) {
            world_start(world, room);
        }
    }
}

controls world_autopilot(const world_state *world)
{
    int direction = world->x < TILE ? 1 : world->x > ROOM_WIDTH - TILE ? -1 : world->facing;
    return (controls){direction, world->steps_run % 44 > 30};
}
