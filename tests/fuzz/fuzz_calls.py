"""Valid public calls as source text, and what is done with each kind of value that they make.

Parameters that a call leaves out are spoiled too. A failure shows text that runs in `namespace()`.
"""

import functools

import buoylab as bl
import numpy as np
import test_fuzz_logs as logs
import test_fuzz_tables as tables
from mesh_writers import SAMPLES


@functools.cache
def once(source):
    return eval(source, namespace())


def written(name):
    """In the working folder, with the files that belong beside it."""
    files = {"hull.obj": SAMPLES["text.obj"], "run.csv": logs.PLAIN}
    files["sea.hlsl"] = b"return 0.1 * sin(p.x - t);"
    tables.write(next(each for each in (files, tables.WAMIT, tables.DIRECTIONAL) if name in each))
    return name


@functools.cache
def namespace():
    box, sea = bl.Box(2, 1.5, 1), bl.waves.Gerstner([0.2, 0.1], [24, 11], [0, 0.6])
    body = bl.Body(box, density=300)
    corners = np.array([[x, y, -0.2] for x in (-0.8, 0.8) for y in (-0.6, 0.6)])
    usual = {"body": body, "water": sea, "drag": bl.forces.LinearDrag(2), "duration": 0.25}
    omega = np.linspace(0.5, 6, 8)
    memory = (1j * omega / (4 - omega**2 + 2j * omega))[:, None, None] * np.diag(
        [0, 0, 99, 0, 0, 0]
    )
    wave = np.sin(np.linspace(0, 2 * np.pi, 8, endpoint=False))

    def scene(**changes):
        return bl.Scenario(**usual | changes)

    floats, loop = bl.forces.Pontoons(corners, 0.5), bl.FrameLoop(readback="force", delay=1)
    return {
        **{name: getattr(bl, name) for name in bl.__all__},
        **{
            "np": np,
            "nan": np.nan,
            "inf": np.inf,
            "scene": scene,
            "once": once,
            "written": written,
        },
        **{"BOX": box, "BODY": body, "SEA": sea, "CORNERS": corners, "PONTOONS": floats},
        **{"SCENE": scene(buoyancy=floats), "LOOP": loop, "SPECTRUM": bl.spectra.Jonswap(1, 6)},
        "RUN": bl.simulate(scene(buoyancy=floats), loop),
        "VERTICES": np.array([[-1, -1, 0.5], [2, 0, 0.5], [-1, 1, 0.5], [0, 0, -0.5]]),
        "FACES": np.array([[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]]),
        "FRAMES": 0.1 * wave[:2, None, None] * wave[:, None] * wave,
        "FLOW": np.stack(np.meshgrid(wave, wave), axis=-1),
        "MODES": np.pad([[0.1]], (1, 14)),
        "BALL": bl.Body(bl.Sphere(1), density=512.5),
        "OMEGA": omega,
        "ADDED": 200 * np.eye(6) + memory.imag / omega[:, None, None],
        "DAMPING": memory.real,
    }


# `it` is the value that a call made.
_ON_BOTH_SOLVERS = ["simulate({scene}, LOOP)", "simulate({scene}, Reference(tolerance=1e-6))"]
_STUDIES = [
    *_ON_BOTH_SOLVERS * 3,
    "simulate({scene}, FrameLoop(precision='float64', integrator='rk4', iterations=None))",
    "compare({scene}, [LOOP], progress=False)",
    "sweep({scene}, LOOP, {{'delay': [0, 2]}}, progress=False)",
    "stability({scene}, LOOP)",
]


def _studies(scene):
    return [study.format(scene=scene) for study in _STUDIES]


def _of_body(body):
    return [
        *_studies(f"scene(body={body})"),
        f"hydrostatics({body})",
        f"righting_curve({body}, [0, 1])",
        f"forces.Pontoons.fit({body}, 8)",
        f"{body}.to_engine('unity')",
    ]


def _of_loop(loop):
    return [
        *[f"simulate(SCENE, {loop})"] * 2,
        f"compare(SCENE, [{loop}], progress=False)",
        f"sweep(SCENE, {loop}, {{'drag.rate': [1, 2]}}, progress=False)",
        f"stability(SCENE, {loop})",
    ]


def _of_water(water):
    return [
        *(study.format(scene=f"scene(water={water})") for study in _STUDIES[4:-1]),
        f"{water}.height([0, 3.3], 1, [0, 7])",
        f"{water}.normal([0, 3.3], 1, 7, iterations=4)",
        f"{water}.velocity([0, 3.3], 1, 7, iterations=4, precision='float32')",
        f"({water} + SEA).displacement([0, 3.3], 1, 7, iterations=0)",
        f"submerged(BOX, {water}, method=volume.Exact(1e-4))",
        f"submerged(BOX, {water}, method=forces.Hull())",
        f"compare_waters({water}, SEA, resolution=4, instants=2, max_offset=0)",
    ]


