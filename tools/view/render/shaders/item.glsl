// What faces, edges and solids share: the item they belong to, and the light.

const int WORLDS = 0, BODIES = 1, MARKERS = 2, CELLS = 3, SKETCH = 4;
uniform int part;

#ifdef VERTEX
layout(location = 0) in mat3 item_axes;
layout(location = 3) in vec3 item_eye;
layout(location = 4) in vec3 item_size;
layout(location = 5) in vec4 item_colour;
layout(location = 6) in uvec2 item_id_and_kind;

vec3 place_point(vec3 local) { return (to_viewpoint * vec4(item_axes * ((local - item_eye) * item_size), 1.0)).xyz; }

vec3 place_normal(vec3 local) { return normalize(item_axes * (local * (item_size.x / item_size))); }
#endif

#ifdef FRAGMENT
// The sky, the sun, and a little light from the eye for what faces down.
vec3 lit(vec3 colour, vec3 normal, vec3 position, float gloss)
{
    vec3 to_eye = -normalize(position);
    vec3 sky = mix(vec3(0.25, 0.26, 0.30), vec3(0.34, 0.38, 0.46), 0.5 + 0.5 * dot(normal, up));
    vec3 light = sky + vec3(0.60, 0.55, 0.46) * max(dot(normal, sun), 0.0) + 0.16 * max(dot(normal, to_eye), 0.0);
    float shine = gloss * pow(max(dot(normal, normalize(sun + to_eye)), 0.0), 48.0);
    return sqrt(colour * colour * light + shine);
}

vec3 body_shade(vec3 colour, vec3 normal, vec3 position)
{
    return line_drawing ? mix(paper.rgb, colour, 0.3) : lit(colour, normal, position, 0.25);
}
#endif
