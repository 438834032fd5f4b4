/* Contacts between a mesh and a convex shape. */
#ifndef GM_CONTACT_CONTACT_H
#define GM_CONTACT_CONTACT_H

#include "contact/manifold.h"
#include "math/shape.h"
#include "mesh/view.h"

#include <gridmesh/inspect.h>

GM_DECLARE_KERNEL(void, gm_find_contacts, (const gm_view *, const gm_shape *, gm_trace *, gm_manifold *));

/* Fills in `manifold`, in the shape's frame. `trace` may be NULL. */
GM_INLINE void gm_find_contacts(const gm_view *view, const gm_shape *shape, gm_trace *trace, gm_manifold *manifold)
{
    GM_DISPATCH(view->mesh->use_avx2, gm_find_contacts)(view, shape, trace, manifold);
}

#endif
