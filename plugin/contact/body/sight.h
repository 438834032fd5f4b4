/* Whether a line meets any face. */
#ifndef GM_CONTACT_BODY_SIGHT_H
#define GM_CONTACT_BODY_SIGHT_H

#include "bvh/crossing.h"

GM_DECLARE_KERNEL(bool, gm_line_is_blocked, (const gm_view *view, const gm_line *line));

#endif
