/* Packing by maximal rectangles: a page keeps every largest empty rectangle, and each box, largest
 * first, goes into the corner of one. No order suits every set, so a few are tried. */
#include "cook/atlas_packer.h"

#include "base/array.h"
#include "base/error.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* Past this many, a page forgets its smallest spaces. That bounds the work for each box. */
    MAX_SPACES = 768,
    KEPT_SPACES = MAX_SPACES * 3 / 4,

    /* Narrower last pages are tried. Many boxes fill any width well, and so get fewer tries. */
    MAX_WIDTH_STEPS = 12,
    BOXES_IN_ALL_STEPS = 8192
};

typedef struct space {
    uint32_t left;
    uint32_t top;
    uint32_t right;
    uint32_t bottom;
} space;

typedef ARRAY(space) space_list;

typedef enum box_order { BY_HEIGHT, BY_AREA, BY_LONGER_SIDE, ORDER_COUNT } box_order;

typedef struct waiting_box {
    uint64_t rank; /* the highest goes first */
    packed_box box;
    uint32_t index;

    /* The least of this box and all after it. A smaller space is of no more use. */
    uint32_t least_width;
    uint32_t least_height;
} waiting_box;

typedef struct page_packer {
    const larder_allocator *allocator;
    space_list spaces;
    space_list offcuts;
    uint32_t widest; /* of the spaces, to turn most boxes away from a full page at once */
    uint32_t tallest;
    bool failed;
} page_packer;

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static bool holds(space outer, space inner)
{
    return outer.left <= inner.left && outer.top <= inner.top && outer.right >= inner.right &&
           outer.bottom >= inner.bottom;
}

static bool has_room(space room, uint32_t width, uint32_t height)
{
    return room.right >= room.left + width && room.bottom >= room.top + height;
}

/* The highest place that fits, and then the leftmost. */
static bool find_place(const page_packer *packer, packed_box *box)
{
    if (box->width > packer->widest || box->height > packer->tallest) {
        return false;
    }
    uint64_t best = UINT64_MAX;
    for (size_t i = 0; i < packer->spaces.count; i++) {
        space room = packer->spaces.items[i];
        uint64_t place = (uint64_t)room.top << 32 | room.left;
        if (place < best && has_room(room, box->width, box->height)) {
            best = place;
        }
    }
    box->x = (uint32_t)best;
    box->y = (uint32_t)(best >> 32);
    return best != UINT64_MAX;
}

static void cut_around(page_packer *packer, space room, space taken, const waiting_box *item)
{
    const space sides[] = {{room.left, room.top, taken.left, room.bottom},
                           {taken.right, room.top, room.right, room.bottom},
                           {room.left, room.top, room.right, taken.top},
                           {room.left, taken.bottom, room.right, room.bottom}};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        if (has_room(sides[i], item->least_width, item->least_height)) {
            packer->failed |= !array_push(packer->allocator, &packer->offcuts, sides[i]);
        }
    }
}

static bool any_holds(const space *spaces, size_t count, space inner)
{
    for (size_t i = 0; i < count; i++) {
        if (holds(spaces[i], inner)) {
            return true;
        }
    }
    return false;
}

static void add_space(page_packer *packer, space room)
{
    packer->failed |= !array_push(packer->allocator, &packer->spaces, room);
    packer->widest = larger(packer->widest, room.right - room.left);
    packer->tallest = larger(packer->tallest, room.bottom - room.top);
}

static int compare_spaces(const void *left, const void *right)
{
    const space *a = left;
    const space *b = right;
    uint32_t a_area = (a->right - a->left) * (a->bottom - a->top);
    uint32_t b_area = (b->right - b->left) * (b->bottom - b->top);
    return a_area != b_area ? (a_area < b_area) - (a_area > b_area) : memcmp(a, b, sizeof *a);
}

