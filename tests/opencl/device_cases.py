"""Small work that reaches every kernel, and must give the CPU's bits on any device."""

from dataclasses import replace
from functools import partial

import buoylab as bl
import numpy as np
from buoylab import _core
from buoylab._solve.batches import Runs
from buoylab._solve.problem import prepare
from buoylab._solve.realtime import Batch, RunSettings, run_kernels
from buoylab._solve.schedule import Schedule
from buoylab._solve.summaries import ReferencePoses, Wanted, summarize
from cases import lopsided_hull

TUNINGS = {
    "native": {},
    "lanes": {"_lanes": 16},
    "gpu": {"_shaped_for_gpu": True, "_min_partition_slices": 0},
    "partitions": {"_shaped_for_gpu": True, "_min_partition_slices": 2},
}
SEA = bl.waves.Gerstner([0.3, 0.1], [14, 5], [0, 0.7])
CURRENT = np.random.default_rng(0).uniform(-1, 1, (3, 4, 2))
SNIPPET = "float buoyancy(float depth, int index) { return (300 + 10 * index) * saturate(depth); }"
SHADER = """
float3 displacement(float2 p, float t) {
    float3 sum = 0;
    float sizes[2] = {0.25, 0.125};
    for (int i = 0; i < 2; i++) sum += sizes[i] * float3(frac(p.y / 64), 0, abs(p.x / 8 + t));
    return sum;
}
"""


def tuned(device, tuning, **changes):
    return replace(device, **TUNINGS[tuning] | changes)


def lift_of(depth, index):
    return (300 + 10 * index) * np.clip(depth, 0, 1)


def laws(count):
    """With about `count` points or cells each, or a box's twelve faces."""
    points = np.random.default_rng(1).uniform(-0.5, 0.5, (count, 3)) * (3, 1.6, 0.9)
    edge = None if count <= 12 else 12 / count**0.5
    forces, volume = bl.forces, bl.volume
    return {
        "hull": forces.Hull(max_edge=edge, refine=False),
        "tetrahedra": forces.Archimedes(volume.Tetrahedra(count)),
        "pontoons": forces.Pontoons(points, (0.8 / count) ** (1 / 3), wave_normal=0.5, damping=9),
        "cloud": forces.Archimedes(volume.MonteCarlo(count)),
        "centered": forces.Archimedes(volume.BoxPoints(count, force_at="center")),
        "all or nothing": forces.Archimedes(volume.AllOrNothing()),
        "probes": forces.Probes(points, 4.8, drag_side=1, drag_up=1.5, drag_height=-0.2),
        "plane": forces.Plane(2.5, linear_drag=0.5, angular_drag=0.3, at=(0.3, 0.1, 0)),
        "triangles": forces.Triangles(
            pressure_linear=500,
            friction=3,
            sideways=True,
            slam_acceleration=15,
            max_edge=edge,
            refine=False,
        ),
        "custom": forces.Custom(points, buoyancy=lift_of),
    }


