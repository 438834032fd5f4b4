/* Contacts between a mesh and a convex shape. */
#ifndef GM_CONTACT_CONTACT_H
#define GM_CONTACT_CONTACT_H

#include "contact/manifold.h"
#include "math/convex.h"
#include "mesh/view.h"

#include <gridmesh/inspect.h>

GM_DECLARE_KERNEL(void, gm_find_contacts,
                  (const gm_mesh_view *, const gm_convex *, gm_trace *, int *, gm_manifold_set *));

/* Fills in `manifolds`, in the shape's frame. `trace` may be NULL. */
GM_INLINE void gm_find_contacts(const gm_mesh_view *view, const gm_convex *shape, gm_trace *trace,
                                gm_manifold_set *manifolds)
{
    GM_DISPATCH(view->mesh->use_avx2, gm_find_contacts)(view, shape, trace, NULL, manifolds);
}

/* The same for one of many pieces. Each face's turn takes the number of near faces off `*budget`. Once that is spent,
 * the manifolds so far are kept, and there is at least one if the shape touches. */
GM_INLINE void gm_find_contacts_within(const gm_mesh_view *view, const gm_convex *shape, int *budget,
                                       gm_manifold_set *manifolds)
{
    GM_DISPATCH(view->mesh->use_avx2, gm_find_contacts)(view, shape, NULL, budget, manifolds);
}

#endif
