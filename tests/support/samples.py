"""One sample of each kind of value, by the name that files know it by.

tests/compatibility/stored holds them as they were written at release, so add samples and change
none. Their arguments come from arithmetic that rounds alike on every machine.
"""

from functools import cache

import buoylab as bl
import numpy as np
from buoylab import forces, spectra, volume, waves
from paths import STORED

FLUID = {"level": 0.25, "density": 1000, "gravity": 9.8}
CORNERS = [[x, y, 0] for x in (-0.75, 0.75) for y in (-0.5, 0.5)]
SWELL = waves.Gerstner(0.125, 16)
SPECTRUM = spectra.Jonswap(0.5, 4)
TEXELS = (np.arange(32).reshape(4, 4, 2) % 5 - 2) / 8
IN_PLACE = {"size": (8, 16), "period": 4, "origin": (1, 2), "tiles": False}
WEDGE = [[-1, -0.5, 0.5], [1, -0.5, 0.5], [0, 1, 0.5], [0, 0, -0.5]]
WEDGE_FACES = [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]]


def _radiation_table():
    """The memory 400 s / (s² + 2 s + 4) in heave, over an added mass of 500 kg."""
    omega, heave = np.arange(1, 8) * 0.75, np.diag([0, 0, 1, 0, 0, 0])
    detuning = 4 - omega * omega
    gain = 400 / (detuning * detuning + 4 * omega * omega)
    return forces.Radiation.from_table(
        omega,
        np.multiply.outer(500 + gain * detuning, heave),
        np.multiply.outer(gain * 2 * omega * omega, heave),
        infinite_added_mass=500 * heave,
        diffraction=np.full((7, 1, 6), 1 + 2j),
        direction=[0.5],
        rotation_center=(0, 0, -0.25),
        tolerance=0.1,
    )


def _own_modes():
    amplitudes = np.zeros((16, 16), complex)
    amplitudes[1, 2] = 0.125 + 0.0625j
    return waves.FFTOcean.from_modes(amplitudes, size=32, chop=0.5, depth=20, **FLUID)


def _loaded_flow():
    return waves.FlowMap.load(STORED / "image/1/flow.png", SWELL)


def _bodies():
    box = bl.Body(
        bl.Box(2, 1, 0.5), mass=400, center_of_mass=(0, 0, -0.125), inertia=[40, 140, 160]
    )
    late = bl.Latency([1, 2], spread=1, one_in_flight=True, drop=0.125, seed=3, shared=False)
    pacing = bl.Pacing(jitter=0.125, hitch=0.05, hitch_every=30, trace=[0.02, 0.03], seed=2)
    pose = bl.Pose((1, 2, 3), (0.5, 0.5, -0.5, 0.5))
    return {
        "Body": box,
        "Box": box.shape,
        "Capsule": bl.Capsule(0.5, 2, axis="x"),
        "Cylinder": bl.Cylinder(0.5, 2, axis="y"),
        "Sphere": bl.Sphere(0.5),
        "Mesh": bl.Mesh(WEDGE, WEDGE_FACES),
        "Pose": pose,
        "Latency": late,
        "Pacing": pacing,
        "Switch": bl.Switch([0, 1, 2], near=1, distance=50),
        "Reference": bl.Reference(tolerance=1e-6),
        "FrameLoop": bl.FrameLoop(
            fps=30,
            readback="height",
            delay=late,
            iterations=None,
            precision="float64",
            backend="opencl",
            remedy="lookahead",
            water=SWELL,
            integrator="verlet",
            gyroscopic=False,
            substeps=2,
            hold_force=True,
            physics_fps=50,
            max_dt=0.1,
            pacing=pacing,
            request_every=2,
            damping_per_tick=60,
            added_mass="lagged",
        ),
        "Scenario": bl.Scenario(
            box,
            SWELL,
            buoyancy=forces.Pontoons(CORNERS, 0.375),
            drag=[forces.LinearDrag(2), forces.BodyDamping(linear=0.125)],
            forces=forces.Thrust(100),
            start=pose,
            velocity=(1, 0, 0),
            angular_velocity=(0, 0.5, 0),
            duration=3,
            switch=bl.Switch(),
        ),
    }


def _forces():
    return {
        "Archimedes": forces.Archimedes(volume.Voxels(64)),
        "BodyDamping": forces.BodyDamping(linear=0.25, angular=0.5),
        "Damping": forces.Damping(linear=[1, 2, 300, 4, 5, 6], quadratic=[0, 0, 50, 8, 0, 0]),
        "Custom": forces.Custom(
            CORNERS,
            "float buoyancy(float depth, float k) { return k * max(depth, 0); }",
            parameters={"k": 5000},
        ),
        "Hull": forces.Hull(max_edge=0.5),
        "LinearDrag": forces.LinearDrag(2),
        "Mooring": forces.Mooring(40),
        "Plane": forces.Plane(1.5, linear_drag=0.5, angular_drag=0.25, at=(0, 0, 1), tilts=False),
        "PontoonDrag": forces.PontoonDrag(linear=1, quadratic=2, angular=3),
        "Pontoons": forces.Pontoons(
            CORNERS,
            [0.25, 0.25, 0.5, 0.5],
            offset=0.125,
            coefficient=1.5,
            damping=10,
            damping2=20,
            only_rising=True,
            max_force=9000,
            wave_normal=0.5,
        ),
        "Pressure": forces.Pressure(
            forces.Radiation(9, against="still"), orbital_drag=True, max_edge=1, depth=30
        ),
        "Probes": forces.Probes(
            CORNERS,
            2,
            weights=[1, 1, 2, 2],
            max_force=9000,
            drag_forward=1,
            drag_side=2,
            drag_up=3,
            drag_height=0.25,
            drag_against="current",
        ),
        "Radiation": forces.Radiation([10, 20, 300], [1, 2, 30], against="still"),
        "Radiation.from_table": _radiation_table(),
        "Radiation.hemisphere": forces.Radiation.hemisphere(0.5, draft_dependent=True),
        "Thrust": forces.Thrust(
            [0, 900], steering=[0, 0.125], at=(-1, 0, 0), times=[0, 2], needs_water=False
        ),
        "Triangles": forces.Triangles(
            friction=2,
            length=3,
            viscosity=2e-6,
            pressure_linear=10,
            pressure_quadratic=20,
            pressure_falloff=0.25,
            suction_linear=30,
            suction_quadratic=40,
            suction_falloff=0.75,
            reference_speed=4,
            slam_acceleration=50,
            slam_power=3,
            sideways=True,
            max_edge=1,
        ),
    }


