/* Fills the packets in two steps, so that the faces and the whole packets never take memory together. */
#include "bvh/fill.h"

/* A packet with vertex numbers for corners. These lie at the end of the packets' own array, in order, so that the
 * packets can be filled from the first without overwriting one that is still needed. */
typedef struct __attribute__((may_alias)) indexed_packet {
    uint32_t vertex[3][8];
    uint32_t flags[8], triangle[8];
} indexed_packet;

typedef struct taking {
    const gm_indexed_face *faces;
    const uint32_t *members;
    gm_node *nodes;
    indexed_packet *packets;
} taking;

static indexed_packet *indexed_packets(const gm_bvh *bvh)
{
    return (indexed_packet *)(bvh->packets + bvh->packet_count) - bvh->packet_count;
}

/* Returns the patch that all of the packet's faces are inner faces of, or 0. */
static uint32_t take_packet(const taking *take, uint32_t number)
{
    const uint32_t *members = take->members + 8 * (size_t)number;
    indexed_packet *packet = &take->packets[number];
    uint32_t patch = gm_face_patch(take->faces[members[0]].flags);
    for (uint32_t lane = 0; lane < 8; lane++) {
        gm_indexed_face face = take->faces[members[lane] & ~GM_FACE_PADDING];
#pragma GCC unroll 3
        for (int corner = 0; corner < 3; corner++)
            packet->vertex[corner][lane] = face.vertex[corner];
        packet->triangle[lane] = face.triangle;
        packet->flags[lane] = face.flags | (members[lane] & GM_FACE_PADDING);
        bool inner = (face.flags & (GM_FACE_INNER | GM_FACE_NEIGHBOUR)) == GM_FACE_INNER;
        patch = inner && gm_face_patch(face.flags) == patch ? patch : 0;
    }
    return patch;
}

/* The same for all faces below a node. */
static uint32_t take_node(const taking *take, gm_node *node)
{
    bool alike = true;
    for (int slot = 0; slot < 8 && node->child[slot]; slot++) {
        uint32_t child = node->child[slot];
        node->patch[slot] = child & GM_CHILD_PACKET ? take_packet(take, child & ~GM_CHILD_PACKET)
                                                    : take_node(take, &take->nodes[child]);
        alike &= node->patch[slot] == node->patch[0];
    }
    return alike ? node->patch[0] : 0;
}

void gm_bvh_take_faces(const gm_indexed_face *faces, const uint32_t *members, gm_bvh *bvh)
{
    take_node(&(taking){faces, members, bvh->nodes, indexed_packets(bvh)}, bvh->nodes);
}

void gm_bvh_fill(const vec3s *points, gm_bvh *bvh)
{
    const indexed_packet *next = indexed_packets(bvh);
    for (gm_packet *packet = bvh->packets; packet < bvh->packets + bvh->packet_count; packet++) {
        indexed_packet indexed = *next++;
        for (int corner = 0; corner < 3; corner++)
#pragma GCC unroll 24
            for (int i = 0; i < 3 * 8; i++)
                packet->corner[corner][i % 3][i / 3] = points[indexed.vertex[corner][i / 3]].raw[i % 3];
        memcpy(packet->flags, indexed.flags, sizeof packet->flags);
        memcpy(packet->triangle, indexed.triangle, sizeof packet->triangle);
    }
}
