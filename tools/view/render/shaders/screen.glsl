// Starts the shaders that fill the whole picture, with one triangle.

// Steps of this angle spread points evenly around a spiral.
const float GOLDEN_ANGLE = 2.39996323;

#ifdef VERTEX
void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0.0, 1.0); }
#endif