def _spectra():
    wind = {"direction": 0.5, "spreading": spectra.Cos2s(4), "depth": 30}
    bands = [0.125, 0.25, 0.375]
    return {
        "Cos2s": spectra.Cos2s(4),
        "CosinePower": spectra.CosinePower(4),
        "DonelanBanner": spectra.DonelanBanner(),
        "Mitsuyasu": spectra.Mitsuyasu(25),
        "Jonswap": spectra.Jonswap(2, 8, gamma=2, **wind),
        "PiersonMoskowitz": spectra.PiersonMoskowitz(2, 8, **wind),
        "TMA": spectra.TMA(2, 8, gamma=2, gravity=9.8, **wind),
        "Measured": spectra.Measured(
            bands, [1, 4, 2], units="Hz", edges=[0.1, 0.2, 0.3, 0.4], **wind
        ),
        "Measured2D": spectra.Measured2D(
            bands, [0, 90, 180, 270], np.ones((3, 4)) / 64, units="Hz", angle_units="deg", depth=30
        ),
        "Phillips": spectra.Phillips(
            8, direction=0.5, amplitude=1e-5, patch_size=64, cutoff=0.125, upwind=0.25, depth=30
        ),
    }


def _volumes():
    return {
        "AllOrNothing": volume.AllOrNothing(),
        "BoxPoints": volume.BoxPoints(64, 3, force_at="center"),
        "Exact": volume.Exact(1e-4),
        "MonteCarlo": volume.MonteCarlo(64, 3),
        "Sobol": volume.Sobol(64, 3, scrambles=4),
        "Tetrahedra": volume.Tetrahedra(64),
        "Voxels": volume.Voxels(64),
    }


def _waves():
    ocean = waves.FFTOcean(
        SPECTRUM, size=[128, 32], resolution=64, seed=3, chop=0.5, loop_period=64, depth=30, **FLUID
    )
    two = {"amplitude": [0.25, 0.125], "wavelength": [24, 11]}
    motion = {"direction": [0, 0.5], "phase": 1, "speed": [6, 4], **FLUID}
    return {
        "Calm": waves.Calm(**FLUID),
        "Sine": waves.Sine(**two, **motion),
        "Gerstner": waves.Gerstner(**two, chop=0.5, **motion),
        "Gerstner.from_gpu_gems": waves.Gerstner.from_gpu_gems(0.25, 24, 6, (1, 2), 0.5, **FLUID),
        "Gerstner.from_steepness": waves.Gerstner.from_steepness(0.125, 24, (1, 2), phase_offset=1),
        "Gerstner.from_spectrum": waves.Gerstner.from_spectrum(SPECTRUM, 4, seed=3, depth=np.inf),
        "Gerstner.random": waves.Gerstner.random(3, (8, 32), (0.05, 0.25), steepness=0.5, seed=3),
        "FFTOcean": ocean,
        "FFTOcean.from_modes": _own_modes(),
        "FFTOcean.without_grid": ocean.without_grid(),
        "Flipbook": waves.Flipbook(TEXELS.T, bits=8, value_range=(-1, 1), **IN_PLACE, **FLUID),
        "Flipbook.bake": waves.Flipbook.bake(
            SWELL, size=16, resolution=8, period=3, frames=4, bits="half", seams="snap"
        ),
        "FlowMap": waves.FlowMap(TEXELS, SWELL, strength=2, bits=8, dead_zone=False, **IN_PLACE),
        "FlowMap.bands": waves.FlowMap.bands(2, SWELL, size=400, resolution=16, storms=1, seed=3),
        "FlowMap.from_height_map": waves.FlowMap.from_height_map(TEXELS[..., 0], **IN_PLACE),
        "FlowMap.load": _loaded_flow(),
        "NaiveFloat32": waves.NaiveFloat32(
            SWELL, elapsed=60, distance=9, direction=1, clock_fps=30
        ),
        "RenderedGrid": waves.RenderedGrid(SWELL, 0.5, origin=(1, 2), **FLUID),
        "Shader": waves.Shader(
            "Rise = a.x * sin(P.x / 100 - T) + backend;",
            parameters={"a": [10, 2], "backend": 0},
            position="float3 P",
            time="T",
            output="float Rise",
            engine="unreal",
            shortest_wave=6,
        ),
        "sum": SWELL + waves.Sine(0.125, 9),
    }


@cache
def values():
    packages = {"forces": _forces(), "spectra": _spectra(), "volume": _volumes(), "waves": _waves()}
    inside = {f"{p}.{name}": each for p, found in packages.items() for name, each in found.items()}
    return _bodies() | inside
