"""Drives a four-wheeled robot over a mesh floor in DART, and prints what it measured as JSON.

This is the unmodified program: it knows nothing of gridmesh.
"""

import argparse
import json
import math
import tempfile
import time
from pathlib import Path

import dartpy
import numpy

TIME_STEP = 0.001
SETTLE_STEPS = 1500
MEASURED_STEPS = 4000
SPEED = 1.0
MOTOR_GAIN = 2.0
WHEEL_RADIUS = 0.15
WHEEL_WIDTH = 0.08
WHEEL_SIDES = 48
FLOOR_SIZE = 32
FLOOR_CELL = 0.25

Point = tuple[float, float, float]


def write_obj(path: Path, vertices: list[Point], faces: list[tuple[int, ...]]) -> str:
    """Writes a mesh, and returns the URDF geometry that names it."""
    lines = [f"v {x} {y} {z}" for x, y, z in vertices]
    lines += ["f " + " ".join(str(index + 1) for index in face) for face in faces]
    path.write_text("\n".join(lines) + "\n")
    return f'<mesh filename="{path.as_uri()}"/>'


def floor_mesh(path: Path) -> str:
    cells = round(FLOOR_SIZE / FLOOR_CELL)
    steps = [FLOOR_CELL * i - FLOOR_SIZE / 2 for i in range(cells + 1)]
    corners = [row * (cells + 1) + column for row in range(cells) for column in range(cells)]
    faces: list[tuple[int, ...]] = [(i, i + 1, i + cells + 2, i + cells + 1) for i in corners]
    return write_obj(path, [(x, y, 0.0) for y in steps for x in steps], faces)


def wheel_mesh(path: Path) -> str:
    sides = WHEEL_SIDES
    angles = [math.tau * i / sides for i in range(sides)]
    vertices = [
        (WHEEL_RADIUS * math.cos(angle), WHEEL_RADIUS * math.sin(angle), z)
        for z in (-WHEEL_WIDTH / 2, WHEEL_WIDTH / 2)
        for angle in angles
    ]
    faces: list[tuple[int, ...]] = [(i, (i + 1) % sides, sides + (i + 1) % sides, sides + i) for i in range(sides)]
    faces += [tuple(reversed(range(sides))), tuple(range(sides, 2 * sides))]
    return write_obj(path, vertices, faces)


def link(name: str, mass: float, inertia: float, geometry: str, origin: str = "") -> str:
    return f"""
        <link name="{name}">
          <inertial>
            <mass value="{mass}"/>
            <inertia ixx="{inertia}" iyy="{inertia}" izz="{inertia}" ixy="0" ixz="0" iyz="0"/>
          </inertial>
          <collision><origin {origin}/><geometry>{geometry}</geometry></collision>
        </link>"""


def robot_parts(wheel: str) -> str:
    parts = link("chassis", 20, 1, '<box size="0.8 0.4 0.1"/>')
    for i, (x, y) in enumerate([(0.3, 0.3), (0.3, -0.3), (-0.3, 0.3), (-0.3, -0.3)]):
        parts += link(f"wheel{i}", 1, 0.01, wheel, f'rpy="{math.pi / 2} 0 0"')
        parts += f"""
            <joint name="axle{i}" type="continuous">
              <parent link="chassis"/><child link="wheel{i}"/>
              <origin xyz="{x} {y} 0"/><axis xyz="0 1 0"/><limit effort="20" velocity="100"/>
            </joint>"""
    return parts


def load(path: Path, parts: str) -> dartpy.dynamics.Skeleton:
    path.write_text(f'<robot name="{path.stem}">{parts}</robot>')
    return dartpy.utils.DartLoader().parseSkeleton(path.as_uri())


def build_world(folder: Path, wheels: str, plane: bool) -> tuple[dartpy.simulation.World, dartpy.dynamics.Skeleton]:
    world = dartpy.simulation.World()
    world.setTimeStep(TIME_STEP)
    world.getConstraintSolver().setCollisionDetector(dartpy.collision.OdeCollisionDetector())
    ground = load(folder / "ground.urdf", link("floor", 1, 1, floor_mesh(folder / "floor.obj")))
    if plane:
        ground.getBodyNode(0).getShapeNode(0).setShape(dartpy.dynamics.PlaneShape([0, 0, 1], 0))
    ground.setMobile(False)
    world.addSkeleton(ground)

    wheel = {
        "sphere": f'<sphere radius="{WHEEL_RADIUS}"/>',
        "cylinder": f'<cylinder radius="{WHEEL_RADIUS}" length="{WHEEL_WIDTH}"/>',
        "mesh": wheel_mesh(folder / "wheel.obj"),
    }[wheels]
    robot = load(folder / "robot.urdf", robot_parts(wheel))
    robot.getRootJoint().setPositions([0, 0, 0.3, -6, -2, WHEEL_RADIUS + 0.01])
    world.addSkeleton(robot)
    return world, robot


def drive(world: dartpy.simulation.World, robot: dartpy.dynamics.Skeleton) -> dict[str, float]:
    chassis = robot.getBodyNode("chassis")
    seconds, contacts, velocities = 0.0, 0, []
    for step in range(SETTLE_STEPS + MEASURED_STEPS):
        spin = SPEED / WHEEL_RADIUS * min(1.0, 1.5 * step / SETTLE_STEPS)
        robot.setForces([0] * 6 + list(MOTOR_GAIN * (spin - robot.getVelocities()[6:])))
        start = time.thread_time()
        world.step()
        if step >= SETTLE_STEPS:
            seconds += time.thread_time() - start
            contacts += world.getLastCollisionResult().getNumContacts()
            velocities.append(chassis.getLinearVelocity())
    track = numpy.array(velocities)
    return {
        "step_us": 1e6 * seconds / MEASURED_STEPS,
        "contacts": contacts / MEASURED_STEPS,
        "shake": float(numpy.sqrt(numpy.mean((numpy.diff(track[:, 2]) / TIME_STEP) ** 2))),
        "speed": float(numpy.mean(numpy.hypot(track[:, 0], track[:, 1]))),
        "height": float(chassis.getTransform().translation()[2]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheels", choices=["sphere", "cylinder", "mesh"])
    parser.add_argument("--plane", action="store_true", help="drive on an ideal plane instead")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(drive(*build_world(Path(folder), options.wheels, options.plane))))


if __name__ == "__main__":
    main()
