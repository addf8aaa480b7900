"""Drops boxes in Jolt Physics, through its binding culverin. It needs no other package.

The first line of input describes the drop. For each further line, it runs the drop and prints
the times that the frames took, and every tenth frame's positions. Jolt's x, y and z are our y, z
and x.
"""

import array
import json
import sys
import time
from typing import Any

import culverin


def theirs(vector: list[float]) -> tuple[float, float, float]:
    return vector[1], vector[2], vector[0]


def drop(case: dict[str, Any]) -> dict[str, Any]:
    world = culverin.PhysicsWorld(settings={"gravity": (0, -9.81, 0), "num_threads": 1})
    boxes = [
        world.create_body(
            pos=theirs(position),
            rot=(*theirs(quaternion[1:]), quaternion[0]),
            size=theirs([side / 2 for side in case["sides"]]),
            shape=culverin.SHAPE_BOX,
            mass=case["mass"],
            mask=0,  # they collide with nothing
        )
        for position, quaternion in case["poses"]
    ]
    world.step(0.0)
    handles, dt = array.array("Q", boxes), 1 / case["fps"]
    water = 0.0, case["ratio"], case["linear_drag"], case["angular_drag"], dt

    records = []
    wall, cpu = time.perf_counter(), time.process_time()
    for _ in range(case["frames"]):
        state = world.positions, world.rotations, world.velocities, world.angular_velocities
        records.append([bytes(view) for view in state])
        del state  # the world does not step while a view of it lives
        world.apply_buoyancy_batch(handles, *water)
        world.step(dt)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu

    frames = [
        array.array(memoryview(world.positions).format, record[0]) for record in records[::10]
    ]
    firsts = [4 * world.get_index(box) for box in boxes]
    positions = [[[each[i + 2], each[i], each[i + 1]] for each in frames] for i in firsts]
    return {"perf_counter": wall, "process_time": cpu, "positions": positions}


if __name__ == "__main__":
    given = json.loads(input())
    for _ in sys.stdin:
        print(json.dumps(drop(given)), flush=True)
