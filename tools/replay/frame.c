#include "replay/frame.h"

#include "common/memory.h"

#include <string.h>

const char *const scene_engine_names[SCENE_ENGINE_COUNT + 1] = {"gridmesh", "trimesh", "ideal"};

static size_t contacts_before(const scene_frame *frame, size_t body)
{
    size_t low = 0, high = frame->contact_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (frame->contacts[middle].other < 0 && (size_t)frame->contacts[middle].body < body)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t frame_world_contacts(const scene_frame *frame, size_t body, const scene_contact **first)
{
    size_t before = contacts_before(frame, body);
    *first = frame->contacts + before;
    return contacts_before(frame, body + 1) - before;
}

static void *copy_of(const void *items, size_t count, size_t item_size)
{
    return memcpy(zeroed_array(count, item_size), items, count * item_size);
}

scene_frame frame_copy(const scene_frame *frame)
{
    scene_frame copy = *frame;
    copy.poses = copy_of(frame->poses, frame->body_count, sizeof *frame->poses);
    copy.contacts = copy_of(frame->contacts, frame->contact_count, sizeof *frame->contacts);
    copy.rays = copy_of(frame->rays, frame->ray_count, sizeof *frame->rays);
    return copy;
}

void frame_free(scene_frame *frame)
{
    free(frame->poses);
    free(frame->contacts);
    free(frame->rays);
    *frame = (scene_frame){0};
}