def scene_of(law, count, frames=3, water=SEA, shift=0):
    changes = {"buoyancy": laws(count)[law], "water": water, "duration": frames / 30}
    if law in ("plane", "all or nothing") and count > 12:  # these take the shape's own mesh
        changes["body"] = bl.Body(cone(count // 2), density=500)
    start = bl.Pose.from_euler((1 + shift, -2, 0.1), 0.3, -0.15, 0.7 * shift)
    return lopsided_hull(start=start, **changes)


def cone(sides):
    angles = np.arange(sides) * 2 * np.pi / sides
    rim = np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)
    edges = [(side, (side + 1) % sides) for side in range(sides)]
    faces = [(a, b, sides) for a, b in edges] + [(b, a, sides + 1) for a, b in edges]
    return bl.Mesh([*rim, (0, 0, 0.5), (0, 0, -0.6)], faces)


def loop_of(readback="height", remedy="extrapolate", **settings):
    usual = {"fps": 30, "delay": 1, "iterations": 1}
    return bl.FrameLoop(readback=readback, remedy=remedy, **usual | settings)


def assert_same_bits(found, expected):
    for name in expected.data_vars:
        np.testing.assert_array_equal(found[name], expected[name], err_msg=name)


def follows_the_cpu(scene, loop, device):
    expected = bl.simulate(scene, loop)
    assert (expected.submerged_volume > 0).any()
    assert np.isfinite(expected.position).all()
    assert_same_bits(bl.simulate(scene, loop._replace(backend=device)), expected)


def is_live_as_modeled(scene, loop, device, **settings):
    assert_same_bits(
        bl.simulate_live(scene, loop, device=device, **settings), bl.simulate(scene, loop)
    )


def terms_for(device):
    """It makes four work-items, of which one has a part of a slice and the last has nothing."""
    return 35 if device._min_partition_slices else 3


def frames(law, device):
    scene = scene_of(law, terms_for(device), frames=2)
    follows_the_cpu(scene, loop_of(), device)


def linearized(device):
    for law in ("hull", "pontoons", "custom"):
        scene = scene_of(law, terms_for(device), frames=1)
        follows_the_cpu(scene, loop_of("force", "linearize"), device)


def several_bodies(device):
    count = 2 if device._min_partition_slices else 33  # more than one tile
    scenes = [scene_of("cloud", terms_for(device), 1, shift=shift) for shift in range(count)]
    follows_the_cpu(scenes, loop_of("buoyancy", "passivity"), device)


def engine_steps(device):
    """Old states, textures, each kind of step, and a callback that takes all of the water."""

    def drag(depth, velocity, water_velocity, normal, wet_share):
        return 9 * wet_share[:, None] * (water_velocity - velocity + normal - [0, 0, 1])

    scene = scene_of("custom", terms_for(device), frames=2)
    law = scene.buoyancy._replace(drag=drag, torque=lambda up: up * [1, 1, 0])
    damping = bl.forces.BodyDamping(linear=0.5, angular=0.3, when="by_share")
    for readback, physics in [("texture", "bullet"), ("height", "rapier")]:
        loop = loop_of(readback, physics=physics, state_delay=1)
        follows_the_cpu(scene._replace(buoyancy=law, drag=damping), loop, device)


def towed_in_moving_water(device):
    """Stations and a carriage, on water that the device samples and on water that the host does."""
    laws = [
        bl.forces.Radiation([90, 200, 700, 90, 300, 90], 300),
        bl.forces.Damping(quadratic=[99] * 6),
    ]
    on_host = bl.waves.Function(lambda x, y, t: 0.2 * np.sin(0.4 * x - 2 * t))
    for water, remedy in [(SEA, "extrapolate"), (on_host, None)]:
        scene = scene_of("hull", terms_for(device), water=water)
        towed = scene._replace(forces=laws, free=("sway", "heave", "pitch"), velocity=(2, 0, 0))
        follows_the_cpu(towed, loop_of("height", remedy), device)


def growth(device):
    """A few frames of a measurement, which would take a thousand."""
    scene = scene_of("cloud", terms_for(device))
    [problem] = prepare([scene])
    body, start = problem.floating.native_body(), _core.State((0, 0, 0), (1, 0, 0, 0))
    run = _core.Run(body, start, np.full(9, 0.01), np.full(9, 30), np.ones(18) / 6)

    def gains(backend):
        loop = loop_of("force", "passivity", backend=backend)
        table = Schedule(loop, 2 / 30)
        batch = Batch(problem.floating, [run], [RunSettings(loop)], table)
        return run_kernels(
            SEA, [batch], "float32", _core.FrameTask.GROWTH, [np.arange(len(table.times))]
        )[0]

    assert np.isfinite(gains("cpu")).all()
    np.testing.assert_array_equal(gains(device), gains("cpu"))


def summaries(device):
    """Runs on several clocks in one launch, with every sum, in waves and in flat water."""
    runs = Runs.of_grid(1, 3)
    times = np.unique([np.arange(4) / fps for fps in (30, 25, 20)])
    poses = np.tile(np.float32([1, -2, 0, 0.8, 0, 0.6, 0]), (len(times), 1))
    references = ReferencePoses([poses], lambda duration: times)
    wanted = Wanted(sum(_core.SummaryPart) - _core.SummaryPart.ERRORS, False, True, references)
    for law, water in [("probes", SEA), ("hull", bl.waves.Calm())]:
        problems = prepare([scene_of(law, terms_for(device), water=water)])
        found, expected = (
            summarize(
                problems,
                [loop_of("force", None, fps=fps, backend=backend) for fps in (25, 30, 20)],
                runs,
                wanted,
            )
            for backend in (device, "cpu")
        )
        assert (expected["heave_error"] > 0).all()
        for name in expected.dtype.names:
            np.testing.assert_array_equal(found[name], expected[name], err_msg=name)


def volumes(device):
    poses = [bl.Pose((0, 0, 0.1)), bl.Pose.from_euler((1, 0, 0), 0.3)]
    method = laws(terms_for(device))["hull"]
    found, expected = (
        bl.submerged(bl.Box(3, 1.6, 0.9), SEA, poses, method=method, backend=each, iterations=1)
        for each in (device, "cpu")
    )
    np.testing.assert_array_equal(found.volume, expected.volume)
    np.testing.assert_array_equal(found.centroid, expected.centroid)


def live(device):
    scene = scene_of("triangles", terms_for(device), frames=2)
    is_live_as_modeled(scene, loop_of(), device, load=1e-3)


def every_live_readback(device):
    """The host gathers each kind of readback from the work-items, and splits a law's memory."""
    for law in ("pontoons", "probes", "plane", "triangles"):
        scenes = [scene_of(law, terms_for(device), 3, shift=shift) for shift in range(2)]
        for late in [("height", "lookahead"), ("buoyancy", "extrapolate"), ("force", "linearize")]:
            is_live_as_modeled(scenes, loop_of(*late), device)
        is_live_as_modeled(scenes, loop_of("force", None, state_delay=1), device)


def queries(device):
    x, y, t = np.random.default_rng(2).uniform(-30, 30, (3, 37))
    for query, times, iterations in [(SEA.height, t, 1), (SEA.normal, 2.5, None)]:
        for precision in ("float32", "float64"):
            ask = partial(query, x, y, times, iterations=iterations, precision=precision)
            np.testing.assert_array_equal(ask(backend=device), ask())


def ocean():
    sea = bl.waves.FFTOcean(bl.spectra.Jonswap(0.5, 3), size=40, resolution=16)
    return bl.waves.FlowMap(CURRENT, sea, size=10)


def layers(device):
    x, y = [0, -3.2, 1e6, 39.99], [0, 7.7, -1e6, 40]
    ask = partial(ocean().velocity, x, y, 1.5, iterations=0, precision="float32")
    np.testing.assert_array_equal(ask(backend=device), ask())
    follows_the_cpu(scene_of("cloud", terms_for(device), 1, ocean()), loop_of(), device)


def shader(device):
    water = bl.waves.Shader(SHADER)
    follows_the_cpu(scene_of("cloud", terms_for(device), 1, water), loop_of(), device)


def snippet(device):
    scene = scene_of("custom", 3, frames=1)
    compiled = scene._replace(buoyancy=bl.forces.Custom(scene.buoyancy.points, source=SNIPPET))
    np.testing.assert_allclose(
        bl.simulate(compiled, loop_of(backend=device)).velocity,
        bl.simulate(scene, loop_of()).velocity,
        atol=1e-6,
    )


CASES = {law: partial(frames, law) for law in laws(3)} | {
    case.__name__: case
    for case in (
        linearized,
        several_bodies,
        engine_steps,
        towed_in_moving_water,
        growth,
        summaries,
        volumes,
        live,
        queries,
        layers,
        shader,
    )
}