def _of_spectrum(spectrum):
    return [
        f"np.array([{spectrum}.hs, {spectrum}.tp])",
        f"{spectrum}.density([0, 0.5, 1, 9], units='rad/s')",
        f"{spectrum}.spread([[0.5], [1]], [0, 2], units='rad/s')",
        f"waves.Gerstner.from_spectrum({spectrum}, 4).height(1, 2, 3, iterations=2)",
        f"waves.FFTOcean({spectrum}, resolution=16).height(1, 2, 3, iterations=2)",
    ]


def _of_volume(method):
    return [
        f"submerged(BOX, SEA, method={method})",
        f"submerged(Sphere(1), SEA, Pose((1, 2, 0.3)), method={method})",
    ]


# For each kind of value: the calls that make one, and its uses.
VALUES = {
    "shape": (
        [
            "Box(2, 1.5, 1)",
            "Sphere(1)",
            "Cylinder(1, 0.8)",
            "Capsule(0.5, 3, axis='x')",
            "Mesh(VERTICES, FACES)",
            "Mesh.load(written('hull.obj'))",
            "examples.boat().shape.simplified(40)",
        ],
        [
            *_of_body("Body(it, density=300)"),
            "submerged(it, SEA, method=volume.Exact(1e-4))",
            "submerged(it, SEA, method=volume.Voxels(50))",
            "submerged(it, SEA, method=volume.MonteCarlo(50))",
            "submerged(it, SEA, method=volume.Tetrahedra())",
        ],
    ),
    "body": (
        [
            "Body(BOX, mass=900, center_of_mass=[0, 0, -0.1], inertia=[200, 400, 500])",
            "Body(BOX, density=0.3, inertia=[2e6, 4e6, 5e6], inertia_rotation=[5, 0, 0], "
            "engine='unreal')",
        ],
        _of_body("it"),
    ),
    "pose": (
        [
            "Pose([0, 0, 0.2], [1, 0, 0, 0])",
            "Pose([0, 0.2, 0], rotation=[5, 0, 0], engine='unity')",
            "Pose.from_euler([0, 0, 0.2], 0.1)",
        ],
        [
            *_studies("scene(start=it)"),
            "submerged(BOX, SEA, it)",
            "submerged(BOX, SEA, it, method=forces.Hull(), precision='float32')",
            "hydrostatics(BODY, pose=it)",
            "it.to_engine('godot')",
        ],
    ),
    "water": (
        [
            "waves.Calm()",
            "waves.Sine(0.2, 20, speed=4)",
            "waves.Gerstner([0.2, 0.1], [24, 11], [0, 0.6])",
            "waves.Gerstner.from_gpu_gems([0.2], [20], [4], [[1, 0]], 0.5)",
            "waves.Gerstner.from_steepness([0.1], [20], [[1, 0]])",
            "waves.Gerstner.random(3, [8, 30], [0.05, 0.2])",
            "waves.Gerstner.from_spectrum(SPECTRUM, 4)",
            "waves.FFTOcean(SPECTRUM, size=100, resolution=16)",
            "waves.FFTOcean.from_modes(MODES, size=100)",
            "waves.Flipbook(FRAMES, size=30, period=4, origin=[0, 0], value_range=[-1, 1], bits=8)",
            "waves.Flipbook.bake(SEA, size=48, resolution=8, period=4, frames=4)",
            "waves.FlowMap(FLOW, SEA, size=30, origin=[0, 0])",
            "waves.FlowMap.from_height_map(FRAMES[1], SEA, size=30)",
            "waves.FlowMap.bands(2, SEA, size=60, resolution=16)",
            "waves.FlowMap(FLOW, SEA, size=30).quantized(8)",
            "waves.Function(lambda x, y, t: 0.1 * np.sin(x - t))",
            "waves.RenderedGrid(SEA, 2, origin=[0, 0])",
            "waves.NaiveFloat32(SEA, elapsed=60)",
        ],
        _of_water("it"),
    ),
    "spectrum": (
        [
            "spectra.Jonswap(1, 6)",
            "spectra.Jonswap.from_wind(10, 50_000)",
            "spectra.PiersonMoskowitz(1, 6)",
            "spectra.PiersonMoskowitz.from_wind(10)",
            "spectra.TMA(1, 6, 10)",
            "spectra.TMA.from_wind(10, 50_000, 10)",
            "spectra.Phillips(10, hs=1)",
            "spectra.Phillips(10, amplitude=1e-6, patch_size=100)",
            "spectra.Measured([0.1, 0.2], [1, 2], units='Hz', edges=[0.05, 0.15, 0.25])",
            "spectra.Measured2D([0.1, 0.2], [0, 2, 4], [[1, 2, 1], [1, 0, 1]], units='Hz', "
            "angle_units='rad')",
        ],
        _of_spectrum("it"),
    ),
    "spreading": (
        ["spectra.CosinePower()", "spectra.Cos2s(5)", "spectra.Mitsuyasu()"],
        _of_spectrum("spectra.Jonswap(1, 6, spreading=it)"),
    ),
    "buoyancy": (
        [
            "forces.Hull()",
            "forces.Archimedes()",
            "forces.Pontoons(CORNERS, [0.5, 0.5, 0.5, 0.5])",
            "forces.Pontoons.fit(BODY, 8)",
            "forces.Probes(CORNERS, 3)",
            "forces.Plane()",
            "forces.Triangles()",
            "forces.Pressure()",
            "forces.Custom(CORNERS, buoyancy=lambda depth, k: k * np.maximum(depth, 0), "
            "parameters={'k': 8000})",
        ],
        [*_studies("scene(buoyancy=it)"), "submerged(BOX, SEA, method=it)"],
    ),
    "drag": (
        [
            "forces.LinearDrag(2)",
            "forces.PontoonDrag(linear=20)",
            "forces.BodyDamping(linear=1)",
            "forces.Damping(linear=[1, 2, 900, 4, 5, 6], quadratic=[0, 0, 50, 8, 0, 0])",
        ],
        _studies("scene(buoyancy=PONTOONS, drag=it)"),
    ),
    "force": (
        [
            "forces.Thrust(500, at=[-1, 0, 0])",
            "forces.Thrust([0, 500], steering=[0, 0.2], times=[0, 0.1])",
            "forces.Mooring(30)",
            "forces.Radiation([50, 50, 300, 9, 9, 9], [0, 0, 99, 0, 0, 0])",
        ],
        _studies("scene(forces=it)"),
    ),
    "radiation": (
        [
            "forces.Radiation.hemisphere(1)",
            "forces.Radiation.from_table(OMEGA, ADDED, DAMPING, rotation_center=[0, 0, 0])",
        ],
        [
            "simulate(scene(body=BALL, buoyancy=forces.Pressure(it)), Reference(tolerance=1e-5))",
            "simulate(scene(body=BALL, forces=it.constant(BALL)), LOOP)",
        ],
    ),
    "method": (
        [
            "volume.MonteCarlo(32)",
            "volume.Sobol(32)",
            "volume.BoxPoints(32)",
            "volume.Voxels(32)",
            "volume.Tetrahedra(32)",
            "volume.Exact()",
        ],
        [
            *_of_volume("it"),
            *(s.format(scene="scene(buoyancy=forces.Archimedes(it))") for s in _ON_BOTH_SOLVERS),
        ],
    ),
    "scene": (
        ["Scenario(BODY, SEA, velocity=[1, 0, 0], angular_velocity=[0, 0, 1], duration=0.25)"],
        _studies("it"),
    ),
    "switch": (["Switch([0, 0.1])", "Switch(near=0, distance=5)"], _studies("scene(switch=it)")),
    "loop": (
        ["FrameLoop()", "FrameLoop(readback='force', delay=2, remedy='lookahead', max_dt=0.1)"],
        _of_loop("it"),
    ),
    "pacing": (
        ["Pacing(jitter=0.2, hitch=0.05, hitch_every=4)", "Pacing(trace=[0.02, 0.03])"],
        _of_loop("FrameLoop(pacing=it)"),
    ),
    "latency": (
        ["Latency([1, 2])", "Latency(seconds=0.03, spread=0.01, one_in_flight=True)"],
        _of_loop("FrameLoop(readback='height', delay=it)"),
    ),
    "reference": (["Reference()"], ["simulate(SCENE, it)"]),
}

