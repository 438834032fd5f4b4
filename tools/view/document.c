#include "document.h"

#include "render/model.h"

#include <string.h>
#include <strings.h>

/* How much a window keeps of each engine's frames, for scrubbing. */
#define HISTORY_BYTES ((size_t)512 << 20)

static bool add_tile(document *file, gm_mesh *mesh)
{
    gm_error error;
    dGeomID geom = gm_geom_create_checked(0, mesh, &error);
    if (!geom) {
        warnx("%s", error.message);
        return false;
    }
    geom_set_pose(geom, file->place);
    gm_mesh_info info = gm_mesh_get_info(mesh);
    *LIST_ADD(file->tiles) = (tile){.mesh = mesh, .geom = geom, .info = info};
    file->face_count += info.faces;
    return true;
}

static bool open_mesh(document *file, const view_options *options)
{
    gm_mesh *mesh;
    if (!load_mesh_file(file->path, &options->common, NULL, &mesh))
        return false;
    bool added = add_tile(file, mesh);
    gm_mesh_release(mesh);
    if (options->case_words || options->follow || options->run != NOT_GIVEN || options->step != NOT_GIVEN ||
        options->engine != NOT_GIVEN || options->body != NOT_GIVEN) {
        warnx("%s is a mesh: --case, --run, --step, --engine, --body and --follow need a scene or a recording",
              file->path);
        return false;
    }
    return added;
}

static bool open_stage(document *file, const scene_file *scene, size_t case_index)
{
    gm_error error;
    if (!stage_load(&file->stage, scene, case_index, &error)) {
        warnx("%s", error.message);
        return false;
    }
    file->place = file->stage.setup.world.frame;
    for (size_t i = 0; i < file->stage.tile_count; i++)
        if (!add_tile(file, file->stage.tiles[i].mesh))
            return false;
    return true;
}

static bool open_scene(document *file, const char *words, int run)
{
    gm_error error;
    file->scene = scene_load(file->path, &error);
    if (!file->scene) {
        warnx("%s", error.message);
        return false;
    }
    size_t case_index = scene_find_case(file->scene, words, 0);
    if (case_index == scene_case_count(file->scene)) {
        char label[SCENE_LABEL_SIZE];
        scene_case_label(file->scene, 0, label);
        warnx("%s has no case '%s'; %s%s", file->path, words, *label ? "its first is " : "nothing in it varies", label);
        return false;
    }
    if (!open_stage(file, file->scene, case_index))
        return false;
    file->run = run == NOT_GIVEN ? 0 : run;
    if (file->run >= file->stage.setup.runs)
        warnx("%s has no run %d; its last is %d", file->path, file->run, file->stage.setup.runs - 1);
    return file->run < file->stage.setup.runs;
}

static bool open_recording(document *file, const char *words, int run)
{
    gm_error error;
    scene_recording *recording = &file->recording;
    if (!recording_load(recording, file->path, NULL, &error)) {
        warnx("%s", error.message);
        return false;
    }
    const scene_frame *first = recording->frames, *end = first + recording->frame_count;
    while (first < end && ((run != NOT_GIVEN && first->run != run) ||
                           scene_find_case(recording->scene, words, first->case_index) != first->case_index))
        first++;
    if (first == end) {
        warnx("%s holds no such case and run", file->path);
        return false;
    }
    size_t count = 1;
    while (first + count < end && first[count].case_index == first->case_index && first[count].run == first->run)
        count++;
    file->run = first->run;
    file->engine = recording->engine;
    timeline_replay(document_timeline(file), &file->stage, first, count);
    return open_stage(file, recording->scene, first->case_index);
}

bool document_open(document *file, const view_options *options)
{
    *file = (document){
        .path = options->path, .place.rotation = QUATD_IDENTITY, .history_bytes = options->png ? 0 : HISTORY_BYTES};
    const char *extension = strrchr(file->path, '.'), *words = options->case_words ? options->case_words : "";
    bool is_scene = extension && strcasecmp(extension, ".json") == 0;
    if (!is_scene && !is_recording_path(file->path))
        return open_mesh(file, options);

    const common_options *common = &options->common;
    if (common->import.up || common->import.unit != 0 || common->import.scale != 0 || common->one_sided)
        warnx("%s describes its own world: the options for mesh files are not used", file->path);
    if (!(is_scene ? open_scene : open_recording)(file, words, options->run))
        return false;
    gm_error error;
    if (document_use_engine(file, options->engine == NOT_GIVEN ? file->engine : (scene_engine)options->engine, &error))
        return true;
    warnx("%s", error.message);
    return false;
}

void document_close(document *file)
{
    for (int i = 0; i < SCENE_ENGINE_COUNT; i++)
        timeline_free(&file->timelines[i]);
    for (size_t i = 0; i < file->tiles.count; i++) {
        dGeomDestroy(file->tiles.items[i].geom);
        free(file->tiles.items[i].cells.items);
    }
    free(file->tiles.items);
    stage_free(&file->stage);
    recording_free(&file->recording);
    scene_free(file->scene);
}

bool document_use_engine(document *file, scene_engine engine, gm_error *error)
{
    timeline *line = &file->timelines[engine];
    if (!line->stage && !timeline_simulate(line, &file->stage, engine, file->run, file->history_bytes, error))
        return false;
    file->engine = engine;
    return true;
}

void document_list_cells(document *file)
{
    if (file->most_faces_in_a_cell)
        return;
    for (tile *part = file->tiles.items; part < file->tiles.items + file->tiles.count; part++) {
        const int *size = part->info.grid_cells;
        for (int i = 0; i < size[0] * size[1] * size[2]; i++) {
            occupied_cell cell = {.index = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]}};
            cell.faces = gm_mesh_get_cell(part->mesh, cell.index, NULL, 0);
            if (cell.faces > 0)
                *LIST_ADD(part->cells) = cell;
            if (cell.faces > file->most_faces_in_a_cell)
                file->most_faces_in_a_cell = cell.faces;
        }
    }
}

vec3d document_grid_point(const document *file, const tile *part, vec3d cells)
{
    return rigid_apply(file->place, vec3d_step(VEC3D(part->info.grid_origin), cells, part->info.cell_size));
}

bool document_face(const document *file, const tile *part, int triangle, vec3d corners[3])
{
    if (!read_face(part->mesh, triangle, corners))
        return false;
    for (int i = 0; i < 3; i++)
        corners[i] = rigid_apply(file->place, corners[i]);
    return true;
}

int document_cast(const document *file, gm_ray ray, gm_ray_hit *hit)
{
    int nearest = -1;
    for (size_t i = 0; i < file->tiles.count; i++) {
        gm_ray_hit found;
        if (gm_ray_closest(file->tiles.items[i].geom, &ray, &found)) {
            *hit = found;
            ray.length = found.distance;
            nearest = (int)i;
        }
    }
    return nearest;
}
