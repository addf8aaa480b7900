"""The units and long names of variables and axes."""

from __future__ import annotations

# name: (units, long name). A sweep's axis is found by the end of its path.
import math

_SOLVER_TITLES = {
    "none": "CPU analytic",
    "height": "Height readback",
    "buoyancy": "Buoyancy readback",
    "force": "Force readback",
    "texture": "Texture readback",
    "reference": "Reference",
}
_DESCRIPTIONS = {
    "time": ("s", "time"),
    "position": ("m", "position of the shape's origin"),
    "quaternion": ("1", "orientation, world from body"),
    "velocity": ("m/s", "velocity of the center of mass"),
    "angular_velocity": ("rad/s", "angular velocity, world axes"),
    "center_of_mass": ("m", "center of mass, in the shape's frame"),
    "submerged_volume": ("m³", "submerged volume"),
    "energy": ("J", "energy"),
    "wave_work": ("J", "wave work"),
    "drag_loss": ("J", "drag loss"),
    "thrust_work": ("J", "thrust work"),
    "radiated_energy": ("J", "radiated energy"),
    "energy_error": ("J", "energy error"),
    "final_energy_error": ("J", "energy error at the end"),
    "growth_rate": ("1/s", "growth rate"),
    "predicted_growth_rate": ("1/s", "growth rate by linear theory"),
    "heave_cost": ("m", "RMS change in heave"),
    "tilt_cost": ("rad", "RMS change in tilt"),
    "heave_error": ("m", "RMS heave error"),
    "tilt_error": ("rad", "RMS tilt error"),
    "peak_heave_error": ("m", "largest heave error"),
    "peak_tilt_error": ("rad", "largest tilt error"),
    "position_error": ("m", "RMS horizontal position error"),
    "heading_error": ("rad", "RMS heading error"),
    "draft": ("m", "draft"),
    "rebound": ("m", "rebound of the center of mass"),
    "top_speed": ("m/s", "top speed"),
    "state_delay": ("steps", None),
    "max_spin": ("rad/s", None),
    "max_turn": ("rad", None),
    "jitter": ("m/s³", "RMS jerk"),
    "settling_time": ("s", "settling time"),
    "airborne_fraction": ("1", "share of frames out of the water"),
    "volume_error": ("1", "RMS volume error / whole volume"),
    "centroid_error": ("m", "RMS centroid error"),
    "height_error": ("m", "height error, copy − source"),
    "mean_error": ("m", "mean height error"),
    "error_map": ("m", "RMS height error"),
    "rms": ("m", "RMS height error"),
    "rms_standard_error": ("m", "standard error of the RMS"),
    "rms_after_offset": ("m", "RMS height error after the time offset"),
    "worst": ("m", "largest height error found"),
    **dict.fromkeys(("worst_x", "worst_y", "sample_x", "sample_y", "distance"), ("m", None)),
    **dict.fromkeys(("worst_time", "time_offset", "elapsed"), ("s", None)),
    "clock_fps": ("frames/s", None),
    "heights": ("1", "water heights per pose"),
    "seconds": ("s", "time per pose"),
    "heel": ("rad", "heel"),
    "trim": ("rad", "trim, bow down"),
    "gz": ("m", "righting arm GZ"),
    "fps": ("frames/s", "frame rate"),
    "delay": ("frames", "delay"),
    "delay_seconds": ("s", "delay"),
    "latency": ("frames", "latency of the frame's request"),
    "stall": ("s", "time that the host waited"),
    "frame_time": ("s", "real length of the frame"),
    "physics_fps": ("steps/s", "physics rate"),
    "request_every": ("frames", "time between requests"),
    **dict.fromkeys(("max_dt", "hitch"), ("s", None)),
    **dict.fromkeys(("force", "max_force"), ("N", None)),
    "damping": ("N·s/m", None),
    "damping2": ("N·s²/m²", None),
    "steering": ("rad", None),
    "offset": ("m", None),
    "duration": ("s", "duration"),
    "rate": ("1/s", None),
    "mass": ("kg", None),
    "density": ("kg/m³", None),
    "inertia": ("kg·m²", None),
    "gravity": ("m/s²", None),
    **dict.fromkeys(("speed", "wind_speed"), ("m/s", None)),
    **dict.fromkeys(("tp", "period"), ("s", None)),
    **dict.fromkeys(
        ("direction", "phase", "wind_direction", "spread", "phase_offset"), ("rad", None)
    ),
    **dict.fromkeys(
        ("amplitude", "wavelength", "depth", "level", "hs", "cutoff", "size", "spacing"),
        ("m", None),
    ),
    **dict.fromkeys(("length", "width", "height", "radius", "centers", "max_edge"), ("m", None)),
}


def attributes(path: str) -> dict[str, str]:
    words = path.split(".")
    last_name = next((word for word in reversed(words) if not word.isdigit()), path)
    units, long_name = _DESCRIPTIONS.get(last_name, (None, None))
    if last_name == "jitter" and len(words) > 1:  # That of a `Pacing` is a share, not the metric.
        units = None
    if long_name is None or len(words) > 1:
        long_name = " ".join(words).replace("_", " ")
    # A shader's parameters are in its own units.
    return {"long_name": long_name} | (
        {} if units is None or "parameters" in words else {"units": units}
    )


def setting_units(name: str) -> str:
    """Those of an argument of a value; "1" if it has none."""
    return attributes(f"setting.{name}").get("units", "1")


def brief(value: object) -> str:
    """A value as the label of a solver or of a place on an axis."""
    if isinstance(value, float):
        return f"{value:.12g}"
    return str(getattr(value, "name", value))


def length(meters: float) -> str:
    return f"{meters:.3g} m" if meters >= 0.9995 else f"{1000 * meters:.3g} mm"


def solver_title(label: object) -> str:
    """A solver's label or a readback, as plots and tables call it."""
    first, comma, rest = str(label).partition(",")
    return _SOLVER_TITLES.get(first, first) + comma + rest


def reading_units(name: str) -> tuple[float, str]:
    """The factor and the units in which a metric is shown: mm for m, and degrees for rad."""
    units = attributes(name).get("units", "1")
    return {"m": (1000, "mm"), "rad": (180 / math.pi, "°"), "1": (1, "")}.get(units, (1, units))


def figure(value: float) -> str:
    """Three digits, with no exponent unless it is very large or small."""
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e7 else f"{value + 0.0:.3g}"


def reading(name: str, value: object) -> str:
    """A metric with its units, for a person to read."""
    if not isinstance(value, float):
        return str(value).lower().replace("_", " ")
    factor, units = reading_units(name)
    units = {"": "", "°": "°", "1/s": "/s"}.get(units, f" {units}")
    return figure(value * factor) + units * math.isfinite(value)
