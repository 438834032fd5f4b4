/* Builds a mesh afresh from a cooked file whose index has another release's layout. */
#include "builder/cooked.h"
#include "builder/draft.h"

/* With no arrays yet, the draft only counts its faces. */
static void add_face(gm_draft *draft, const gm_mesh *plain, uint32_t face, const int corners[3], gm_draft_face added)
{
    for (int i = 0; draft->faces && i < 3; i++) {
        added.vertex[i] = draft->point_count;
        draft->points[draft->point_count++] = glms_vec3_adds(gm_face_corner(plain, face, corners[i]), 0.0f);
    }
    if (draft->faces)
        draft->faces[draft->face_count] = added;
    draft->face_count++;
}

static void add_faces(gm_draft *draft, const gm_mesh *plain)
{
    draft->face_count = 0;
    for (int t = 0; t < (int)plain->stats.input_triangles; t++) {
        uint32_t face = gm_triangle_face(plain, t);
        int corners[3] = {gm_stored_corner(plain, t, 0), gm_stored_corner(plain, t, 1), gm_stored_corner(plain, t, 2)};
        if (face != GM_NO_FACE)
            add_face(draft, plain, face, corners, (gm_draft_face){.triangle = (uint32_t)t});
    }
    for (uint32_t face = 0; face < 8 * plain->bvh.packet_count; face++) {
        uint32_t flags = gm_face_flags(plain, face);
        if (flags & GM_FACE_NEIGHBOUR && !(flags & GM_FACE_PADDING))
            add_face(draft, plain, face, (const int[]){0, 1, 2}, (gm_draft_face){.flags = GM_FACE_NEIGHBOUR});
        if (flags & GM_FACE_NEIGHBOUR && !(flags & GM_FACE_PADDING) && flags & GM_FACE_TWIN)
            add_face(draft, plain, face, (const int[]){0, 2, 1}, (gm_draft_face){.flags = GM_FACE_NEIGHBOUR});
    }
}

static bool read_plain(gm_draft *draft, const gm_mesh *plain, gm_error *error)
{
    add_faces(draft, plain);
    if (draft->face_count > GM_MAX_TRIANGLES)
        return gm_fail(error, GM_ERROR_LIMIT, "the cooked mesh has more than %u faces", GM_MAX_TRIANGLES);
    draft->points = gm_allocate(draft->face_count, 3 * sizeof *draft->points);
    draft->faces = gm_allocate(draft->face_count, sizeof *draft->faces);
    if (!draft->points || !draft->faces)
        return gm_out_of_memory(error);
    add_faces(draft, plain);
    draft->mesh->origin = plain->origin;
    draft->mesh->rounded_at = plain->rounded_at;
    draft->mesh->stats.duplicate = plain->stats.duplicate;
    return true;
}

gm_mesh *gm_cooked_rebuild(const gm_mesh *plain, gm_error *error)
{
    /* The cracks are closed already, and a second pass could move vertices again. */
    gm_mesh_def def = {.vertex_count = plain->stats.input_vertices,
                       .triangle_count = plain->stats.input_triangles,
                       .materials = plain->materials,
                       .one_sided = plain->one_sided,
                       .thickness = plain->given_thickness,
                       .weld_distance = 0};
    gm_draft draft = {0};
    bool built =
        gm_draft_start(&draft, &def, error) && read_plain(&draft, plain, error) && gm_draft_build(&draft, error);
    if (built) {
        /* Faces without area that the first build kept have just been counted again. */
        draft.mesh->stats.degenerate = plain->stats.degenerate;
        draft.mesh->weld_distance = plain->weld_distance;
    }
    return gm_draft_end(&draft, built, error);
}
