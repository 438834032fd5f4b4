#include "contact/body/body.h"

#include "builder/draft.h"
#include "contact/body/interior.h"
#include "contact/body/meet.h"
#include "math/tolerance.h"

/* Numbers the distinct corners, and returns the number for each of the 3 * `faces` corners. */
static uint32_t *number_corners(const gm_mesh *mesh, uint32_t faces, uint32_t *vertex_count)
{
    vec3s *corners = gm_allocate(3 * (size_t)faces, sizeof *corners);
    if (!corners)
        return NULL;
    for (uint32_t i = 0; i < 3 * faces; i++)
        corners[i] = gm_face_corner(mesh, i / 3, (int)(i % 3));
    /* The other faces' corners get equal keys that no own corner has. */
    for (uint32_t i = 0; i < 3 * faces; i++)
        corners[i].x = gm_is_own_face(mesh, i / 3) ? corners[i].x : INFINITY;
    uint32_t *numbers = gm_allocate(3 * (size_t)faces, GM_EQUAL_ROOM * sizeof *numbers);
    if (numbers)
        gm_first_equal(corners, 3 * faces, numbers);
    gm_free(corners);
    *vertex_count = 0;
    for (uint32_t i = 0; numbers && i < 3 * faces; i++)
        if (gm_is_own_face(mesh, i / 3))
            numbers[i] = numbers[i] == i ? (*vertex_count)++ : numbers[numbers[i]];
    return numbers;
}

/* Each corner of a face links to the other two. */
static gm_body *allocate_body(uint32_t faces, uint32_t vertices)
{
    size_t stride = ((size_t)vertices + 7) / 8 * 8;
    size_t bytes = sizeof(gm_body) + 3 * stride * sizeof(float) + vertices * sizeof(vec3s) +
                   (vertices + 1) * sizeof(uint32_t) +
                   faces * (sizeof(void *) + sizeof(gm_body_face) + 6 * sizeof(gm_link));
    gm_body *body = gm_allocate_filled(bytes, 1, 0);
    if (!body)
        return NULL;
    float *rows = (float *)(body + 1);
    body->hull = (gm_hull){rows, stride, (int)vertices};
    body->pieces = (_Atomic(void *) *)(rows + 3 * stride);
    body->vertices = (vec3s *)(body->pieces + faces);
    body->first_link = (uint32_t *)(body->vertices + vertices);
    body->faces = (gm_body_face *)(body->first_link + vertices + 1);
    body->links = (gm_link *)(body->faces + faces);
    return body;
}

static void place_vertices(gm_body *body, const gm_mesh *mesh, uint32_t faces, const uint32_t *numbers)
{
    for (uint32_t i = 0; i < 3 * faces; i++) {
        if (gm_is_own_face(mesh, i / 3)) {
            body->faces[i / 3].vertex[i % 3] = numbers[i];
            body->vertices[numbers[i]] = gm_face_corner(mesh, i / 3, (int)(i % 3));
        }
    }
    body->middle = gm_middle_of(mesh);
    body->half =
        gm_vec_max(glms_vec3_sub(mesh->bounds.high, body->middle), glms_vec3_sub(body->middle, mesh->bounds.low));
    gm_dvec sum = {0};
    double total = 0;
    for (uint32_t face = 0; face < faces; face++) {
        double area = gm_own_area(mesh, face);
        sum = gm_dalong(sum, gm_face_middle(mesh, face), area);
        total += area;
    }
    body->inside = total > 0 ? gm_narrow(gm_dscale(sum, 1 / total)) : body->middle;
    float *rows = (float *)(body + 1);
    for (size_t i = 0; i < body->hull.stride; i++) {
        vec3s vertex = glms_vec3_sub(body->vertices[i < (size_t)body->hull.count ? i : 0], body->middle);
        for (size_t axis = 0; axis < 3; axis++)
            rows[axis * body->hull.stride + i] = vertex.raw[axis];
    }
}

/* A counting sort, by far end and then by near end, so that each vertex's links to one neighbour are adjacent. */
static bool link_vertices(gm_body *body, const gm_mesh *mesh, uint32_t faces)
{
    uint32_t vertices = (uint32_t)body->hull.count, *first = body->first_link;
    for (uint32_t i = 0; i < 3 * faces; i++)
        if (gm_is_own_face(mesh, i / 3))
            first[body->faces[i / 3].vertex[i % 3] + 1] += 2;
    for (uint32_t vertex = 0; vertex < vertices; vertex++)
        first[vertex + 1] += first[vertex];
    gm_link *unsorted = gm_allocate(first[vertices], sizeof *unsorted);
    uint32_t *filled = unsorted ? gm_allocate_filled(2 * (size_t)vertices, sizeof *filled, 0) : NULL;
    for (uint32_t i = 0; filled && i < 3 * faces; i++) {
        const uint32_t *corners = body->faces[i / 3].vertex;
        uint32_t from = corners[i % 3];
        for (uint32_t step = 1; step < 3 && gm_is_own_face(mesh, i / 3); step++)
            unsorted[first[from] + filled[from]++] = (gm_link){corners[(i + step) % 3], i / 3};
    }
    for (uint32_t far = 0; filled && far < vertices; far++) {
        for (uint32_t i = first[far]; i < first[far + 1]; i++) {
            uint32_t near = unsorted[i].vertex;
            body->links[first[near] + filled[vertices + near]++] = (gm_link){far, unsorted[i].face};
        }
    }
    bool linked = filled != NULL;
    gm_free(unsorted);
    gm_free(filled);
    return linked;
}

