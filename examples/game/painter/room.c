/* The room: a lit stone wall with a window and a lamp, and a small map of the same light. */
#include "painter.h"

#include <math.h>
#include <stdbool.h>

enum { WIDTH = 512, HEIGHT = 256, LIGHT_CELL = 8 };
enum { STONE_WIDTH = 40, STONE_HEIGHT = 18 };
enum { LAMP_X = 256, LAMP_Y = 58, WINDOW_X = 424, WINDOW_Y = 74, WINDOW_RADIUS = 32 };

typedef struct colour {
    double red, green, blue;
} colour;

static colour add(colour base, colour more, double amount)
{
    return (colour){base.red + more.red * amount, base.green + more.green * amount,
                    base.blue + more.blue * amount};
}

static uint32_t channel(double value)
{
    return (uint32_t)(fmin(value, 1) * 255 + 0.5);
}

static uint32_t packed(colour value)
{
    return channel(value.red) << 16 | channel(value.green) << 8 | channel(value.blue);
}

/* A number from 0 to 1 that looks random, and is always the same for one point. */
static double noise(int x, int y)
{
    uint32_t bits = (uint32_t)x * 0x2c1b3c6dU + (uint32_t)y * 0x297a2d39U + 1;
    bits = (bits ^ bits >> 15) * 0x6b43a9b5U;
    return (bits ^ bits >> 13) % 1024 / 1023.0;
}

static double distance(double x, double y)
{
    return sqrt(x * x + y * y);
}

/* 1 at the centre, and a half at `reach`. */
static double glow(double x, double y, double reach)
{
    return 1 / (1 + (x * x + y * y) / (reach * reach));
}

static colour light_at(int x, int y)
{
    colour light = {0.13, 0.12, 0.25};
    light = add(light, (colour){1.25, 0.78, 0.30}, glow(x - LAMP_X, y - LAMP_Y, 92));

    /* The moonbeam falls down and to the left. */
    double fall = y - WINDOW_Y;
    double beam = fmin(1, fmax(0, 1.1 + fall / 260 - fabs(x - WINDOW_X + fall * 0.5) / 34) * 3);
    return add(light, (colour){0.10, 0.24, 0.42}, beam * fmax(0, fmin(fall / 30, 1 - fall / 300)));
}

/* How much light the wall gives back. */
static double stone_at(int x, int y)
{
    int row = y / STONE_HEIGHT;
    int along = x + row * STONE_WIDTH / 2 + (int)(noise(row, -1) * 10);
    int inside_x = along % STONE_WIDTH;
    int inside_y = y % STONE_HEIGHT;
    double edge_x = fmin(inside_x, STONE_WIDTH - 1 - inside_x);
    double edge_y = fmin(inside_y, STONE_HEIGHT - 1 - inside_y);
    if (edge_x < 1 || edge_y < 1 || edge_x + edge_y < 4) {
        return 0.33;
    }
    double bevel = inside_y < 3 ? 0.06 : inside_y > STONE_HEIGHT - 4 ? -0.05 : 0;
    double pit = noise(x / 3, y / 2) > 0.96 ? -0.04 : 0;
    return 0.46 + 0.13 * noise(along / STONE_WIDTH, row) + bevel + pit;
}

static colour sky_at(int x, int y)
{
    if (distance(x - 14, y + 12) < 10 && distance(x - 9, y + 15) > 9) {
        return (colour){1, 0.98, 0.85};
    }
    if (y > 24 + (x + 12) * (x + 12) / 170) {
        return (colour){0.07, 0.14, 0.26};
    }
    colour sky = add((colour){0.07, 0.10, 0.30}, (colour){0.12, 0.24, 0.30}, (y + 32) / 70.0);
    sky = add(sky, (colour){0.2, 0.25, 0.3}, glow(x - 14, y + 12, 12));
    return noise(x, y) > 0.992 ? (colour){0.9, 0.95, 1} : sky;
}

/* Whether the point, from the lamp's centre, is on its chain, cap, bars or base. */
static bool is_lamp_iron(int x, int y)
{
    double side = fabs(x + 0.5);
    bool chain = y < -18 && side < ((y + 300) % 6 < 4 ? 2 : 1);
    bool cap = y >= -20 && y < -11 && side < 3 + (y + 20) * 1.3;
    bool bars = y >= -11 && y < 11 && fabs(side - 9 + y * 0.12) < 1.2;
    return chain || cap || bars || (y >= 11 && y < 15 && side < 10);
}

static colour room_at(int x, int y)
{
    int lamp_x = x - LAMP_X;
    int lamp_y = y - LAMP_Y;
    if (is_lamp_iron(lamp_x, lamp_y)) {
        return (colour){0.19, 0.10, 0.11};
    }
    if (fabs(lamp_y + 0.5) < 11 && fabs(lamp_x + 0.5) < 9 - lamp_y * 0.12) {
        return add((colour){1, 0.72, 0.22}, (colour){0, 0.5, 0.9}, glow(lamp_x, lamp_y * 0.6, 4));
    }

    /* The window is a half circle on a square, and `outside` is how far the point is from it. */
    int window_x = x - WINDOW_X;
    int window_y = y - WINDOW_Y;
    double outside = fmax(distance(window_x, fmin(window_y, 0)) - WINDOW_RADIUS, window_y - 38);
    bool on_bar = fabs(window_x + 0.5) < 1.5 || fabs(window_y - 6.0) < 1.5;
    if (outside < 0 && !on_bar) {
        return sky_at(window_x, window_y);
    }

    double albedo = outside < 3 ? 0.25 : outside < 9 ? 0.85 : outside < 11 ? 0.3 : stone_at(x, y);
    colour lit = add((colour){0.02, 0.01, 0.02}, light_at(x, y), albedo);
    return add(lit, (colour){0.45, 0.35, 0.15}, glow(lamp_x, lamp_y, 22));
}

void paint_room(const char *folder)
{
    canvas wall = new_canvas(WIDTH, HEIGHT);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            plot(&wall, x, y, packed(room_at(x, y)));
        }
    }
    save(&wall, folder, "wall");

    /* Brighter than on the wall, so that sprites stand out from it. */
    canvas light = new_canvas(WIDTH / LIGHT_CELL, HEIGHT / LIGHT_CELL);
    for (int y = 0; y < light.height; y++) {
        for (int x = 0; x < light.width; x++) {
            colour here = light_at(x * LIGHT_CELL, y * LIGHT_CELL);
            plot(&light, x, y, packed(add((colour){0.58, 0.58, 0.62}, here, 0.7)));
        }
    }
    save(&light, folder, "light");
}