# Calls that give a result.
CALLS = [
    "simulate(SCENE, LOOP)",
    "simulate(SCENE, Reference(), times=[0, 0.1])",
    "compare(SCENE, fps=30, delay=1, progress=False)",
    "sweep(SCENE, LOOP, {'fps': [30, 60], 'body.mass': [900]}, progress=False)",
    "stability(SCENE, LOOP)",
    "advise(SCENE, FrameLoop())",
    "envelope(SCENE, LOOP)",
    "error_budget(SCENE, LOOP)",
    "identify(RUN, SCENE, delay=[0, 1], progress=False)",
    "calibrate(SCENE, LOOP, {'drag.rate': [1, 4]}, reference=forces.Hull(), generations=1)",
    "decay(scene(buoyancy=PONTOONS, duration=4), [LOOP], reference=PONTOONS)",
    "rao(SCENE, [LOOP], frequency=[4], reference=PONTOONS)",
    "submerged(BOX, SEA, method=volume.Exact(1e-4))",
    "submerged(BOX, SEA, method=volume.MonteCarlo(32))",
    "submerged(BOX, SEA, method=forces.Hull())",
    "volume_study(BOX, SEA, [Pose()], methods={'mine': volume.MonteCarlo}, sizes=[16], seeds=2)",
    "hydrostatics(BODY)",
    "righting_curve(BODY, [0, 1])",
    "compare_waters(SEA, SEA, x=[0, 9], y=[0, 9], t=[0, 2], resolution=4, instants=2)",
    "water_study(SEA, SEA, {'iterations': [0, 2]}, x=[0, 9], resolution=4, instants=2)",
    *(
        f"{water}.{query}([0, 1], [2, 3], [4, 5])"
        for water, query in [
            ("SEA", "height"),
            ("SEA", "velocity"),
            ("waves.FFTOcean(SPECTRUM, resolution=16)", "normal"),
            ("waves.Flipbook(FRAMES, size=30, period=4)", "displacement"),
            ("waves.Flipbook(FRAMES, size=30, period=4, tiles=False)", "height"),
            ("waves.FlowMap(FLOW, SEA, size=30)", "velocity"),
            ("waves.RenderedGrid(SEA, 2)", "height"),
            ("waves.NaiveFloat32(SEA)", "height"),
            ("waves.Function(lambda x, y, t: 0.1 * np.sin(x - t))", "normal"),
        ]
    ),
    "waves.FlowMap(FLOW, size=30).current([0, 1], [2, 3])",
    "waves.FlowMap(FLOW, size=30).advect(FRAMES[1], [0, 1], [2, 3], 4)",
    "waves.Flipbook.bake(SEA, size=48, resolution=8, period=4, frames=4).bake_error(samples=9)",
    "waves.Shader('return a * t;', parameters={'a': 1})",
    "waves.Shader.load(written('sea.hlsl'), defines=['sin=cos'])",
    "SPECTRUM.density([0.5, 1], units='Hz')",
    "SPECTRUM.spread([0.5, 1], [0, 1], units='Hz')",
    "forces.Radiation.hemisphere(1).constant(BALL, frequency=3)",
    *(f"{value}.to_engine('unreal')" for value in ("BODY", "PONTOONS", "Pose()")),
    *(
        f"metrics.{name}(RUN, RUN)"
        for name in (
            "heave_error",
            "tilt_error",
            "peak_heave_error",
            "peak_tilt_error",
            "position_error",
            "heading_error",
        )
    ),
    *(
        f"metrics.{name}(RUN)"
        for name in ("energy_error", "settling_time", "airborne_fraction", "capsized", "jitter")
    ),
    "metrics.table(compare(SCENE, [LOOP], progress=False))",
    "save(RUN, 'run.nc')",
    "load(save(RUN, 'run.nc') or 'run.nc')",
    "inputs(RUN)",
    "rerun(RUN)",
    "read_log(written('run.csv'), engine=None, columns={'x': 1}, scene=SCENE)",
    "spectra.read_ndbc(written('4x001w1998.txt'))",
    "forces.Radiation.load(written('ball.1'))",
    "once('waves.Flipbook(FRAMES, size=30, period=4)').save('a.png', layout=[2, 1])",
    "once('waves.FlowMap(FLOW, size=30)').save('a.png')",
    "testing.assert_stable(SCENE, LOOP, over={'fps': [60]})",
    "testing.assert_meets(SCENE, LOOP, heave_error={'max': 1})",
    "testing.assert_baseline('a.json', SCENE, LOOP, tolerances={'heave': 1}, update=True)",
    "testing.assert_matches(RUN, SCENE, LOOP)",
]


def _result_of(function):
    return f"once({next(call for call in CALLS if call.startswith(function + '('))!r})"


PLOTS = [
    *(f"plot.{name}({_result_of(name)})" for name in ("decay", "rao", "error_budget", "envelope")),
    *(
        f"plot.{name}({_result_of(name)})"
        for name in ("submerged", "righting_curve", "water_study")
    ),
    f"plot.identification({_result_of('identify')})",
    *(f"plot.{name}({_result_of('sweep')})" for name in ("growth", "stability")),
    *(f"plot.{name}(RUN)" for name in ("trajectories", "energy")),
    f"plot.error_against_cost({_result_of('volume_study')})",
    f"plot.water_error({_result_of('compare_waters')})",
    "plot.water(SEA, x=[0, 9], pixels=8)",
    "plot.waterline(SCENE)",
    "plot.spectrum(SPECTRUM)",
    "plot.radiation(once('forces.Radiation.hemisphere(1)'))",
    "plot.flow(waves.FlowMap(FLOW, size=30))",
    "plot.globe(waves.FlowMap(FLOW, size=30), value_range=[0, 1], pixels=16)",
]