static gm_dvec face_normal(const gm_body *body, const gm_body_face *face)
{
    return gm_area_normal(body->vertices[face->vertex[0]], body->vertices[face->vertex[1]],
                          body->vertices[face->vertex[2]]);
}

static double height_over(const gm_body *body, const gm_body_face *face, gm_dvec normal, vec3s point)
{
    return gm_ddot(normal, gm_dsub(gm_widen(point), gm_widen(body->vertices[face->vertex[0]])));
}

/* The number of a face's corner that is neither `a` nor `b`. */
static int apex_of(const gm_body_face *face, uint32_t a, uint32_t b)
{
    int apex = 0;
    while (apex < 2 && (face->vertex[apex] == a || face->vertex[apex] == b))
        apex++;
    return apex;
}

/* What holds of every edge. */
typedef struct edge_survey {
    bool paired; /* it has two faces */

    bool ridged;  /* seen from outside, if the centroid is inside */
    double slack; /* a shallower valley is rounding */
} edge_survey;

static void survey_edge(const gm_body *body, uint32_t from, const gm_link links[2], edge_survey *survey)
{
    const gm_body_face *faces[2] = {&body->faces[links[0].face], &body->faces[links[1].face]};
    int apex[2] = {apex_of(faces[0], from, links->vertex), apex_of(faces[1], from, links->vertex)};

    for (int i = 0; i < 2 && survey->ridged; i++) {
        gm_dvec normal = face_normal(body, faces[i]);
        gm_dvec out = gm_dscale(normal, height_over(body, faces[i], normal, body->inside) > 0 ? -1 : 1);
        vec3s wing = body->vertices[faces[1 - i]->vertex[apex[1 - i]]];
        survey->ridged = height_over(body, faces[i], out, wing) <= survey->slack * gm_dlength(out);
    }
}

static edge_survey survey_edges(const gm_body *body, const gm_mesh *mesh)
{
    edge_survey survey = {true, true,
                          GM_ROUNDING * gm_largest(gm_size_of(mesh->bounds.low, mesh->bounds.high, mesh->rounded_at))};
    for (uint32_t vertex = 0; vertex < (uint32_t)body->hull.count && survey.paired; vertex++) {
        for (uint32_t i = body->first_link[vertex], end; i < body->first_link[vertex + 1]; i = end) {
            for (end = i; end < body->first_link[vertex + 1] && body->links[end].vertex == body->links[i].vertex;)
                end++;
            survey.paired &= end - i == 2;
            if (survey.paired && vertex < body->links[i].vertex)
                survey_edge(body, vertex, &body->links[i], &survey);
        }
    }
    return survey;
}

static float outward_sign(const gm_body *body, const gm_mesh *mesh, uint32_t faces)
{
    double volume = 0;
    for (uint32_t face = 0; face < faces; face++)
        if (gm_is_own_face(mesh, face))
            volume -= height_over(body, &body->faces[face], face_normal(body, &body->faces[face]), body->middle);
    return volume < 0 ? -1 : 1;
}

/* Whether the faces, seen from the mean of the vertices, cover the sky exactly once. A closed body without a valley is
 * then convex. Testing every vertex against every face would take quadratic time. */
static bool covers_sky_once(const gm_body *body, const gm_mesh *mesh, uint32_t faces)
{
    double sky = 0;
    for (uint32_t i = 0; i < faces; i++) {
        if (!gm_is_own_face(mesh, i))
            continue;
        const gm_body_face *face = &body->faces[i];
        gm_dvec ray[3];
        double length[3], base = 0;
        for (int k = 0; k < 3; k++) {
            ray[k] = gm_dsub(gm_widen(body->vertices[face->vertex[k]]), gm_widen(body->inside));
            length[k] = gm_dlength(ray[k]);
        }
        /* The solid angle of a triangle (Van Oosterom and Strackee, 1983). */
        for (int k = 0; k < 3; k++)
            base += gm_ddot(ray[k], ray[gm_next_corner(k)]) * length[gm_previous_corner(k)];
        sky += 2 * atan2(fabs(height_over(body, face, face_normal(body, face), body->inside)),
                         base + length[0] * length[1] * length[2]);
    }
    return fabs(sky - 4 * M_PI) < 1e-4;
}

static gm_body *build_body(const gm_mesh *mesh)
{
    uint32_t faces = 8 * mesh->bvh.packet_count, vertices;
    uint32_t *numbers = number_corners(mesh, faces, &vertices);
    gm_body *body = numbers && vertices ? allocate_body(faces, vertices) : NULL;
    if (body)
        place_vertices(body, mesh, faces, numbers);
    gm_free(numbers);
    if (!body || !link_vertices(body, mesh, faces)) {
        gm_free(body);
        return NULL;
    }

    edge_survey edges = survey_edges(body, mesh);
    body->outward = !mesh->stats.winding_clashes ? outward_sign(body, mesh, faces) : 0;
    body->solid = edges.paired || gm_encloses_volume(mesh);
    body->convex = edges.paired && edges.ridged && covers_sky_once(body, mesh, faces);
    return body;
}

const gm_body *gm_body_of(const gm_mesh *mesh)
{
    _Atomic(void *) *slot = &((gm_mesh *)mesh)->body;
    gm_body *known = atomic_load_explicit(slot, memory_order_acquire);
    return known ? known : gm_mesh_attach(mesh, slot, (gm_attachment *)build_body(mesh));
}
