#include "common/memory.h"
#include "replay/recording.h"
#include "replay/scene_source.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

#define MAX_COORDINATE 1e9

typedef struct line_reader {
    FILE *stream;
    const char *path;
    char *text;
    size_t room, line_feeds;
    char place[PATH_MAX];
} line_reader;

bool is_recording_path(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".jsonl") == 0;
}

/* The next line that is not blank. NULL at the end of the file, and after a failure. */
static json_t *next_line(line_reader *lines, gm_error *error)
{
    size_t size = 0, number = 0;
    bool blank = true;
    for (int letter; (letter = getc_unlocked(lines->stream)) != EOF;) {
        number = lines->line_feeds + 1;
        lines->line_feeds += letter == '\n';
        if (!blank && (letter == '\n' || letter == '\r'))
            break;
        if (size == RECORDING_MAX_LINE_BYTES) {
            replay_fail(error, GM_ERROR_LIMIT, "%s:%zu: a line may have up to %d bytes", lines->path, number,
                        RECORDING_MAX_LINE_BYTES);
            return NULL;
        }
        lines->text = room_for_one_more(lines->text, size, &lines->room, 1);
        lines->text[size++] = (char)(letter == '\n' ? ' ' : letter);
        blank &= letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
    }
    if (ferror(lines->stream))
        replay_fail(error, GM_ERROR_FILE, "%s: %s", lines->path, strerror(errno));
    if (blank || ferror(lines->stream))
        return NULL;
    snprintf(lines->place, sizeof lines->place, "%s:%zu", lines->path, number);
    return parse_json(lines->text, size, lines->path, number, error);
}

static void read_header(node *line, scene_recording *recording, const char *path, bool is_baseline)
{
    if (!json_object_get(line->json, "gridmesh_recording"))
        node_fail(line, "not a gridmesh recording");
    int version = read_integer(line, "gridmesh_recording", REQUIRED, 1, INT32_MAX);
    if (version > RECORDING_VERSION)
        node_fail(line, "is a version %d recording; this gridmesh reads up to version %d", version, RECORDING_VERSION);
    recording->engine = (scene_engine)read_choice(line, "engine", scene_engine_names, REQUIRED_CHOICE);
    node scene = node_member(line, "scene");
    const char *directory = read_text(line, "directory", ".");
    node_finish(line);
    if (!is_baseline && !scene.json)
        node_fail(line, "holds no scene; if it is a baseline, give the scene that it belongs to instead");
    if (!is_baseline && !node_failed(line))
        recording->scene = scene_adopt(json_incref(scene.json), path, directory, line->error);
}

static size_t read_case(node *line, const scene_file *scene, const scene_frame *previous)
{
    const char *label = read_text(line, "case", previous ? scene->labels[previous->case_index] : NULL);
    if (previous && label == scene->labels[previous->case_index])
        return previous->case_index;

    /* The words may be in another order, as after a formatter has sorted the scene's keys. */
    size_t index = strlen(label) < SCENE_LABEL_SIZE ? scene_find_case(scene, label, 0) : scene->case_count;
    if (index < scene->case_count && strlen(label) == strlen(scene->labels[index]))
        return index;
    node_fail(line, "the scene has no case \"%.200s\"", label);
    return 0;
}

static rigid read_recorded_pose(const node *item)
{
    double numbers[7];
    node_numbers(item, 7, numbers, -MAX_COORDINATE, MAX_COORDINATE);
    quatd rotation = QUATD(numbers + 3);
    if (fabs(hypot(rotation.w, vec3d_length(rotation.v)) - 1) > 1e-3)
        node_fail(item, "its rotation is not a unit quaternion");
    return (rigid){VEC3D(numbers), rotation};
}

static scene_contact read_contact(const node *item, size_t body_count, const scene_contact *previous)
{
    double numbers[11];
    node_numbers(item, 11, numbers, -MAX_COORDINATE, MAX_COORDINATE);
    int whole[4], low[] = {0, -1, -1, -1}, high[] = {(int)body_count - 1, (int)body_count - 1, INT32_MAX, INT32_MAX};
    for (size_t i = 0; i < 4; i++) {
        node number = node_item(item, i);
        whole[i] = node_integer(&number, REQUIRED, low[i], high[i]);
    }
    scene_contact contact = {VEC3D(numbers + 4), VEC3D(numbers + 7), numbers[10], whole[0],
                             whole[1],           whole[2],           whole[3]};
    if (previous && contact.other < 0 && (previous->other >= 0 || previous->body > contact.body))
        node_fail(item, "contacts with the world must come first, in the order of their bodies");
    return contact;
}

