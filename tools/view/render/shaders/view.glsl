// Starts every shader. Positions are in the eye's frame, scaled so that the camera's target is 1 away,
// which makes the world's size and place irrelevant.

layout(std140) uniform View {
    mat4 projection, to_viewpoint, to_sun;
    vec3 up;
    float cut; // height above the eye
    vec3 sun;
    float sun_focal_length;
    vec4 paper, ink, back_tint;
    vec2 picture_size;
    float world_bottom, world_height;
    float focal_length, near, line_width;
    int samples; // of the surfaces, across one pixel of the picture
    bool line_drawing, edge_classes;
};

// Depths are stored in proportion, as floats, so they are equally exact near and far.
const float DEPTH_RANGE = 1099511627776.0;

// A body's id is its number, a bit that says it is too small to outline, and two for which of its sides is
// seen. The world's is WORLD_ID and the normal, in ten bits an axis.
const uint SPECK = 4u, WORLD_ID = 1u << 30u;

uint world_id(vec3 normal)
{
    uvec3 bits = uvec3(normal * 511.0 + 512.0);
    return WORLD_ID | bits.x << 20u | bits.y << 10u | bits.z;
}

vec3 world_normal(uint id) { return (vec3(uvec3(id >> 20u, id >> 10u, id) & 1023u) - 511.5) / 511.0; }

uniform sampler2D colours, depths, shadows, occlusion, inks, overlay;
uniform usampler2D ids;

// The way through a place in the picture, with depth 1.
vec3 ray_through(vec2 pixel) { return vec3((pixel - 0.5 * picture_size) / focal_length, -1.0); }

ivec2 within_surfaces(ivec2 texel) { return clamp(texel, ivec2(0), ivec2(picture_size) * samples - 1); }

float depth_at(ivec2 texel) { return texelFetch(depths, within_surfaces(texel), 0).r * DEPTH_RANGE; }
