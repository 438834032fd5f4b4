/* Assimp takes a cut text STL for a whole one, and a padded binary one for text. */
#include "import/source.h"

#include <endian.h>
#include <string.h>
#include <strings.h>

enum { COUNT_AT = 80, HEADER_BYTES = 84, FACET_BYTES = 50 };

static bool write_plainly(gm_source *source, FILE *out)
{
    int corners = 0;
    bool ended = false;
    fputs("solid model\n", out);
    for (gm_lines lines = {.next = source->bytes}; gm_next_line(&lines);) {
        const char *keyword = gm_next_word(&lines);
        if (!keyword)
            continue;
        if (strcasecmp(keyword, "vertex") == 0) {
            ended = false;
            fputs(corners++ ? "vertex" : "facet normal 0 0 0\nvertex", out);
            if (!gm_copy_point(source, &lines, out))
                return false;
        } else if (strcasecmp(keyword, "endloop") == 0) {
            if (corners != 3)
                return gm_source_fail(source, GM_ERROR_FORMAT, "line %zu: a facet has %d vertices, not 3", lines.number,
                                      corners);
            corners = 0;
        } else if (strncasecmp(keyword, "end", 3) == 0) {
            const char *word = keyword[3] ? keyword + 3 : gm_next_word(&lines);
            ended = word && strncasecmp(word, "solid", 5) == 0;
        }
    }
    fputs("endsolid\n", out);
    return (ended && !corners) ||
           gm_source_fail(source, GM_ERROR_FORMAT, "no 'endsolid' after the last facet: the file is cut, or not STL");
}

bool gm_prepare_stl(gm_source *source)
{
    uint32_t facets = 0;
    if (source->size >= HEADER_BYTES)
        memcpy(&facets, source->bytes + COUNT_AT, sizeof facets);
    facets = le32toh(facets);
    uint64_t size = source->size, promised = HEADER_BYTES + (uint64_t)FACET_BYTES * facets;
    if (size >= promised && size < promised + FACET_BYTES) {
        source->size = (size_t)promised;
        return true;
    }
    if (!gm_source_decode(source))
        return false;
    if (strlen(source->bytes) < source->size)
        return gm_source_fail(source, GM_ERROR_FORMAT,
                              "cut, or not STL: its header promises %u triangles in %llu bytes, but it has %llu",
                              facets, (unsigned long long)promised, (unsigned long long)size);
    return gm_source_rewrite(source, write_plainly);
}
