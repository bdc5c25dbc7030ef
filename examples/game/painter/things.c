/* The tiles, the food and the scenery: pixel art, with a letter for each colour. */
#include "painter.h"

#include <stdbool.h>
#include <stddef.h>

enum { SIDE = 16 };

static const uint32_t palette[128] = {
    ['W'] = 0xffffff, ['w'] = 0xf4e6c8, ['Y'] = 0xffe98a, ['y'] = 0xffc83d, ['o'] = 0xd98c1f,
    ['R'] = 0xff8a70, ['r'] = 0xe03e3e, ['d'] = 0x9c2438, ['G'] = 0xb5dd5a, ['g'] = 0x5fa644,
    ['e'] = 0x2f6b45, ['T'] = 0xe3ad6b, ['t'] = 0xb5743c, ['b'] = 0x75432a, ['n'] = 0x2b1a24,
    ['P'] = 0xe27fb4, ['p'] = 0xa83a7c, ['q'] = 0x6b2559, ['C'] = 0xd5e2f0, ['c'] = 0x8497b8,
    ['k'] = 0x45405c,
};

typedef struct drawing {
    const char *name;
    bool stands; /* on the bottom edge; a tile hangs from the top edge instead */
    const char *rows[SIDE];
} drawing;

/* clang-format off */
static const drawing drawings[] = {
    {"things/cheese", true, {
        "..........YY....",
        "........YYYYYY..",
        ".....YYYYYYYYYY.",
        "...YYYYoYYYYYYY.",
        ".YYYYYYYYYYYYYY.",
        ".yyyyyyyyyyyyyy.",
        ".yyooyyyyyyoyyy.",
        ".yyooyyyyyyyyyo.",
        ".yyyyyyooyyyyyo.",
        ".oyyyyyooyyyyyy.",
        ".oooooooooooooo.",
        "................",
    }},
    {"things/apple", true, {
        ".........gg.....",
        ".......bgGGg....",
        ".......b.gg.....",
        "....rrrbrrr.....",
        "...rRRrrrrrr....",
        "..rRWRrrrrrrd...",
        "..rRRrrrrrrrd...",
        "..rrrrrrrrrrd...",
        "..rrrrrrrrrdd...",
        "...rrrrrrrdd....",
        "...drrrrdddd....",
        "....ddd.ddd.....",
        "................",
    }},
    {"things/bread", true, {
        ".....TTTTTT.....",
        "...TTwTTTwTTT...",
        "..TTwTTTwTTTwT..",
        ".TTTwTtTwTtTwtt.",
        ".tTtttttttttttt.",
        ".tttttttttttttb.",
        ".bttttttttttbbb.",
        "..bbbbbbbbbbbb..",
        "................",
    }},
    {"things/pear", true, {
        "........b.......",
        ".......b........",
        "......GGg.......",
        ".....GWGgg......",
        ".....GGGgg......",
        "....GGGGGgg.....",
        "...GGGGGGGgg....",
        "...GWGGGGGgg....",
        "...GGGGGGggg....",
        "...gGGGGggge....",
        "....ggggggee....",
        ".....eeeee......",
        "................",
    }},
    {"things/jam", true, {
        "....WrWrWrWr....",
        "...rWrWrWrWrW...",
        "....bbbbbbbb....",
        "....cCcccccc....",
        "...pPpppppppq...",
        "...pPpppppppq...",
        "...pPwwwwwwpq...",
        "...ppwwrrwwpq...",
        "...ppwwrrwwpq...",
        "...ppwwwwwwpq...",
        "...ppppppppqq...",
        "....qqqqqqqq....",
    }},
    {"things/bottle", true, {
        ".......tt.......",
        ".......tb.......",
        "......eGge......",
        "......eGge......",
        "......eGge......",
        ".....eGggge.....",
        "....eGggggge....",
        "....eGggggge....",
        "....wwwwwwww....",
        "....wwwppwww....",
        "....wwwppwww....",
        "....wwwwwwww....",
        "....eGggggge....",
        "....egggggee....",
        "....eeeeeeee....",
    }},
    {"things/sack", true, {
        ".....w.ww.w.....",
        ".....wwwwwT.....",
        "......bbbb......",
        ".....wwwTTT.....",
        "....wwwwwwTT....",
        "...wWwwwwwwTT...",
        "..wWwwwwwwwwTT..",
        "..wWwwcwwcwwTT..",
        ".wwwwwwccwwwTTT.",
        ".wwwwwcwwcwwTTT.",
        ".wwwwwwccwwwTTt.",
        ".wwwwwwwwwwTTTt.",
        ".TwwwwwwwwTTTtt.",
        "..TTTTTTTTTttt..",
    }},
    {"things/barrel", true, {
        "...TTTTTTTTTT...",
        "..tTtbtttbttbb..",
        "..CCCcccccckkk..",
        ".tTtbttttbtttbb.",
        ".tTtbttttbtttbb.",
        ".tTtbttttbtttbb.",
        ".tTtbtttkktttbb.",
        ".tTtbtttkktttbb.",
        ".tTtbttttbtttbb.",
        ".tTtbttttbtttbb.",
        ".tTtbttttbtttbb.",
        "..CCCcccccckkk..",
        "..tTtbtttbttbb..",
        "...bbbbbbbbbb...",
    }},
    {"shelf", false, {
        "TTTTTTTTTTTTTTTT",
        "tttttbbttttttttt",
        "ttttttttttbbbttt",
        "bbbbbbbbbbbbbbbb",
        ".......kk.......",
        ".......kk.......",
        ".......k........",
    }},
    {"floor", false, {
        "TTTTTTTTTTTTTTTt",
        "tttttttttttttttb",
        "ttbbbttttttttttb",
        "bbbbbbbbbbbbbbbb",
        "nnnnnnnnnnnnnnnn",
        "nnnnnnnnnnnnnnnn",
        "nnnnnnnnnnnnnnnn",
        "nnnnnnnnnnnnnnnn",
        "nnnnnnnnnnnnnnnn",
        "nnnnnnnnnnnnnnnn",
        "nnnnnnnnnnnnnnnn",
        "nnnnnnnnnnnnnnnn",
        "nnnnnnnnnnnnnnnn",
        "nnnnnnnnnnnnnnnn",
        "nnnnnnnnnnnnnnnn",
        "nnnnnnnnnnnnnnnn",
    }},
};
/* clang-format on */

void paint_things(const char *folder)
{
    for (size_t i = 0; i < sizeof drawings / sizeof drawings[0]; i++) {
        const drawing *thing = &drawings[i];
        int height = 0;
        while (height < SIDE && thing->rows[height]) {
            height++;
        }

        canvas picture = new_canvas(SIDE, SIDE);
        int top = thing->stands ? SIDE - height : 0;
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < SIDE; x++) {
                unsigned char letter = (unsigned char)thing->rows[y][x];
                if (letter != '.') {
                    plot(&picture, x, top + y, palette[letter]);
                }
            }
        }
        outline(&picture);
        save(&picture, folder, thing->name);
    }
}
