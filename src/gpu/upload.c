/* Uploads go a strip of rows at a time, layer by layer, so a texture of any size keeps to the
 * budget and arrives in the end. */
#include "gpu/upload.h"

#include "base/error.h"
#include "gpu/residency.h"
#include "gpu/room.h"
#include "gpu/shape.h"
#include "gpu/texels.h"
#include "pixels/mips.h"

/* By priority; then what is being drawn before what is loaded ahead; then as they were asked for.
 */
static int compare_turns(const void *left, const void *right)
{
    const texture_record *a = *(texture_record *const *)left;
    const texture_record *b = *(texture_record *const *)right;
    if (a->priority != b->priority) {
        return a->priority > b->priority ? -1 : 1;
    }
    if (a->is_awaited != b->is_awaited) {
        return a->is_awaited ? -1 : 1;
    }
    return (a->turn > b->turn) - (a->turn < b->turn);
}

static void sort_queue(larder_gpu *gpu)
{
    gpu->sorting.count = 0;
    list_each (link, &gpu->queue) {
        gpu->sorting.items[gpu->sorting.count++] = list_item(link, texture_record, in_line);
    }
    array_sort(&gpu->sorting, compare_turns);
    for (size_t i = 0; i < gpu->sorting.count; i++) {
        list_append(&gpu->queue, &gpu->sorting.items[i]->in_line);
    }
    gpu->sorting.count = 0;
    gpu->is_queue_sorted = true;
}

static bool need_scratch(larder_gpu *gpu, larder_error *error)
{
    gpu->scratch =
        gpu->scratch ? gpu->scratch : larder_allocate(gpu->allocator, sizeof(texel_scratch));
    return gpu->scratch || larder_fail_memory(error);
}

/* The layer as an RGBA8 texture with all the shape's levels, in one block. */
static larder_texture_data *make_mips(larder_gpu *gpu, const gpu_shape *shape,
                                      const plan_layer *layer, larder_error *error)
{
    larder_texture_data wanted = {
        .width = shape->width,
        .height = shape->height,
        .layer_count = 1,
        .level_count = shape->level_count,
        .format = LARDER_FORMAT_RGBA8,
        .srgb = layer->source->srgb,
        .premultiplied = layer->source->premultiplied,
    };
    if (!need_scratch(gpu, error)) {
        return NULL;
    }
    larder_texture_data *made =
        larder_allocate(gpu->allocator, sizeof *made + larder_texture_size(&wanted));
    if (!made) {
        larder_set_memory_error(error);
        return NULL;
    }

    uint8_t *pixels = (uint8_t *)(made + 1);
    *made = wanted;
    larder_texture_place(made, pixels);
    texel_rows rows = level_rows(shape, layer, 0);
    larder_gpu_convert_rows(&rows, made->format, gpu->scratch, pixels);
    if (!larder_make_mips(gpu->allocator, NULL, made, (mip_options){0},
                          pixels + made->levels[0].size, error)) {
        larder_free(gpu->allocator, made);
        return NULL;
    }
    return made;
}

/* Sets the bytes of a write from the record's source, converting them if they need it. */
static bool fill_write(texture_record *record, gpu_write *write, larder_error *error)
{
    larder_gpu *gpu = record->gpu;
    texture_upload *upload = &record->upload;
    const gpu_shape *shape = &upload->target->native.shape;
    plan_layer layer = larder_gpu_layer_for(record->plan, shape, write->layer);
    if (write->level >= larder_gpu_own_levels(shape, &layer)) {
        upload->made = upload->made ? upload->made : make_mips(gpu, shape, &layer, error);
        if (!upload->made) {
            return false;
        }
        layer = (plan_layer){.source = upload->made};
    }

    texel_rows rows = level_rows(shape, &layer, write->level);
    rows.y += write->y;
    rows.height = write->height;
    write->bytes = larder_gpu_rows_in_place(&rows, shape->format);
    write->is_lasting = write->bytes && layer.source != upload->made;
    if (!write->bytes) {
        if (!need_scratch(gpu, error)) {
            return false;
        }
        larder_gpu_convert_rows(&rows, shape->format, gpu->scratch, gpu->scratch->strip);
        write->bytes = gpu->scratch->strip;
    }
    return true;
}

/* As many of the next rows as fit in `room` bytes, or else one. */
static gpu_write next_write(const texture_upload *upload, uint64_t room)
{
    const gpu_shape *shape = &upload->target->native.shape;
    gpu_write write = {.level = upload->level, .layer = upload->layer, .y = upload->y};
    write.width = level_side(shape->width, write.level);
    write.row_size = (size_t)larder_format_size(shape->format, write.width, 1);

    size_t rows =
        max_size(1, (size_t)(room < GPU_MAX_WRITE ? room : GPU_MAX_WRITE) / write.row_size);
    uint32_t left = level_side(shape->height, write.level) - write.y;
    write.height = (uint32_t)min_size(left, rows * larder_format_info(shape->format)->block_side);
    write.size = (size_t)larder_format_size(shape->format, write.width, write.height);
    write.is_first = write.layer == 0 && write.level == 0 && write.y == 0;
    write.is_last = write.layer + 1 == shape->layer_count &&
                    write.level + 1 == shape->level_count && write.height == left;
    return write;
}

static void advance(larder_gpu *gpu, texture_upload *upload, const gpu_write *write)
{
    const gpu_shape *shape = &upload->target->native.shape;
    upload->y += write->height;
    if (upload->y == level_side(shape->height, upload->level)) {
        upload->y = 0;
        upload->level++;
    }
    if (upload->level == shape->level_count) {
        upload->level = 0;
        upload->layer++;
        larder_free(gpu->allocator, upload->made);
        upload->made = NULL;
    }
}

static void send(texture_record *record, gpu_write *write)
{
    larder_gpu *gpu = record->gpu;
    device_image *target = record->upload.target;
    target->last_batch = gpu->batch;

    larder_error error;
    if (!fill_write(record, write, &error) ||
        !gpu->backend->functions->write_image(gpu->backend, &target->native, write, &error)) {
        larder_gpu_fail_upload(record, &error);
        return;
    }

    gpu->stats.uploaded_bytes += write->size;
    advance(gpu, &record->upload, write);
    if (write->is_last) {
        larder_gpu_show_upload(record);
    }
}

/* Starts a pass down the queue. Returns whether there is anything in it. */
static bool line_up(larder_gpu *gpu)
{
    larder_gpu_admit_waiting(gpu);
    if (!gpu->is_queue_sorted) {
        sort_queue(gpu);
    }
    return !list_is_empty(&gpu->queue);
}

void larder_gpu_upload(larder_gpu *gpu, uint64_t budget)
{
    line_up(gpu);

    /* A pass may itself leave room, as when a reload is smaller than what it replaces. */
    uint64_t spent = 0;
    while ((!list_is_empty(&gpu->queue) || line_up(gpu)) && spent < budget) {
        texture_record *record = list_item(gpu->queue.next, texture_record, in_line);
        if (!record->upload.target) {
            larder_error error;
            if (!larder_gpu_begin_upload(record, &error)) {
                larder_gpu_fail_upload(record, &error);
            }
            continue;
        }

        gpu_write write = next_write(&record->upload, budget - spent);
        if (spent > 0 && write.size > budget - spent) {
            break;
        }
        spent += write.size;
        send(record, &write);
    }

    if (list_is_empty(&gpu->queue)) {
        larder_free(gpu->allocator, gpu->scratch);
        gpu->scratch = NULL;
    }
}
