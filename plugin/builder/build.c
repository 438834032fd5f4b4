/* The order of the build, and the step from a draft to the stored mesh. */
#include "bvh/build.h"
#include "base/traps.h"
#include "builder/cooked.h"
#include "builder/draft.h"
#include "grid/grid.h"

static bool clean_faces(gm_draft *draft)
{
    if (!gm_drop_repeats(draft))
        return false;
    gm_link_half_edges(draft);
    gm_drop_lines(draft);
    return true;
}

static bool clean(gm_draft *draft)
{
    bool moved = false;
    gm_weld_equal(draft);
    return gm_arrange(draft) && clean_faces(draft) && gm_weld_cracks(draft, &moved) && (!moved || clean_faces(draft));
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
    draft->mesh->stats.vertices = count;
}

/* Lists the faces that have a plane in `kept`, and takes stock of them. `used` starts as false for each point. */
static void settle_faces(gm_draft *draft, bool *used, gm_indexed_face *kept)
{
    uint32_t count = 0, own = 0;
    for (const gm_draft_face *face = draft->faces; face < draft->faces + draft->face_count; face++) {
        if (face->flags & GM_FACE_PADDING) {
            gm_drop_face(draft, face);
            continue;
        }
        const uint32_t *vertex = face->vertex;
        if (!(face->flags & GM_FACE_NEIGHBOUR)) {
            used[vertex[0]] = used[vertex[1]] = used[vertex[2]] = true;
            own++;
        }
        kept[count++] = (gm_indexed_face){{vertex[0], vertex[1], vertex[2]}, face->triangle, face->flags};
    }
    survey_points(draft, used);
    draft->face_count = count;
    draft->mesh->stats.faces = own;
    draft->mesh->has_neighbours = own < count;
}

/* Trades the draft's faces for the smaller ones that the tree reads. NULL when out of memory. */
static gm_indexed_face *take_faces(gm_draft *draft)
{
    bool *used = gm_allocate_filled(draft->point_count, sizeof *used, 0);
    gm_indexed_face *kept = used ? gm_allocate(draft->face_count, sizeof *kept) : NULL;
    if (kept)
        settle_faces(draft, used, kept);
    gm_free(used);
    gm_free(draft->faces);
    draft->faces = NULL;
    return kept;
}

static void place_triangles(gm_draft *draft)
{
    const gm_bvh *bvh = &draft->mesh->bvh;
    for (uint32_t face = 0; face < 8 * bvh->packet_count; face++) {
        uint32_t flags = gm_face_flags(draft->mesh, face), triangle = bvh->packets[face / 8].triangle[face % 8];
        if (flags & (GM_FACE_PADDING | GM_FACE_NEIGHBOUR))
            continue;
        draft->places[triangle] = 4 * face;
        if (flags & GM_FACE_TWIN)
            draft->places[draft->twins[triangle]] += 4 * face;
    }
}

static bool study_faces(gm_draft *draft)
{
    draft->scratch =
        gm_allocate(GM_SCRATCH_PER_FACE * (size_t)draft->face_count + GM_SCRATCH_PER_POINT * (size_t)draft->point_count,
                    sizeof(uint32_t));
    bool studied = draft->scratch && clean(draft) && gm_find_patches(draft);
    if (studied)
        gm_count_edges(draft);
    gm_free(draft->scratch);
    draft->scratch = NULL;
    return studied;
}

/* Each step frees what the next does not need: the peak of a large build is fresh pages, which are slow to get. */
bool gm_draft_build(gm_draft *draft, gm_error *error)
{
    gm_mesh *mesh = draft->mesh;
    gm_indexed_face *faces = study_faces(draft) ? take_faces(draft) : NULL;
    if (!faces)
        return gm_out_of_memory(error);
    bool built = mesh->stats.faces && gm_bvh_build(draft->points, faces, draft->face_count, mesh->use_avx2, &mesh->bvh);
    gm_free(faces);
    if (!mesh->stats.faces)
        return gm_fail(error, GM_ERROR_INPUT, "the mesh has no faces: none of its %u triangles has any area",
                       mesh->stats.input_triangles);
    if (!built)
        return gm_out_of_memory(error);
    gm_bvh_fill(draft->points, &mesh->bvh);
    gm_free(draft->points);
    draft->points = NULL;
    if (!gm_grid_build(&mesh->bvh, &mesh->grid) || !gm_start_places(draft))
        return gm_out_of_memory(error);
    place_triangles(draft);
    GM_ASSERT(gm_tree_and_grid_are_sound(&mesh->bvh, &mesh->grid));
    return gm_prepare_for_rays(mesh) || gm_out_of_memory(error);
}

bool gm_draft_start(gm_draft *draft, const gm_mesh_def *def, gm_error *error)
{
    gm_mesh *mesh = draft->mesh = gm_mesh_allocate(def->simd);
    if (!mesh)
        return gm_out_of_memory(error);
    gm_mesh_set_sides(mesh, def->one_sided, def->thickness);
    mesh->weld_distance = def->weld_distance < 0 ? -1 : def->weld_distance;
    mesh->stats.input_vertices = (uint32_t)def->vertex_count;
    mesh->stats.input_triangles = (uint32_t)def->triangle_count;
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
    if (!built) {
        gm_mesh_release(draft->mesh);
        return NULL;
    }
    gm_succeed(error);
    return draft->mesh;
}

gm_mesh *gm_mesh_create(const gm_mesh_def *def, gm_error *error)
{
    GM_MASK_TRAPS();
    gm_draft draft = {0};
    bool built = gm_check_def(def, error) && gm_draft_start(&draft, def, error) && gm_draft_read(&draft, def, error) &&
                 gm_draft_build(&draft, error);
    return gm_draft_end(&draft, built, error);
}
