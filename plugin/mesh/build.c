/* The order of the build, and the step from a draft to the stored mesh. */
#include "mesh/draft.h"

static bool clean(gm_draft *draft)
{
    bool moved = false;
    if (!gm_weld_equal(draft) || !gm_arrange(draft) || !gm_drop_repeats(draft) || !gm_link_sides(draft) ||
        !gm_drop_lines(draft) || !gm_weld_cracks(draft, &moved))
        return false;
    return !moved || (gm_drop_repeats(draft) && gm_link_sides(draft) && gm_drop_lines(draft));
}

/* Counts the vertices that the mesh's own faces use, and bounds them. */
static void survey_points(const gm_draft *draft, const bool *used)
{
    gm_aabb bounds = {gm_vec(INFINITY, INFINITY, INFINITY), gm_vec(-INFINITY, -INFINITY, -INFINITY)};
    uint32_t count = 0;
    for (uint32_t vertex = 0; vertex < draft->point_count; vertex++)
        if (used[vertex]) {
            bounds.low = gm_vec_min(bounds.low, draft->points[vertex]);
            bounds.high = gm_vec_max(bounds.high, draft->points[vertex]);
            count++;
        }
    gm_mesh_set_bounds(draft->mesh, bounds);
    draft->mesh->census.vertices = count;
}

/* Trades the draft's points and faces for faces that hold their corners, in its scratch room. */
static bool spell_out(gm_draft *draft)
{
    bool *used = gm_allocate_filled(draft->point_count, sizeof *used, 0);
    if (!used)
        return false;
    gm_face *faces = draft->scratch;
    uint32_t count = 0, own = 0;
    for (uint32_t f = 0; f < draft->face_count; f++) {
        const gm_draft_face *face = &draft->faces[f];
        if (face->info & GM_FACE_PADDING) {
            gm_drop_face(draft, face);
            continue;
        }
        bool is_own = !(face->info & GM_FACE_NEIGHBOUR);
#pragma GCC unroll 3
        for (int corner = 0; corner < 3; corner++) {
            memcpy(faces[count].corner[corner], &draft->points[face->vertex[corner]], sizeof(vec3s));
            if (is_own)
                used[face->vertex[corner]] = true;
        }
        faces[count].triangle = face->triangle;
        faces[count++].info = face->info;
        own += is_own;
    }
    survey_points(draft, used);
    draft->face_count = count;
    draft->mesh->census.faces = own;
    draft->mesh->has_neighbours = own < count;
    gm_free(used);
    gm_free(draft->points);
    gm_free(draft->faces);
    draft->points = NULL;
    draft->faces = NULL;
    return true;
}

static void place_triangles(gm_draft *draft)
{
    const gm_bvh *bvh = &draft->mesh->bvh;
    for (uint32_t face = 0; face < 8 * bvh->packet_count; face++) {
        uint32_t info = bvh->packets[face / 8].info[face % 8], triangle = bvh->packets[face / 8].triangle[face % 8];
        if (info & (GM_FACE_PADDING | GM_FACE_NEIGHBOUR))
            continue;
        draft->places[triangle] = 4 * face;
        if (info & GM_FACE_TWIN)
            draft->places[draft->twins[triangle]] += 4 * face;
    }
}

bool gm_draft_build(gm_draft *draft, gm_error *error)
{
    gm_mesh *mesh = draft->mesh;
    mesh->places = draft->places = gm_allocate_filled(mesh->census.input_triangles, sizeof *draft->places, 0xff);
    draft->scratch = gm_allocate(draft->face_count, sizeof(gm_face));
    if (!draft->places || !draft->scratch || !clean(draft) || !gm_find_patches(draft))
        return gm_out_of_memory(error);
    gm_count_edges(draft);
    if (!spell_out(draft))
        return gm_out_of_memory(error);
    if (!mesh->census.faces)
        return gm_fail(error, GM_ERROR_INPUT, "the mesh has no faces: none of its %u triangles has any area",
                       mesh->census.input_triangles);
    gm_bvh bvh;
    bool built = gm_bvh_build(draft->scratch, draft->face_count, mesh->use_avx2, &bvh);
    gm_free(draft->scratch);
    draft->scratch = NULL;
    if (!built)
        return gm_out_of_memory(error);
    mesh->bvh = bvh;
    gm_grid grid;
    if (!gm_grid_build(&mesh->bvh, &grid))
        return gm_out_of_memory(error);
    mesh->grid = grid;
    place_triangles(draft);
    /* The grid sets aside room for its lists that it may not use. */
    gm_node *nodes = gm_reallocate(mesh->bvh.nodes, mesh->bvh.node_count, mesh->bvh.node_count, sizeof *nodes);
    if (!nodes)
        return gm_out_of_memory(error);
    mesh->bvh.nodes = nodes;
    return true;
}

bool gm_draft_start(gm_draft *draft, const gm_mesh_def *def, gm_error *error)
{
    gm_mesh *mesh = draft->mesh = gm_mesh_allocate(def->simd);
    if (!mesh)
        return gm_out_of_memory(error);
    gm_mesh_set_sides(mesh, def->one_sided, def->thickness);
    mesh->weld_distance = def->weld_distance < 0 ? -1 : def->weld_distance;
    mesh->census.input_vertices = (uint32_t)def->vertex_count;
    mesh->census.input_triangles = (uint32_t)def->triangle_count;
    if (!def->materials)
        return true;
    uint32_t *materials = gm_allocate(def->triangle_count, sizeof *materials);
    if (!materials)
        return gm_out_of_memory(error);
    mesh->materials = memcpy(materials, def->materials, def->triangle_count * sizeof *materials);
    return true;
}

gm_mesh *gm_draft_end(gm_draft *draft, bool built, gm_error *error)
{
    gm_free(draft->points);
    gm_free(draft->faces);
    gm_free(draft->scratch);
    if (!built) {
        gm_mesh_release(draft->mesh);
        return NULL;
    }
    gm_succeed(error);
    return draft->mesh;
}

gm_mesh *gm_mesh_create(const gm_mesh_def *def, gm_error *error)
{
    gm_draft draft = {0};
    bool built = gm_check_def(def, error) && gm_draft_start(&draft, def, error) && gm_draft_read(&draft, def, error) &&
                 gm_draft_build(&draft, error);
    return gm_draft_end(&draft, built, error);
}
