#include "common/cli.h"
#include "common/memory.h"
#include "replay/recording.h"
#include "replay/scene_source.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Numbers are rounded to these parts of a unit, far inside the tolerances that they are compared with. */
#define POSE_STEPS 1e7
#define CONTACT_STEPS 1e6

struct recorder {
    const scene_file *scene;
    FILE *stream;
    char *path, *draft_path;
    size_t frame_count, case_index;
    int failure; /* an errno */
};

static void write_line(recorder *out, json_t *line)
{
    size_t flags = JSON_COMPACT | JSON_REAL_PRECISION(15);
    char *text = or_exit(json_dumps(or_exit(line), flags));
    if (strlen(text) >= RECORDING_MAX_LINE_BYTES)
        out->failure = EFBIG;
    else if (fprintf(out->stream, "%s\n", text) < 0)
        out->failure = errno;
    free(text);
    json_decref(line);
}

static void recorder_free(recorder *out)
{
    free(out->path);
    free(out->draft_path);
    free(out);
}

recorder *recorder_open(const char *path, const scene_file *scene, scene_engine engine, bool baseline, gm_error *error)
{
    size_t size = strlen(path) + 32;
    recorder *out = zeroed_array(1, sizeof *out);
    *out = (recorder){.scene = scene, .path = or_exit(strdup(path)), .draft_path = zeroed_array(size, 1)};
    snprintf(out->draft_path, size, "%s.%ld.part", path, (long)getpid());
    out->stream = fopen(out->draft_path, "wbx");
    if (!out->stream) {
        replay_fail(error, GM_ERROR_FILE, "%s: %s", path, strerror(errno));
        recorder_free(out);
        return NULL;
    }
    json_t *header = json_pack("{si ss sO*}", "gridmesh_recording", RECORDING_VERSION, "engine",
                               scene_engine_names[engine], "scene", baseline ? NULL : scene->json);
    char *directory = !baseline && scene->reads_files ? realpath(scene->directory, NULL) : NULL;
    if (directory)
        json_object_set_new(header, "directory", json_text(directory));
    free(directory);
    write_line(out, header);
    return out;
}

static void add_number(json_t *array, double number, double steps)
{
    double rounded = round(number * steps) / steps;
    bool whole = fabs(rounded) < 1e15 && rounded == floor(rounded);
    json_array_append_new(array, whole ? json_integer((json_int_t)rounded) : json_real(rounded));
}

static json_t *add_vector(json_t *array, vec3d vector, double steps)
{
    add_number(array, vector.x, steps);
    add_number(array, vector.y, steps);
    add_number(array, vector.z, steps);
    return array;
}

void recorder_add(recorder *out, const scene_frame *frame)
{
    json_t *poses = json_array(), *contacts = json_array(), *rays = frame->ray_count ? json_array() : NULL;
    for (size_t i = 0; i < frame->body_count; i++) {
        json_t *numbers = add_vector(json_array(), frame->poses[i].position, POSE_STEPS);
        add_number(numbers, frame->poses[i].rotation.w, POSE_STEPS);
        json_array_append_new(poses, add_vector(numbers, frame->poses[i].rotation.v, POSE_STEPS));
    }
    for (const scene_contact *contact = frame->contacts; contact < frame->contacts + frame->contact_count; contact++) {
        json_t *numbers = json_pack("[iiii]", contact->body, contact->other, contact->tile, contact->triangle);
        add_vector(add_vector(numbers, contact->point, CONTACT_STEPS), contact->normal, CONTACT_STEPS);
        add_number(numbers, contact->depth, CONTACT_STEPS);
        json_array_append_new(contacts, numbers);
    }
    for (size_t i = 0; i < frame->ray_count; i++) {
        json_t *numbers = add_vector(json_pack("[i]", frame->rays[i].hit), frame->rays[i].origin, CONTACT_STEPS);
        json_array_append_new(rays, add_vector(numbers, frame->rays[i].end, CONTACT_STEPS));
    }
    bool names_case = out->frame_count++ == 0 || out->case_index != frame->case_index;
    out->case_index = frame->case_index;
    write_line(out,
               json_pack("{ss* si si so so so*}", "case", names_case ? out->scene->labels[frame->case_index] : NULL,
                         "run", frame->run, "step", frame->step, "poses", poses, "contacts", contacts, "rays", rays));
}

bool recorder_close(recorder *out, gm_error *error)
{
    write_line(out, json_pack("{sI}", "frames", (json_int_t)out->frame_count));
    if (fclose(out->stream) != 0 || (!out->failure && rename(out->draft_path, out->path) != 0))
        out->failure = errno;
    bool written = !out->failure;
    if (!written) {
        remove(out->draft_path);
        replay_fail(error, GM_ERROR_FILE, "%s: %s", out->path, strerror(out->failure));
    }
    recorder_free(out);
    return written;
}