static void take_place(page_packer *packer, const waiting_box *item)
{
    packed_box box = item->box;
    space taken = {box.x, box.y, box.x + box.width, box.y + box.height};
    size_t count = packer->spaces.count;
    packer->spaces.count = packer->offcuts.count = 0;
    packer->widest = packer->tallest = 0;
    for (size_t i = 0; i < count; i++) {
        space room = packer->spaces.items[i];
        if (room.left < taken.right && taken.left < room.right && room.top < taken.bottom &&
            taken.top < room.bottom) {
            cut_around(packer, room, taken, item);
        } else if (has_room(room, item->least_width, item->least_height)) {
            add_space(packer, room);
        }
    }

    /* An offcut may lie within an untouched space, but never the other way round. */
    const space *offcuts = packer->offcuts.items;
    for (size_t i = 0; i < packer->offcuts.count; i++) {
        if (!any_holds(offcuts + i + 1, packer->offcuts.count - i - 1, offcuts[i]) &&
            !any_holds(packer->spaces.items, packer->spaces.count, offcuts[i])) {
            add_space(packer, offcuts[i]);
        }
    }
    if (packer->spaces.count > MAX_SPACES) {
        array_sort(&packer->spaces, compare_spaces);
        packer->spaces.count = KEPT_SPACES;
    }
}

/* One way to pack the boxes. */
typedef struct trial {
    box_order order;
    uint32_t width; /* of a page */
    uint32_t max_pages;
    packed_box *boxes; /* its own copy */
    packed_pages pages;
    bool fits;
    bool failed;
} trial;

typedef struct contest {
    const larder_allocator *allocator;
    uint32_t side;
    const packed_box *boxes;
    size_t count;
    trial trials[MAX_WIDTH_STEPS * ORDER_COUNT];
    size_t trial_count;
} contest;

/* Fills the trial's next page. Leaves the boxes that did not fit, and returns how many. */
static size_t fill_page(page_packer *packer, trial *attempt, uint32_t height, waiting_box *waiting,
                        size_t count)
{
    uint32_t least_width = UINT32_MAX;
    uint32_t least_height = UINT32_MAX;
    for (size_t i = count; i-- > 0;) {
        waiting[i].least_width = least_width = smaller(least_width, waiting[i].box.width);
        waiting[i].least_height = least_height = smaller(least_height, waiting[i].box.height);
    }
    packer->spaces.count = 0;
    add_space(packer, (space){0, 0, attempt->width, height});

    packed_pages pages = {.count = attempt->pages.count + 1};
    size_t left = 0;
    for (size_t i = 0; i < count && !packer->failed; i++) {
        packed_box *box = &waiting[i].box;
        if (!find_place(packer, box)) {
            waiting[left++] = waiting[i];
            continue;
        }
        take_place(packer, &waiting[i]);
        box->page = attempt->pages.count;
        attempt->boxes[waiting[i].index] = *box;
        pages.last_width = larger(pages.last_width, box->x + box->width);
        pages.last_height = larger(pages.last_height, box->y + box->height);
    }
    attempt->pages = pages;
    return left;
}

static uint64_t rank_of(packed_box box, box_order order)
{
    uint64_t firsts[] = {[BY_HEIGHT] = box.height,
                         [BY_AREA] = (uint64_t)box.width * box.height,
                         [BY_LONGER_SIDE] = larger(box.width, box.height)};
    return firsts[order] << 32 | (uint64_t)box.height << 16 | box.width;
}

static int compare_waiting(const void *left, const void *right)
{
    const waiting_box *a = left;
    const waiting_box *b = right;
    if (a->rank != b->rank) {
        return a->rank > b->rank ? -1 : 1;
    }
    return (a->index > b->index) - (a->index < b->index);
}

static void run_trial(void *user, size_t index)
{
    contest *all = user;
    trial *attempt = &all->trials[index];
    attempt->boxes = larder_allocate_zeroed(all->allocator, all->count, sizeof(packed_box));
    waiting_box *waiting = larder_allocate_zeroed(all->allocator, all->count, sizeof *waiting);
    page_packer packer = {.allocator = all->allocator, .failed = !attempt->boxes || !waiting};

    size_t left = packer.failed ? 0 : all->count;
    for (size_t i = 0; i < left; i++) {
        waiting[i] = (waiting_box){.rank = rank_of(all->boxes[i], attempt->order),
                                   .box = all->boxes[i],
                                   .index = (uint32_t)i};
    }
    larder_sort(waiting, left, sizeof *waiting, compare_waiting);
    while (left > 0 && attempt->pages.count < attempt->max_pages && !packer.failed) {
        left = fill_page(&packer, attempt, all->side, waiting, left);
    }

    attempt->fits = left == 0;
    attempt->failed = packer.failed;
    array_free(all->allocator, &packer.spaces);
    array_free(all->allocator, &packer.offcuts);
    larder_free(all->allocator, waiting);
}

