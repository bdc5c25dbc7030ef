/* The life of a record on the device. */
#include "gpu/residency.h"

#include "base/error.h"
#include "gpu/plan.h"
#include "gpu/room.h"
#include "gpu/shape.h"
#include "server/events.h"

static void retire(larder_gpu *gpu, device_image **place, uint64_t last_frame)
{
    device_image *image = *place;
    if (image) {
        *place = NULL;
        image->last_frame = last_frame;
        list_append(&gpu->retired, &image->link);
        gpu->stats.resident_bytes -= image->size;
        gpu->stats.retired_bytes += image->size;
        gpu->may_have_room = true;
    }
}

void larder_gpu_destroy_retired(larder_gpu *gpu, bool all)
{
    if (list_is_empty(&gpu->retired)) {
        return;
    }
    const gpu_functions *functions = gpu->backend->functions;
    uint64_t finished =
        !all && functions->finished_batch ? functions->finished_batch(gpu->backend) : UINT64_MAX;

    list_link kept;
    list_init(&kept);
    for (list_link *link; (link = list_take(&gpu->retired));) {
        device_image *image = list_item(link, device_image, link);
        bool is_drawn = !is_older_than(gpu, image->last_frame, gpu->desc.frames_in_flight);
        if (!all && (is_drawn || image->last_batch > finished)) {
            list_append(&kept, link);
            continue;
        }
        functions->destroy_image(gpu->backend, &image->native);
        gpu->stats.retired_bytes -= image->size;
        larder_free(gpu->allocator, image);
    }
    list_append_all(&gpu->retired, &kept);
}

void larder_gpu_refresh_view(texture_record *record)
{
    const larder_gpu *gpu = record->gpu;
    const gpu_image *image =
        record->shown ? &record->shown->native : &gpu->placeholders[record->kind];
    const gpu_shape *shape = &image->shape;
    larder_gpu_view *view = &record->view;
    view->revision += view->revision == 0 || view->texture != image->texture;
    view->texture = image->texture;
    view->view = image->view;
    view->sampler = gpu->samplers[shape->filter][shape->wrap];
    view->is_placeholder = !record->shown;
    view->level_count = shape->level_count;
    view->format = shape->format;
    view->srgb = shape->srgb;
}

/* The facts in a view describe what it shows, so a reload changes them only as it arrives. */
static void describe_plan(texture_record *record)
{
    const texture_plan *plan = record->plan;
    record->view.width = plan->width;
    record->view.height = plan->height;
    record->view.layer_count = record->kind == GPU_TEXTURE ? 1 : plan->layer_count;
    record->view.premultiplied = plan->layers[0].source->premultiplied;
}

static void leave_line(texture_record *record)
{
    larder_gpu *gpu = record->gpu;
    retire(gpu, &record->upload.target, 0);
    larder_free(gpu->allocator, record->upload.made);
    record->upload = (texture_upload){0};
    larder_free(gpu->allocator, record->fault);
    record->fault = NULL;
    record->fault_code = LARDER_OK;
    record->is_awaited = false;
    record->waiting_size = 0;
    list_remove(&record->in_line);
}

void larder_gpu_withdraw(texture_record *record)
{
    leave_line(record);
    retire(record->gpu, &record->shown, record->viewed_frame);
    list_remove(&record->in_resident);
    larder_gpu_refresh_view(record);
}

void larder_gpu_requeue(texture_record *record)
{
    larder_gpu *gpu = record->gpu;
    leave_line(record);
    if (record->references == 0) {
        return;
    }
    if (record->plan && !record->shown) {
        describe_plan(record);
    }
    if (!record->is_evicted) {
        list_append(record->plan ? &gpu->queue : &gpu->unplanned, &record->in_line);
        record->turn = ++gpu->last_turn;
        record->is_awaited = !is_older_than(gpu, record->viewed_frame, 1);
        gpu->is_queue_sorted = false;
    }
}

void larder_gpu_set_plan(texture_record *record, const texture_plan *plan)
{
    record->plan = plan;
    larder_gpu_requeue(record);
}

static void touch(texture_record *record)
{
    record->touched_frame = record->gpu->frame;
    list_append(&record->gpu->recent, &record->in_resident);
}

void larder_gpu_note_use(texture_record *record)
{
    larder_gpu *gpu = record->gpu;
    record->viewed_frame = gpu->frame;
    if (record->shown) {
        touch(record);
    }

    bool should_retry = record->fault_code == LARDER_ERROR_OUT_OF_MEMORY &&
                        is_older_than(gpu, record->failed_frame, gpu->desc.idle_frames);
    if (record->is_evicted || record->waiting_size > 0 || should_retry) {
        record->is_evicted = false;
        larder_gpu_requeue(record);
    } else if (list_is_linked(&record->in_line) && !record->is_awaited) {
        record->is_awaited = true;
        gpu->is_queue_sorted = false;
    }
}

static uint64_t size_of_shape(const gpu_shape *shape)
{
    return larder_texture_size(&(larder_texture_data){.width = shape->width,
                                                      .height = shape->height,
                                                      .layer_count = shape->layer_count,
                                                      .level_count = shape->level_count,
                                                      .format = shape->format});
}

bool larder_gpu_begin_upload(texture_record *record, larder_error *error)
{
    larder_gpu *gpu = record->gpu;
    gpu_shape shape;
    if (!larder_gpu_choose_shape(record->plan, record->kind, &gpu->backend->limits, &shape,
                                 error)) {
        return false;
    }

    /* What is being drawn or replaced may pass the budget. What is only loaded ahead may not. */
    uint64_t size = size_of_shape(&shape);
    if (record->shown) {
        touch(record);
    } else if (!larder_gpu_claim_room(record, size)) {
        return true;
    }

    device_image *image = larder_allocate(gpu->allocator, sizeof *image);
    if (!image) {
        return larder_fail_memory(error);
    }
    *image = (device_image){.native.shape = shape, .size = size};
    if (!gpu->backend->functions->create_image(gpu->backend, &image->native, error)) {
        larder_free(gpu->allocator, image);
        return false;
    }
    record->upload.target = image;
    gpu->stats.resident_bytes += size;
    return true;
}

void larder_gpu_show_upload(texture_record *record)
{
    retire(record->gpu, &record->shown, record->viewed_frame);
    record->shown = record->upload.target;
    record->upload.target = NULL;
    record->lacks_room = false;
    leave_line(record);
    touch(record);
    describe_plan(record);
    larder_gpu_refresh_view(record);
}

void larder_gpu_report(larder_gpu *gpu, larder_handle texture, const larder_error *error)
{
    lock_server(gpu->server);
    larder_event_add(gpu->server, &(larder_event){LARDER_EVENT_PROCESS_FAILED, texture, 0,
                                                  error->code, error->message});
    unlock_server(gpu->server);
}

void larder_gpu_fail_upload(texture_record *record, larder_error *error)
{
    larder_gpu *gpu = record->gpu;
    leave_line(record);
    larder_prefix_error(error, larder_gpu_label(record));
    record->fault_code = error->code;
    record->fault = larder_copy_text(gpu->allocator, error->message, strlen(error->message));
    record->failed_frame = gpu->frame;
    record->lacks_room = false;
    larder_gpu_report(gpu, record->handle, error);
    if (error->code == LARDER_ERROR_OUT_OF_MEMORY) {
        larder_gpu_evict_down_to(gpu, 0);
    }
}