scene_frame *recording_new_frame(scene_recording *recording)
{
    recording->frames =
        room_for_one_more(recording->frames, recording->frame_count, &recording->frame_room, sizeof(scene_frame));
    recording->frames[recording->frame_count] = (scene_frame){0};
    return &recording->frames[recording->frame_count++];
}

static void read_frame(node *line, scene_recording *recording, const scene_file *scene)
{
    scene_frame *frame = recording_new_frame(recording);
    frame->case_index = read_case(line, scene, recording->frame_count > 1 ? frame - 1 : NULL);
    if (recording->scene && frame->case_index != recording->frames[0].case_index)
        node_fail(line, "a recording holds one case only");
    frame->run = read_integer(line, "run", REQUIRED, 0, SCENE_MAX_RUNS - 1);
    frame->step = read_integer(line, "step", REQUIRED, 0, SCENE_MAX_STEPS);
    node poses = node_member(line, "poses"), contacts = node_member(line, "contacts"), rays = node_member(line, "rays");
    node_finish(line);
    struct scene_counts counts = scene->counts[frame->case_index];
    frame->body_count = node_length(&poses, counts.bodies, counts.bodies);
    frame->ray_count = node_length(&rays, counts.rays, counts.rays);
    frame->contact_count = node_length(&contacts, 0, RECORDING_MAX_LINE_BYTES);
    frame->poses = zeroed_array(frame->body_count, sizeof *frame->poses);
    frame->contacts = zeroed_array(frame->contact_count, sizeof *frame->contacts);
    frame->rays = zeroed_array(frame->ray_count, sizeof *frame->rays);
    for (size_t i = 0; i < frame->body_count && !node_failed(line); i++) {
        node item = node_item(&poses, i);
        frame->poses[i] = read_recorded_pose(&item);
    }
    for (size_t i = 0; i < frame->contact_count && !node_failed(line); i++) {
        node item = node_item(&contacts, i);
        frame->contacts[i] = read_contact(&item, frame->body_count, i ? &frame->contacts[i - 1] : NULL);
    }
    for (size_t i = 0; i < frame->ray_count && !node_failed(line); i++) {
        node item = node_item(&rays, i);
        double numbers[7];
        node_numbers(&item, 7, numbers, -MAX_COORDINATE, MAX_COORDINATE);
        frame->rays[i] = (scene_ray){VEC3D(numbers + 1), VEC3D(numbers + 4), numbers[0] != 0};
    }
}

static void read_trailer(node *line, const scene_recording *recording)
{
    int count = read_integer(line, "frames", REQUIRED, recording->scene ? 1 : 0, INT32_MAX);
    node_finish(line);
    if ((size_t)count != recording->frame_count)
        node_fail(line, "says there are %d frames, but there are %zu", count, recording->frame_count);
}

bool recording_read(scene_recording *recording, FILE *stream, const char *path, const scene_file *baseline_of,
                    gm_error *error)
{
    enum { HEADER, FRAMES, END } part = HEADER;
    line_reader lines = {.stream = stream, .path = path};
    *recording = (scene_recording){0};
    *error = (gm_error){GM_OK, ""};
    for (json_t *json; error->status == GM_OK && (json = next_line(&lines, error)); json_decref(json)) {
        node line = node_root(json, lines.place, error);
        if (part == HEADER) {
            read_header(&line, recording, path, baseline_of);
            part = FRAMES;
        } else if (part == END) {
            node_fail(&line, "comes after the recording's last line");
        } else if (json_object_get(json, "frames")) {
            read_trailer(&line, recording);
            part = END;
        } else {
            read_frame(&line, recording, baseline_of ? baseline_of : recording->scene);
        }
    }
    free(lines.text);
    if (error->status == GM_OK && part != END)
        replay_fail(error, GM_ERROR_FORMAT, "%s: is cut short after %zu frames", path, recording->frame_count);
    if (error->status != GM_OK)
        recording_free(recording);
    return error->status == GM_OK;
}

bool recording_load(scene_recording *recording, const char *path, const scene_file *baseline_of, gm_error *error)
{
    *recording = (scene_recording){0};
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return replay_fail(error, GM_ERROR_FILE, "%s: %s", path, strerror(errno));
    bool good = recording_read(recording, stream, path, baseline_of, error);
    fclose(stream);
    return good;
}

void recording_free(scene_recording *recording)
{
    for (size_t i = 0; i < recording->frame_count; i++)
        frame_free(&recording->frames[i]);
    free(recording->frames);
    scene_free(recording->scene);
    *recording = (scene_recording){0};
}
