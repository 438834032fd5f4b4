/* From a prepared source, through Assimp's scene, to a model. */
#ifndef GM_IMPORT_SCENE_H
#define GM_IMPORT_SCENE_H

#include "import/source.h"

#include <assimp/scene.h>

/* Has Assimp read the source as a file with this extension. NULL on failure; else pass it to aiReleaseImport. */
const struct aiScene *gm_scene_read(const gm_source *source, const char *extension);

/* Assimp keeps floats, which lie half a metre apart at map coordinates. So a file with large numbers is read a second
 * time with each one cut to its remainder by GM_FOLD. The first reading gives the multiple, the second the rest. */
#define GM_FOLD 1024.0

bool gm_scene_is_far(const struct aiScene *scene);

/* Cuts the source's numbers to their remainders, in place. False if it has none to cut. */
bool gm_source_fold(gm_source *source);

/* The number that was read as `rounded` at first, and as `folded` the second time. */
double gm_unfold(float rounded, float folded);

/* Fills in the model's arrays, by `frame` from the scene's coordinates. `folded` is the second reading, or `scene`. */
bool gm_scene_flatten(const gm_source *source, const struct aiScene *scene, const struct aiScene *folded,
                      const double frame[3][4], bool keep_root, gm_model *model);

#endif