static uint64_t cost_of(packed_pages pages)
{
    return (uint64_t)pages.count << 32 | (uint64_t)pages.last_width * pages.last_height;
}

/* Runs the trials, and takes the result of the first that beats `best` by most. False when out of
 * memory. */
static bool hold_contest(contest *all, thread_pool *pool, packed_box *boxes, packed_pages *best)
{
    larder_parallel_for(pool, all->trial_count, run_trial, all);
    bool ok = true;
    for (size_t i = 0; i < all->trial_count; i++) {
        const trial *attempt = &all->trials[i];
        ok &= !attempt->failed;
        if (ok && attempt->fits && cost_of(attempt->pages) < cost_of(*best)) {
            *best = attempt->pages;
            memcpy(boxes, attempt->boxes, all->count * sizeof *boxes);
        }
        larder_free(all->allocator, attempt->boxes);
    }
    return ok;
}

static void add_trials(contest *all, uint32_t width, uint32_t max_pages)
{
    for (int order = 0; order < ORDER_COUNT; order++) {
        all->trials[all->trial_count++] =
            (trial){.order = (box_order)order, .width = width, .max_pages = max_pages};
    }
}

/* Packs the last page's boxes again, at widths from that of a square up to the page's. */
static bool shrink_last_page(const larder_allocator *allocator, thread_pool *pool, uint32_t side,
                             packed_box *boxes, size_t count, packed_pages *pages)
{
    packed_box *last = larder_allocate_zeroed(allocator, count, sizeof *last);
    if (!last) {
        return false;
    }
    contest all = {.allocator = allocator, .side = side, .boxes = last};
    uint32_t page = pages->count - 1;
    uint32_t width = 1;
    uint64_t area = 0;
    for (size_t i = 0; i < count; i++) {
        if (boxes[i].page == page) {
            last[all.count++] = boxes[i];
            width = larger(width, boxes[i].width);
            area += (uint64_t)boxes[i].width * boxes[i].height;
        }
    }
    while ((uint64_t)width * width < area) {
        width++;
    }

    uint32_t range = smaller(side - width, width);
    uint32_t steps =
        (uint32_t)min_size(BOXES_IN_ALL_STEPS / max_size(all.count, 1) + 1, MAX_WIDTH_STEPS);
    for (uint32_t step = 0; step < steps; step++) {
        add_trials(&all, width + range * step / steps, 1);
    }
    packed_pages best = {1, pages->last_width, pages->last_height};
    bool ok = hold_contest(&all, pool, last, &best);

    for (size_t i = 0, next = 0; i < count; i++) {
        if (boxes[i].page == page) {
            boxes[i] = last[next++];
            boxes[i].page = page;
        }
    }
    *pages = (packed_pages){pages->count, best.last_width, best.last_height};
    larder_free(allocator, last);
    return ok;
}

bool larder_pack_boxes(const larder_allocator *allocator, thread_pool *pool, uint32_t side,
                       uint32_t max_pages, packed_box *boxes, size_t count, packed_pages *out,
                       larder_error *error)
{
    assert(side <= UINT16_MAX);
    if (count == 0) {
        *out = (packed_pages){0};
        return true;
    }

    contest all = {.allocator = allocator, .side = side, .boxes = boxes, .count = count};
    add_trials(&all, side, max_pages);
    *out = (packed_pages){.count = UINT32_MAX};
    if (!hold_contest(&all, pool, boxes, out)) {
        return larder_fail_memory(error);
    }
    if (out->count == UINT32_MAX) {
        return larder_fail(error, LARDER_ERROR_LIMIT,
                           "the sprites pass the limit of %" PRIu32
                           " pages; raise the PageSize or split the atlas",
                           max_pages);
    }
    return shrink_last_page(allocator, pool, side, boxes, count, out) || larder_fail_memory(error);
}
