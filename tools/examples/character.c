/* A character that walks up stairs and slides along a wall, with shape casts alone.
 *
 *     cc character.c $(pkg-config --cflags --libs gridmesh) */
#include <gridmesh/gridmesh.h>
#include <stdio.h>

enum { STAIRS = 6, BLOCKS = STAIRS + 2, FRAMES = 300 };

static const dReal RADIUS = 0.3f, HEIGHT = 1.8f, STEP_HEIGHT = 0.3f, FRAME_TIME = 1.0f / 60;

static float vertices[BLOCKS * 8][3];
static uint32_t triangles[BLOCKS * 12][3];

static void set_block(uint32_t block, const float low[3], const float high[3])
{
    static const uint32_t SIDES[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    for (uint32_t corner = 0; corner < 8; corner++)
        for (uint32_t axis = 0; axis < 3; axis++)
            vertices[8 * block + corner][axis] = corner >> axis & 1 ? high[axis] : low[axis];
    for (uint32_t face = 0; face < 12; face++)
        for (uint32_t i = 0; i < 3; i++)
            triangles[12 * block + face][i] = 8 * block + SIDES[face / 2][i ? i + face % 2 : 0];
}

/* A floor, a wall at y = 1, and stairs to a landing. The blocks overlap, as a level editor leaves them. */
static dGeomID create_level(void)
{
    set_block(0, (float[]){-2, -4, -1}, (float[]){12, 4, 0});
    set_block(1, (float[]){-2, 1, 0}, (float[]){12, 1.2f, 4});
    for (uint32_t i = 0; i < STAIRS; i++)
        set_block(2 + i, (float[]){2 + 0.3f * (float)i, -2, 0}, (float[]){12, 1, 0.2f * (float)(i + 1)});
    gm_mesh_def def = gm_default_mesh_def();
    def.vertices = vertices;
    def.vertex_count = sizeof vertices / sizeof *vertices;
    def.indices = triangles;
    def.triangle_count = sizeof triangles / sizeof *triangles;
    gm_error error;
    gm_mesh *mesh = gm_mesh_create(&def, &error);
    dGeomID level = mesh ? gm_geom_create_checked(0, mesh, &error) : 0;
    if (!level)
        fprintf(stderr, "%s\n", error.message);
    gm_mesh_release(mesh);
    return level;
}

/* Moves as far as the level allows, and out of whatever the shape is in. True if something stopped it. */
static bool move(dGeomID level, dGeomID shape, const dReal motion[3], gm_cast_hit *hit)
{
    bool stopped = gm_cast_shape(level, shape, motion, hit);
    dVector3 to;
    for (int i = 0; i < 3; i++)
        to[i] = dGeomGetPosition(shape)[i] + hit->fraction * motion[i] + hit->depth * hit->normal[i];
    dGeomSetPosition(shape, to[0], to[1], to[2]);
    return stopped;
}

/* Turns what is left of the motion along each surface that it meets. */
static void slide(dGeomID level, dGeomID shape, dReal motion[3])
{
    gm_cast_hit hit;
    for (int turn = 0; turn < 4 && move(level, shape, motion, &hit); turn++) {
        dReal into = dCalcVectorDot3(motion, hit.normal);
        for (int i = 0; i < 3; i++)
            motion[i] = (1 - hit.fraction) * (motion[i] - (into < 0 ? into : 0) * hit.normal[i]);
    }
}

/* Up by a step's height, along, and down again: that climbs stairs. Returns the new falling speed. */
static dReal walk(dGeomID level, dGeomID shape, const dReal velocity[2], dReal falling)
{
    gm_cast_hit hit;
    move(level, shape, (dReal[]){0, 0, STEP_HEIGHT}, &hit);
    dReal lifted = hit.fraction * STEP_HEIGHT;
    slide(level, shape, (dReal[]){velocity[0] * FRAME_TIME, velocity[1] * FRAME_TIME, 0});
    falling += 9.81f * FRAME_TIME;
    return move(level, shape, (dReal[]){0, 0, -lifted - falling * FRAME_TIME}, &hit) ? 0 : falling;
}

int main(void)
{
    dInitODE2(0);
    dGeomID level = create_level();
    if (!level)
        return 1;
    dGeomID character = dCreateCapsule(0, RADIUS, HEIGHT - 2 * RADIUS);
    dGeomSetPosition(character, 0, 0, HEIGHT / 2);

    /* It heads for the stairs and, at a slant, into the wall. */
    dReal falling = 0;
    const dReal *at = dGeomGetPosition(character);
    for (int frame = 1; frame <= FRAMES; frame++) {
        falling = walk(level, character, (dReal[]){1.5f, 0.5f}, falling);
        if (frame % 30 == 0)
            printf("%.1f s: feet at %.3f %.3f %.3f\n", (dReal)frame * FRAME_TIME, at[0], at[1], at[2] - HEIGHT / 2);
    }
    bool arrived = dFabs(at[0] - 7.5f) + dFabs(at[1] + RADIUS - 1) + dFabs(at[2] - HEIGHT / 2 - 0.2f * STAIRS) < 0.01f;
    puts(arrived ? "On the landing, beside the wall, with no way lost." : "The character got stuck.");

    dGeomDestroy(character);
    dGeomDestroy(level);
    dCloseODE();
    return arrived ? 0 : 1;
}
