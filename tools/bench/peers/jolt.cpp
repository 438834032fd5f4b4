// Jolt's narrow phase, called the way its own simulation calls it.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/ManifoldBetweenTwoFaces.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/RegisterTypes.h>
#include <err.h>
#include <vector>

#include "bench/engine.h"

using namespace JPH;

namespace
{

// Jolt rounds edges by a convex radius, and needs its slow search (EPA) only where a body sinks deeper than that.
// A larger radius than this is no faster, and is less like the shape that the other engines get.
constexpr double CONVEX_RADIUS_PER_THICKNESS = 0.1;

// Jolt's default leaves are best for rays, build time and memory, but small ones are faster for contacts and casts.
constexpr uint DEFAULT_LEAF_FACES = 8, SMALL_LEAF_FACES = 2;

struct Meshes {
    RefConst<Shape> standard;
    RefConst<Shape> for_bodies; // built when first needed, so that the build row does not time it
};

// As in Jolt's simulation, the body sits at the origin and the mesh is placed around it.
struct Pair {
    RefConst<Shape> shape;
    Mat44 body, mesh;
    Vec3 motion;
};

struct Job {
    const Shape *mesh;
    std::vector<Pair> pairs;
    std::vector<RayCast> rays;
};

Vec3 to_vector(vec3d v) { return {float(v.x), float(v.y), float(v.z)}; }
Vec3 to_vector(const float *v) { return {v[0], v[1], v[2]}; }
Quat to_rotation(quatd q) { return Quat(Vec4(to_vector(q.v), float(q.w))).Normalized(); }

RefConst<Shape> make_mesh(const world *level, uint leaf_faces)
{
    VertexList vertices;
    vertices.reserve(level->mesh.vertex_count);
    for (size_t i = 0; i < level->mesh.vertex_count; i++)
        vertices.emplace_back(level->vertices[i][0], level->vertices[i][1], level->vertices[i][2]);
    IndexedTriangleList triangles;
    triangles.reserve(level->mesh.triangle_count);
    for (size_t i = 0; i < level->mesh.triangle_count; i++)
        triangles.emplace_back(level->mesh.triangles[i][0], level->mesh.triangles[i][1], level->mesh.triangles[i][2],
                               0);
    MeshShapeSettings settings(std::move(vertices), std::move(triangles));
    settings.mMaxTrianglesPerLeaf = leaf_faces;
    Shape::ShapeResult result = settings.Create();
    if (result.HasError()) {
        warnx("%s: Jolt: %s", level->name, result.GetError().c_str());
        return nullptr;
    }
    return result.Get().GetPtr();
}

void *build(const world *level)
{
    if (!Factory::sInstance) {
        RegisterDefaultAllocator();
        Factory::sInstance = new Factory;
        RegisterTypes();
    }
    RefConst<Shape> mesh = make_mesh(level, DEFAULT_LEAF_FACES);
    return mesh ? new Meshes{mesh, nullptr} : nullptr;
}

void destroy(void *meshes) { delete static_cast<Meshes *>(meshes); }

size_t bytes(void *meshes) { return static_cast<Meshes *>(meshes)->standard->GetStats().mSizeBytes; }

double convex_radius(const bench_body &body)
{
    if (body.shape->def.kind == BODY_SPHERE || body.shape->def.kind == BODY_CAPSULE)
        return 0;
    // Jolt never rounds by more than its default, whatever a shape asks for.
    return fmin(CONVEX_RADIUS_PER_THICKNESS * body.thickness, cDefaultConvexRadius);
}

RefConst<Shape> make_shape(const body_def &def, float rounding)
{
    auto radius = float(def.radius), half_length = float(def.length / 2);
    switch (def.kind) {
    case BODY_SPHERE:
        return new SphereShape(radius);
    case BODY_CAPSULE:
        return new CapsuleShape(half_length, radius);
    case BODY_BOX:
        return new BoxShape(to_vector(def.size) / 2, rounding);
    case BODY_CYLINDER:
        return new CylinderShape(half_length, radius, rounding);
    default:
        Array<Vec3> points;
        for (size_t i = 0; i < def.mesh->vertex_count; i++)
            points.push_back(to_vector(VEC3D(def.mesh->vertices[i])));
        return ConvexHullShapeSettings(points, rounding).Create().Get().GetPtr();
    }
}

Pair make_pair(const workload &work, const bench_body &body)
{
    double rounding = convex_radius(body);
    rigid pose = work.kind == WORK_RESTING && rounding > 0 ? rounded_pose(work.level, &body, rounding) : body.pose;
    const rigid &instance = work.level->instances[body.instance];
    Quat rotation = to_rotation(pose.rotation);
    if (body.shape->def.kind == BODY_CAPSULE ||
        body.shape->def.kind == BODY_CYLINDER) // Jolt's run along y, ODE's along z
        rotation = rotation * Quat::sRotation(Vec3::sAxisX(), JPH_PI / 2);
    vec3d offset = vec3d_sub(instance.position, pose.position);
    return {make_shape(body.shape->def, float(rounding)), Mat44::sRotation(rotation),
            Mat44::sRotationTranslation(to_rotation(instance.rotation), to_vector(offset)), to_vector(body.motion)};
}

const Shape *best_mesh(Meshes &meshes, const workload &work)
{
    if (work.bodies && !meshes.for_bodies)
        meshes.for_bodies = make_mesh(work.level, SMALL_LEAF_FACES);
    return work.bodies && meshes.for_bodies ? meshes.for_bodies : meshes.standard;
}

void *prepare(void *meshes, const workload *work)
{
    auto *job = new Job{best_mesh(*static_cast<Meshes *>(meshes), *work), {}, {}};
    for (size_t i = 0; work->bodies && i < work->count; i++)
        job->pairs.push_back(make_pair(*work, work->bodies[i]));
    for (size_t i = 0; work->rays && i < work->count; i++) {
        const bench_ray &ray = work->rays[i];
        job->rays.push_back({to_vector(ray.origin), to_vector(ray.direction) * ray.length});
    }
    return job;
}

void finish(void *job) { delete static_cast<Job *>(job); }

// Clips each hit's faces into contact points. Jolt's simulation goes on to merge and prune them; this does not.
struct ManifoldCollector final : CollideShapeCollector {
    size_t points = 0;
    double depths = 0;

