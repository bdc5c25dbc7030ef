/* What each record has on the device: queueing it, showing it, and destroying images
 * once nothing can use them. */
#pragma once

#include "gpu/state.h"

/* Gives a record its new plan, or none. It shows what it did until the new one has arrived. */
void larder_gpu_set_plan(texture_record *record, const texture_plan *plan);

/* Takes a record off the device and out of every list. */
void larder_gpu_withdraw(texture_record *record);

/* Abandons any upload and forgets any fault, and puts a record that the game holds in line. */
void larder_gpu_requeue(texture_record *record);

/* Notes that this frame draws with the record. */
void larder_gpu_note_use(texture_record *record);

/* Points the record's view at what it shows, or at the placeholder. */
void larder_gpu_refresh_view(texture_record *record);

/* Gives the record's upload an image to fill, evicting for it. Returns true with no image if the
 * record has to wait for room. */
LARDER_NODISCARD bool larder_gpu_begin_upload(texture_record *record, larder_error *error);

/* End an upload: by showing its image, or by keeping the fault and queueing an event. */
void larder_gpu_show_upload(texture_record *record);
void larder_gpu_fail_upload(texture_record *record, larder_error *error);

/* Destroys the retired images that nothing can still use, or all of them. */
void larder_gpu_destroy_retired(larder_gpu *gpu, bool all);

void larder_gpu_report(larder_gpu *gpu, larder_handle texture, const larder_error *error);
