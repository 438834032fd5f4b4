/* gridmesh: static triangle meshes for the Open Dynamics Engine. This header is the whole core API. */
#ifndef GRIDMESH_GRIDMESH_H
#define GRIDMESH_GRIDMESH_H

#include <gridmesh/base.h>
#include <gridmesh/geom.h>
#include <gridmesh/inspect.h>
#include <gridmesh/mesh.h>
#include <gridmesh/query.h>
#include <gridmesh/ray.h>

#endif
