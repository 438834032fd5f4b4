#include "contact/body/body.h"

#include "builder/draft.h"
#include "contact/body/meet.h"
#include "math/tolerance.h"

static bool is_own_face(const gm_mesh *mesh, uint32_t face)
{
    return !(gm_face_flags(mesh, face) & (GM_FACE_PADDING | GM_FACE_NEIGHBOUR));
}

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
        corners[i].x = is_own_face(mesh, i / 3) ? corners[i].x : INFINITY;
    uint32_t *numbers = gm_allocate(3 * (size_t)faces, GM_EQUAL_ROOM * sizeof *numbers);
    if (numbers)
        gm_first_equal(corners, 3 * faces, numbers);
    gm_free(corners);
    *vertex_count = 0;
    for (uint32_t i = 0; numbers && i < 3 * faces; i++)
        if (is_own_face(mesh, i / 3))
            numbers[i] = numbers[i] == i ? (*vertex_count)++ : numbers[numbers[i]];
    return numbers;
}

/* Each corner of a face links to the other two. */
static gm_body *allocate_body(uint32_t faces, uint32_t vertices)
{
    size_t stride = ((size_t)vertices + 7) / 8 * 8;
    size_t bytes = sizeof(gm_body) + 3 * stride * sizeof(float) + vertices * (2 * sizeof(vec3s) + sizeof(float)) +
                   (vertices + 2) * sizeof(uint32_t) + faces * (sizeof(gm_body_face) + 6 * sizeof(gm_link));
    gm_body *body = gm_allocate_filled(bytes, 1, 0);
    if (!body)
        return NULL;
    float *rows = (float *)(body + 1);
    body->hull = (gm_hull){rows, stride, (int)vertices};
    body->vertices = (vec3s *)(rows + 3 * stride);
    body->inward = body->vertices + vertices;
    body->spans = (float *)(body->inward + vertices);
    body->first_link = (uint32_t *)(body->spans + vertices);
    body->faces = (gm_body_face *)(body->first_link + vertices + 2);
    body->links = (gm_link *)(body->faces + faces);
    return body;
}

