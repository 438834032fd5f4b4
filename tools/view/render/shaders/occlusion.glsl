// Soft shadows: how much of the sun and of the sky each pixel is kept from. Every pixel of
// a 4 x 4 block looks in other directions, and compose.glsl averages them.

#ifdef FRAGMENT
out vec4 out_light;

const int LOOKS = 12, SUN_LOOKS = 2;

vec3 position_at(ivec2 texel) { return ray_through((vec2(texel) + 0.5) / float(samples)) * depth_at(texel); }

// The step to whichever neighbour is more likely on the same surface.
vec3 tangent(ivec2 texel, ivec2 step, vec3 here)
{
    vec3 ahead = position_at(texel + step) - here, behind = here - position_at(texel - step);
    return normalize(abs(ahead.z) < abs(behind.z) ? ahead : behind);
}

// It fades out towards the rim of what the sun's picture covers.
float sun_shadow(vec3 here, vec3 normal, int turn)
{
    float side = float(textureSize(shadows, 0).x), texel_size = -to_sun[3].z / sun_focal_length, shadow = 0.0;
    for (int i = 0; i < SUN_LOOKS; i++) {
        float index = float(i * 16 + turn), angle = index * GOLDEN_ANGLE;
        vec3 aside = vec3(cos(angle), sin(angle), 0.0) * mat3(to_sun) * 2.6 * sqrt(index / float(16 * SUN_LOOKS));
        vec3 point = here + (aside + normal * (1.2 - dot(aside, normal))) * texel_size;
        vec3 seen = (to_sun * vec4(point, 1.0)).xyz;
        vec2 place = seen.xy * sun_focal_length / -seen.z / side;
        float nearest = texture(shadows, place + 0.5).r * DEPTH_RANGE;
        shadow += float(nearest < -seen.z) * (1.0 - smoothstep(0.42, 0.5, max(abs(place.x), abs(place.y))));
    }
    return shadow / float(SUN_LOOKS) * max(dot(normal, sun), 0.0);
}

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy), texel = max(pixel * samples, 1);
    vec3 here = position_at(texel);
    out_light = vec4(1.0);
    if (-here.z >= DEPTH_RANGE)
        return;
    vec3 normal = normalize(cross(tangent(texel, ivec2(1, 0), here), tangent(texel, ivec2(0, 1), here)));

    float reach = 0.06 * min(picture_size.x, picture_size.y), shadow = 0.0;
    int turn = (pixel.x & 3) + 4 * (pixel.y & 3);
    for (int i = 0; i < LOOKS; i++) {
        float index = float(i * 16 + turn), share = (index + 0.5) / float(LOOKS * 16);
        float radius = 1.0 + reach * share * sqrt(share), angle = index * GOLDEN_ANGLE;
        ivec2 there = within_surfaces(texel + ivec2(vec2(cos(angle), sin(angle)) * radius * float(samples)));
        vec3 way = (position_at(there) - here) * focal_length / -here.z;
        float apart = length(way) + 0.01, far = apart / (3.0 * radius + 0.3 * reach);
        shadow += max(dot(way, normal) / apart - 0.08, 0.0) / (1.0 + far * far);
    }
    out_light = vec4(exp(-1.9 * shadow / float(LOOKS)) * (1.0 - 0.42 * sun_shadow(here, normal, turn)));
}
#endif
