#include "contact/body/interior.h"

#include "builder/draft.h"
#include "ray/search.h"

/* A body is a sheet if more than MOST_LEAKS of so many lines find a hole in it. A cup's mouth lets out a quarter. */
enum { LINES = 64, MOST_LEAKS = 3 };

/* Rays for each side of a face. They vote, in case one leaves through a crack. */
enum { VOTES = 5 };

/* It skips a face that it starts on. */
static gm_mesh_ray ray_from(const gm_mesh *mesh, gm_dvec origin, gm_dvec direction)
{
    gm_dvec start = gm_dalong(origin, direction, 8 * GM_ROUNDING * mesh->max_coordinate);
    return gm_mesh_ray_of((gm_line){start, direction, 4.0 * mesh->max_coordinate, false});
}

double gm_distance_to_surface(const gm_mesh *mesh, gm_dvec origin, gm_dvec direction)
{
    gm_mesh_ray ray = ray_from(mesh, origin, direction);
    gm_face_hit hit;
    GM_DISPATCH(mesh->use_avx2, gm_search)(&(gm_mesh_view){mesh, NULL}, &ray, false, &hit);
    return hit.face == GM_NO_FACE ? 0 : hit.distance;
}

/* A unit vector within 60 degrees of `normal`. It depends only on the two arguments. */
static gm_dvec scattered(gm_dvec normal, uint32_t number)
{
    uint64_t bits = gm_hash3(number, 1, 2);
    gm_dvec aside = gm_dvec_of((int16_t)bits, (int16_t)(bits >> 16), (int16_t)(bits >> 32));
    return gm_dunit(gm_dalong(normal, aside, 0x1p-16));
}

/* A line that goes into a closed surface comes out through another face. These go through faces chosen by area. */
bool gm_encloses_volume(const gm_mesh *mesh)
{
    uint32_t faces = 8 * mesh->bvh.packet_count, lines = 0, leaks = 0;
    double total = 0, passed = 0;
    for (uint32_t face = 0; face < faces; face++)
        total += gm_own_area(mesh, face);
    for (uint32_t face = 0; face < faces; face++) {
        for (passed += gm_own_area(mesh, face); lines < LINES && passed * LINES > (lines + 0.5) * total; lines++) {
            gm_dvec middle = gm_face_middle(mesh, face), way = scattered(gm_face_normal(mesh, face), lines);
            leaks += gm_distance_to_surface(mesh, middle, way) == 0 &&
                     gm_distance_to_surface(mesh, middle, gm_dscale(way, -1)) == 0;
        }
    }
    return leaks <= MOST_LEAKS;
}

/* How likely a side of a face is to have material. A ray into material crosses an odd number of surfaces, unless shells
 * overlap there. It never crosses none, so that counts for more. */
static int vote_for_side(const gm_mesh *mesh, gm_dvec middle, gm_dvec normal)
{
    int votes = 0;
    for (uint32_t i = 0; i < VOTES; i++) {
        gm_mesh_ray ray = ray_from(mesh, middle, scattered(normal, i));
        gm_hit_list list;
        list.resumes = false;
        list.capacity = GM_HIT_LIST_SIZE;
        GM_DISPATCH(mesh->use_avx2, gm_search_all)(&(gm_mesh_view){mesh, NULL}, &ray, &list);
        votes += list.count ? list.count % 2 : -2;
    }
    return votes;
}

double gm_material_depth(const gm_mesh *mesh, const gm_body *body, uint32_t face)
{
    if (!body->solid)
        return 0;
    gm_dvec middle = gm_face_middle(mesh, face), normal = gm_face_normal(mesh, face);
    /* A shell can be wound the other way than the rest, and then the ray finds nothing. */
    double side = -body->outward, depth = side != 0 ? gm_distance_to_surface(mesh, middle, gm_dscale(normal, side)) : 0;
    if (depth == 0) {
        side = vote_for_side(mesh, middle, normal) > vote_for_side(mesh, middle, gm_dscale(normal, -1)) ? 1 : -1;
        depth = gm_distance_to_surface(mesh, middle, gm_dscale(normal, side));
    }
    return side * depth;
}
