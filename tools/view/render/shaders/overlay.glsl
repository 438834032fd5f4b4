// The text and panels, whose rows run from the top.

#ifdef FRAGMENT
out vec4 out_colour;

void main() { out_colour = texelFetch(overlay, ivec2(gl_FragCoord.x, picture_size.y - gl_FragCoord.y), 0); }
#endif
