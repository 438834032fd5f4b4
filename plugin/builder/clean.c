/* Drops the faces that add nothing to the surface. */
#include "builder/draft.h"

static bool is_own(const gm_draft_face *face) { return !(face->flags & GM_FACE_NEIGHBOUR); }

static bool has_no_area(const gm_draft *draft, const gm_draft_face *face)
{
    gm_dvec normal = gm_draft_normal(draft, face);
    return gm_ddot(normal, normal) < GM_LEAST_NORMAL * GM_LEAST_NORMAL;
}

bool gm_start_places(gm_draft *draft)
{
    gm_mesh *mesh = draft->mesh;
    if (!draft->places)
        mesh->places = draft->places = gm_allocate_filled(mesh->stats.input_triangles, sizeof *draft->places, 0xff);
    return draft->places;
}

static bool start_twins(gm_draft *draft)
{
    uint32_t count = draft->mesh->stats.input_triangles;
    draft->mesh->twins = draft->twins = gm_allocate(count, sizeof *draft->twins);
    for (uint32_t triangle = 0; draft->twins && triangle < count; triangle++)
        draft->twins[triangle] = triangle;
    return draft->twins && gm_start_places(draft);
}

/* Notes that `twin` is `kept` seen from behind, and that its first corner is `corner` of `kept`. Until
 * the faces have their numbers, a twin's place holds only its turn. */
static void pair_up(gm_draft *draft, const gm_draft_face *kept, uint32_t twin, int corner)
{
    draft->twins[kept->triangle] = twin;
    draft->twins[twin] = kept->triangle;
    draft->places[twin] = 1 + (uint32_t)corner;
}

/* Folds `repeat` into the earlier face with the same vertices. */
static bool merge(gm_draft *draft, gm_draft_face *kept, const gm_draft_face *repeat)
{
    gm_build_stats *stats = &draft->mesh->stats;
    if (is_own(kept) && !is_own(repeat))
        return true;
    if (has_no_area(draft, kept)) {
        stats->degenerate += is_own(repeat);
        return true;
    }
    int corner = kept->vertex[0] == repeat->vertex[0] ? 0 : kept->vertex[1] == repeat->vertex[0] ? 1 : 2;
    bool reversed = kept->vertex[gm_next_corner(corner)] != repeat->vertex[1];
    bool doubled = repeat->flags & GM_FACE_TWIN;
    if (is_own(repeat) && doubled) {
        /* A crack weld has laid a pair on another face: treat its two triangles one by one. */
        uint32_t twin = draft->twins[repeat->triangle];
        int twin_corner = (int)draft->places[twin] - 1;
        draft->places[twin] = GM_NO_FACE;
        draft->twins[twin] = twin;
        draft->twins[repeat->triangle] = repeat->triangle;
        stats->back_to_back--;
        stats->duplicate++;
        if (!reversed && !(kept->flags & GM_FACE_TWIN)) {
            pair_up(draft, kept, twin, (corner + twin_corner) % 3);
            kept->flags |= GM_FACE_TWIN;
            stats->back_to_back++;
            return true;
        }
    }
    if (!(reversed || doubled) || kept->flags & GM_FACE_TWIN) {
        stats->duplicate += is_own(repeat);
        return true;
    }
    if (!draft->twins && !start_twins(draft))
        return false;
    kept->flags |= GM_FACE_TWIN;
    if (is_own(repeat)) {
        pair_up(draft, kept, repeat->triangle, corner);
        stats->back_to_back++;
    }
    return true;
}

void gm_drop_face(gm_draft *draft, const gm_draft_face *face)
{
    if (!is_own(face))
        return;
    draft->mesh->stats.degenerate++;
    if (face->flags & GM_FACE_TWIN) {
        draft->places[draft->twins[face->triangle]] = GM_NO_FACE;
        draft->mesh->stats.degenerate++;
        draft->mesh->stats.back_to_back--;
    }
}

bool gm_drop_repeats(gm_draft *draft)
{
    uint32_t(*keys)[3] = draft->scratch;
    for (uint32_t f = 0; f < draft->face_count; f++) {
        uint32_t a = draft->faces[f].vertex[0], b = draft->faces[f].vertex[1], c = draft->faces[f].vertex[2];
        keys[f][0] = gm_least(gm_least(a, b), c);
        keys[f][1] = gm_most(gm_least(a, b), gm_least(gm_most(a, b), c));
        keys[f][2] = gm_most(gm_most(a, b), c);
    }
    uint32_t *first = (uint32_t *)(keys + draft->face_count), count = 0;
    gm_first_equal(keys, draft->face_count, first);
    bool merged = true;
    for (uint32_t f = 0; merged && f < draft->face_count; f++) {
        const gm_draft_face *face = &draft->faces[f];
        if (keys[f][0] == keys[f][1] || keys[f][1] == keys[f][2]) {
            gm_drop_face(draft, face);
        } else if (first[f] != f) {
            merged = merge(draft, &draft->faces[first[first[f]]], face);
        } else {
            if (count != f)
                draft->faces[count] = *face;
            first[f] = count++;
        }
    }
    draft->face_count = count;
    return merged;
}

/* A face without area that has a face on each edge fills a T-junction. Rays would leak without it. */
static bool is_seal(const gm_draft_face *face, uint32_t number)
{
    return face->around[0] / 4 != number && face->around[1] / 4 != number && face->around[2] / 4 != number;
}

void gm_drop_lines(gm_draft *draft)
{
    uint32_t count = 0;
    for (uint32_t f = 0; f < draft->face_count; f++) {
        const gm_draft_face *face = &draft->faces[f];
        if (!is_seal(face, f) && has_no_area(draft, face))
            gm_drop_face(draft, face);
        else if (count++ != f)
            draft->faces[count - 1] = *face;
    }
    bool dropped = count < draft->face_count;
    draft->face_count = count;
    if (dropped)
        gm_link_half_edges(draft);
}
