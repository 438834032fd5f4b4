/* gridmesh info: what the build found in a mesh, and what the mesh holds. */
#include "command/command.h"
#include "common/cli.h"

#include <stdlib.h>

static json_t *json_triple(const double value[3]) { return json_pack("[fff]", value[0], value[1], value[2]); }

static json_t *info_as_json(const char *path, const gm_mesh_info *info)
{
    json_t *result = json_pack("{so}", "file", json_text(path));
#define SET_COUNT(field) json_object_set_new(result, #field, json_integer((json_int_t)info->field))
    SET_COUNT(input_triangles);
    SET_COUNT(input_vertices);
    SET_COUNT(faces);
    SET_COUNT(vertices);
    json_object_set_new(result, "bounds_min", json_triple(info->bounds_min));
    json_object_set_new(result, "bounds_max", json_triple(info->bounds_max));
    SET_COUNT(degenerate_triangles);
    SET_COUNT(duplicate_triangles);
    SET_COUNT(back_to_back_triangles);
    SET_COUNT(slivers);
    SET_COUNT(open_edges);
    SET_COUNT(non_manifold_edges);
    SET_COUNT(winding_clashes);
    const int *cells = info->grid_cells;
    json_object_set_new(result, "grid_cells", json_pack("[iii]", cells[0], cells[1], cells[2]));
    json_object_set_new(result, "cell_size", json_real(info->cell_size));
    SET_COUNT(bytes);
    SET_COUNT(grid_bytes);
    SET_COUNT(bvh_bytes);
#undef SET_COUNT
    json_object_set_new(result, "one_sided", json_boolean(info->one_sided));
    json_object_set_new(result, "thickness", json_real(info->thickness));
    json_object_set_new(result, "simd", json_string(info->simd));
    return result;
}

static void print_info(const char *path, const gm_mesh_info *info)
{
    const double *low = info->bounds_min, *high = info->bounds_max;
    printf("%s\n", path);
    printf("  input_triangles  %zu\n", info->input_triangles);
    printf("  faces            %zu, on %zu vertices, after welding and cleaning\n", info->faces, info->vertices);
    printf("  bounds           (%.3f, %.3f, %.3f) to (%.3f, %.3f, %.3f)\n", low[0], low[1], low[2], high[0], high[1],
           high[2]);
    printf("  size             %.5g x %.5g m, %.5g m high\n", high[0] - low[0], high[1] - low[1], high[2] - low[2]);
    printf("  dirty triangles  %zu degenerate, %zu duplicate, %zu back to back, %zu slivers\n",
           info->degenerate_triangles, info->duplicate_triangles, info->back_to_back_triangles, info->slivers);
    printf("  dirty edges      %zu open, %zu non-manifold, %zu with mixed winding\n", info->open_edges,
           info->non_manifold_edges, info->winding_clashes);
    printf("  grid             %d x %d x %d cells of %.3g m\n", info->grid_cells[0], info->grid_cells[1],
           info->grid_cells[2], info->cell_size);
    printf("  memory           %zu bytes, %.1f a face (grid %zu, BVH %zu)\n", info->bytes,
           (double)info->bytes / (double)info->faces, info->grid_bytes, info->bvh_bytes);
    if (info->one_sided)
        printf("  sides            front only, %g m thick\n", info->thickness);
    else
        printf("  sides            both\n");
    printf("  vector path      %s\n", info->simd);
}

typedef struct file_list {
    char **paths;
    int count;
} file_list;

static error_t take_files(int key, char *text, struct argp_state *state)
{
    (void)text;
    if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name a mesh file");
    if (key != ARGP_KEY_ARGS)
        return ARGP_ERR_UNKNOWN;
    *(file_list *)state->input = (file_list){state->argv + state->next, state->argc - state->next};
    return 0;
}

int command_info(int argc, char **argv)
{
    static const struct argp parser = {
        .parser = take_files,
        .args_doc = "FILE...",
        .doc = "Print a mesh's triangle count, bounds, dirt, grid and memory, in metres with Z up."
               "\vWith --json, each file gives one object."};
    file_list files = {0};
    common_options options;
    parse_command_line(argc, argv, &parser, &files, JSON_OPTION | FILE_OPTIONS, &options);
    int status = EXIT_SUCCESS;
    for (int i = 0; i < files.count; i++) {
        gm_mesh *mesh;
        if (!load_mesh_file(files.paths[i], &options, NULL, &mesh)) {
            status = EXIT_FAILURE;
            continue;
        }
        gm_mesh_info info = gm_mesh_get_info(mesh);
        if (options.json)
            print_json(info_as_json(files.paths[i], &info));
        else
            print_info(files.paths[i], &info);
        gm_mesh_release(mesh);
    }
    return status;
}
