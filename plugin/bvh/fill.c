/* Copies the faces into their packets, and notes in each node the patches that lie below it. */
#include "bvh/bvh.h"

typedef struct filling {
    const vec3s *points;
    const gm_indexed_face *faces;
    const uint32_t *members;
    gm_bvh *bvh;
} filling;

/* Returns the patch that all of the packet's faces are inner faces of, or 0. */
static uint32_t fill_packet(const filling *fill, uint32_t number)
{
    const uint32_t *members = fill->members + 8 * (size_t)number;
    gm_packet *packet = &fill->bvh->packets[number];
    uint32_t patch = gm_face_patch(fill->faces[members[0]].info);
    for (uint32_t lane = 0; lane < 8; lane++) {
        gm_indexed_face face = fill->faces[members[lane] & ~GM_FACE_PADDING];
#pragma GCC unroll 9
        for (int i = 0; i < 9; i++)
            packet->corner[i / 3][i % 3][lane] = fill->points[face.vertex[i / 3]].raw[i % 3];
        packet->triangle[lane] = face.triangle;
        packet->info[lane] = face.info | (members[lane] & GM_FACE_PADDING);
        bool inner = (face.info & (GM_FACE_INNER | GM_FACE_NEIGHBOUR)) == GM_FACE_INNER;
        patch = inner && gm_face_patch(face.info) == patch ? patch : 0;
    }
    return patch;
}

/* The same for all faces below a node. */
static uint32_t fill_node(const filling *fill, gm_node *node)
{
    bool alike = true;
    for (int slot = 0; slot < 8 && node->child[slot]; slot++) {
        uint32_t child = node->child[slot];
        node->patch[slot] = child & GM_CHILD_PACKET ? fill_packet(fill, child & ~GM_CHILD_PACKET)
                                                    : fill_node(fill, &fill->bvh->nodes[child]);
        alike &= node->patch[slot] == node->patch[0];
    }
    return alike ? node->patch[0] : 0;
}

void gm_bvh_fill(const vec3s *points, const gm_indexed_face *faces, const uint32_t *members, gm_bvh *bvh)
{
    fill_node(&(filling){points, faces, members, bvh}, bvh->nodes);
}
