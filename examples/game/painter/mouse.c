/* The mouse's run: twelve frames of ovals that swing in turn. */
#include "painter.h"

#include <math.h>
#include <stdio.h>

enum { WIDTH = 32, HEIGHT = 20, FRAMES = 12 };
enum { FUR = 0xc3c6dc, FUR_SHADE = 0x8a89ad, BELLY = 0xf6efe8, SKIN = 0xff9fae, EYE = 0x1a1020 };

/* Two parabolas that pass for a sine, with a period of 1. */
static double wave(double phase)
{
    double x = (phase - floor(phase)) * 2 - 1;
    return 4 * x * (fabs(x) - 1);
}

static void oval(canvas *picture, double centre_x, double centre_y, double radius_x,
                 double radius_y, uint32_t colour)
{
    for (int y = 0; y < picture->height; y++) {
        for (int x = 0; x < picture->width; x++) {
            double across = (x + 0.5 - centre_x) / radius_x;
            double down = (y + 0.5 - centre_y) / radius_y;
            if (across * across + down * down <= 1) {
                plot(picture, x, y, colour);
            }
        }
    }
}

static void foot(canvas *picture, double x, double phase)
{
    oval(picture, x + 2.5 * wave(phase), 18.2 - 1.5 * fmax(0, wave(phase + 0.25)), 1.8, 1, SKIN);
}

static void paint_frame(canvas *picture, double phase)
{
    double bob = 0.7 * wave(phase);
    for (int step = 0; step < 40; step++) {
        double along = step / 40.0;
        double y = 14 - 7 * along * along + 2 * along * wave(along * 0.8 - phase);
        plot(picture, (int)(10 - 9 * along), (int)y, SKIN);
    }

    foot(picture, 13, phase + 0.5);
    foot(picture, 20, phase);
    oval(picture, 15.5, 12.8 + bob, 7, 4.6, FUR_SHADE);
    oval(picture, 16, 11.8 + bob, 6.4, 3.7, FUR);
    oval(picture, 18.5, 15.3 + bob, 3.6, 1.6, BELLY);
    foot(picture, 12, phase);
    foot(picture, 19, phase + 0.5);

    oval(picture, 24, 5.5 - bob, 2.4, 2.8, FUR_SHADE);
    oval(picture, 23, 10.5 - bob, 4.2, 3.6, FUR);
    oval(picture, 26, 11.8 - bob, 3.4, 2, FUR);
    oval(picture, 25, 13 - bob, 3, 1.1, BELLY);
    oval(picture, 19.5, 5.6 - bob, 3.5, 3.7, FUR);
    oval(picture, 19.8, 5.8 - bob, 2.1, 2.4, SKIN);
    oval(picture, 29.5, 11.2 - bob, 1.2, 1.2, SKIN);
    oval(picture, 24.5, 10 - bob, 0.9, 1.1, EYE);
}

void paint_mouse(const char *folder)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        canvas picture = new_canvas(WIDTH, HEIGHT);
        paint_frame(&picture, (double)frame / FRAMES);
        outline(&picture);

        char name[32];
        (void)snprintf(name, sizeof name, "mouse/run%d", frame + 1);
        save(&picture, folder, name);
    }
}