    void AddHit(const CollideShapeResult &hit) override
    {
        ContactPoints on_body, on_mesh;
        ManifoldBetweenTwoFaces(hit.mContactPointOn1, hit.mContactPointOn2, hit.mPenetrationAxis,
                                cDefaultCollisionTolerance, hit.mShape1Face, hit.mShape2Face, on_body, on_mesh);
        points += on_body.size();
        depths += hit.mPenetrationDepth;
    }
};

void run_contacts(void *data, tally *answers)
{
    const Job &job = *static_cast<Job *>(data);
    CollideShapeSettings settings;
    settings.mCollectFacesMode = ECollectFacesMode::CollectFaces;
    for (const Pair &pair : job.pairs) {
        ManifoldCollector collector;
        CollisionDispatch::sCollideShapeVsShape(pair.shape, job.mesh, Vec3::sOne(), Vec3::sOne(), pair.body, pair.mesh,
                                                {}, {}, settings, collector);
        tally_add(answers, collector.points, collector.depths);
    }
}

void run_casts(void *data, tally *answers)
{
    const Job &job = *static_cast<Job *>(data);
    ShapeCastSettings settings;
    settings.mBackFaceModeTriangles = EBackFaceMode::CollideWithBackFaces;
    settings.mUseShrunkenShapeAndConvexRadius = true;
    for (const Pair &pair : job.pairs) {
        ClosestHitCollisionCollector<CastShapeCollector> collector;
        ShapeCast cast(pair.shape, Vec3::sOne(), pair.body, pair.motion);
        CollisionDispatch::sCastShapeVsShapeWorldSpace(cast, settings, job.mesh, Vec3::sOne(), {}, pair.mesh, {}, {},
                                                       collector);
        tally_add(answers, collector.HadHit(), collector.GetEarlyOutFraction());
    }
}

void run_rays(void *data, tally *answers)
{
    const Job &job = *static_cast<Job *>(data);
    for (const RayCast &ray : job.rays) {
        RayCastResult hit;
        bool found = job.mesh->CastRay(ray, {}, hit);
        tally_add(answers, found, hit.mFraction);
    }
}

runner *runner_for(bench_task task)
{
    switch (task) {
    case TASK_CONTACTS:
        return run_contacts;
    case TASK_CAST:
        return run_casts;
    case TASK_RAY_GEOM:
        return run_rays;
    default:
        return nullptr;
    }
}

} // namespace

extern "C" const bench_engine JOLT_ENGINE = {build, destroy, bytes, prepare, finish, runner_for};