static void place_vertices(gm_body *body, const gm_mesh *mesh, uint32_t faces, const uint32_t *numbers)
{
    for (uint32_t i = 0; i < 3 * faces; i++) {
        if (is_own_face(mesh, i / 3)) {
            body->faces[i / 3].vertex[i % 3] = numbers[i];
            body->vertices[numbers[i]] = gm_face_corner(mesh, i / 3, (int)(i % 3));
        }
    }
    body->middle = gm_middle_of(mesh);
    body->half =
        gm_vec_max(glms_vec3_sub(mesh->bounds.high, body->middle), glms_vec3_sub(body->middle, mesh->bounds.low));
    gm_dvec sum = {0};
    for (int vertex = 0; vertex < body->hull.count; vertex++)
        sum = gm_dadd(sum, gm_widen(body->vertices[vertex]));
    body->inside = gm_narrow(gm_dscale(sum, 1.0 / body->hull.count));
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
        if (is_own_face(mesh, i / 3))
            first[body->faces[i / 3].vertex[i % 3] + 1] += 2;
    for (uint32_t vertex = 0; vertex < vertices; vertex++)
        first[vertex + 1] += first[vertex];
    gm_link *unsorted = gm_allocate(first[vertices], sizeof *unsorted);
    uint32_t *filled = unsorted ? gm_allocate_filled(2 * (size_t)vertices, sizeof *filled, 0) : NULL;
    for (uint32_t i = 0; filled && i < 3 * faces; i++) {
        const uint32_t *corners = body->faces[i / 3].vertex;
        uint32_t from = corners[i % 3];
        for (uint32_t step = 1; step < 3 && is_own_face(mesh, i / 3); step++)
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

/* Takes the `count` faces on one edge. False unless they are two that agree on which side is the front. */
static bool join_faces(gm_body *body, uint32_t from, const gm_link *links, uint32_t count)
{
    gm_body_face *faces[2];
    int edges[2];
    for (uint32_t i = 0; i < count; i++) {
        gm_body_face *face = faces[i % 2] = &body->faces[links[i].face];
        int edge = edges[i % 2] = gm_edge_between(face, from, links->vertex);
        face->wing[edge] = GM_NO_VERTEX;
        face->owned |= (uint8_t)((i == 0) << edge);
    }
    if (count != 2)
        return false;
    for (int i = 0; i < 2; i++)
        faces[i]->wing[edges[i]] = faces[1 - i]->vertex[gm_previous_corner(edges[1 - i])];
    return faces[0]->vertex[edges[0]] != faces[1]->vertex[edges[1]];
}

/* Finds the wings, and returns whether the surface is closed and consistently wound. */
static bool find_wings(gm_body *body)
{
    bool closed = true;
    for (uint32_t vertex = 0; vertex < (uint32_t)body->hull.count; vertex++) {
        for (uint32_t i = body->first_link[vertex], end; i < body->first_link[vertex + 1]; i = end) {
            for (end = i; end < body->first_link[vertex + 1] && body->links[end].vertex == body->links[i].vertex;)
                end++;
            if (vertex < body->links[i].vertex)
                closed &= join_faces(body, vertex, &body->links[i], end - i);
        }
    }
    return closed;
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

static float outward_sign(const gm_body *body, const gm_mesh *mesh, uint32_t faces)
{
    double volume = 0;
    for (uint32_t face = 0; face < faces; face++)
        if (is_own_face(mesh, face))
            volume -= height_over(body, &body->faces[face], face_normal(body, &body->faces[face]), body->middle);
    return volume < 0 ? -1 : 1;
}

/* Where the body has no inside, a vertex's edges stand in for its faces' normals. */
static void measure_vertices(gm_body *body)
{
    for (int vertex = 0; vertex < body->hull.count; vertex++) {
        gm_dvec sum = {0};
        for (uint32_t i = body->first_link[vertex]; i < body->first_link[vertex + 1]; i++) {
            gm_dvec edge = gm_widen(glms_vec3_sub(body->vertices[body->links[i].vertex], body->vertices[vertex]));
            gm_dvec in = body->outward != 0
                             ? gm_dscale(face_normal(body, &body->faces[body->links[i].face]), -body->outward)
                             : edge;
            sum = gm_dalong(sum, in, 1 / (gm_dlength(in) + GM_TINY));
            body->spans[vertex] = gm_maxf(body->spans[vertex], (float)gm_dlength(edge));
        }
        body->inward[vertex] = glms_vec3_normalize(gm_narrow(sum));
    }
}

static void spread_samples(gm_body *body, const gm_mesh *mesh, uint32_t faces)
{
    double total = 0, passed = 0;
    for (uint32_t i = 0; i < faces; i++)
        total += is_own_face(mesh, i) ? gm_dlength(face_normal(body, &body->faces[i])) : 0;
    for (uint32_t i = 0, taken = 0; i < faces; i++) {
        const uint32_t *corners = body->faces[i].vertex;
        passed += is_own_face(mesh, i) ? gm_dlength(face_normal(body, &body->faces[i])) : 0;
        vec3s sum = glms_vec3_add(glms_vec3_add(body->vertices[corners[0]], body->vertices[corners[1]]),
                                  body->vertices[corners[2]]);
        while (taken < GM_BODY_SAMPLES && passed * GM_BODY_SAMPLES > (taken + 0.5) * total)
            body->samples[taken++] = glms_vec3_divs(sum, 3);
    }
}

static void find_ridges(gm_body *body, const gm_mesh *mesh, uint32_t faces)
{
    for (uint32_t i = 0; i < faces; i++) {
        gm_body_face *face = &body->faces[i];
        gm_dvec out = gm_dscale(face_normal(body, face), body->outward);
        uint32_t flags = gm_face_flags(mesh, i);
        for (int edge = 0; edge < 3 && is_own_face(mesh, i); edge++) {
            uint32_t wing = face->wing[edge];
            bool valley = wing != GM_NO_VERTEX && height_over(body, face, out, body->vertices[wing]) > 0;
            face->ridges |= (uint8_t)((!valley && !(flags & GM_FACE_FLAT_EDGE(edge))) << edge);
        }
        face->owned &= face->ridges;
    }
}

/* Every vertex behind every face would take quadratic time. It is enough that no edge is a valley and that the
 * faces, seen from a point behind them all, cover the sky once. */
static bool is_convex(const gm_body *body, const gm_mesh *mesh, uint32_t faces)
{
    vec3s inside = body->inside;
    double slack = GM_ROUNDING * gm_largest(gm_size_of(mesh->bounds.low, mesh->bounds.high, mesh->rounded_at));
    double sky = 0;
    for (uint32_t i = 0; i < faces; i++) {
        if (!is_own_face(mesh, i))
            continue;
        const gm_body_face *face = &body->faces[i];
        gm_dvec normal = face_normal(body, face), ray[3];
        double height = height_over(body, face, normal, inside), length[3], base = 0;
        gm_dvec out = gm_dscale(normal, height > 0 ? -1 : 1);
        for (int edge = 0; edge < 3; edge++) {
            uint32_t wing = face->wing[edge];
            if (wing == GM_NO_VERTEX || height_over(body, face, out, body->vertices[wing]) > slack * gm_dlength(out))
                return false;
            ray[edge] = gm_dsub(gm_widen(body->vertices[face->vertex[edge]]), gm_widen(inside));
            length[edge] = gm_dlength(ray[edge]);
        }
        /* The solid angle of a triangle (Van Oosterom and Strackee, 1983). */
        for (int k = 0; k < 3; k++)
            base += gm_ddot(ray[k], ray[gm_next_corner(k)]) * length[gm_previous_corner(k)];
        sky += 2 * atan2(fabs(height), base + length[0] * length[1] * length[2]);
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
    body->outward = find_wings(body) ? outward_sign(body, mesh, faces) : 0;
    find_ridges(body, mesh, faces);
    measure_vertices(body);
    spread_samples(body, mesh, faces);
    body->convex = is_convex(body, mesh, faces);
    return body;
}

const gm_body *gm_body_of(const gm_mesh *mesh)
{
    _Atomic(gm_body *) *slot = &((gm_mesh *)mesh)->body;
    gm_body *known = atomic_load_explicit(slot, memory_order_acquire);
    if (known)
        return known;
    gm_body *built = build_body(mesh);
    if (!built || atomic_compare_exchange_strong(slot, &known, built))
        return built;
    gm_free(built);
    return known;
}
