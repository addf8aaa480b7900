"""What was done to a mesh to make it a solid."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Repairs:
    """What was done to a mesh to make it a solid. It is false if nothing was.

    The doubt is not a bound. It adds up:

    - for a hole with a bent rim, the volume of the rim's convex hull;
    - for a hole that does not face up, a dome over it. A missing flat deck adds nothing, and
      neither does a hole inside another part;
    - for a sail, the volume under its belly, and for cracks, the volume that stitching swept;
    - for crossings that could not be sorted out, their share of the surface times the shell's
      convex hull;
    - for warped polygons, the root of the sum of the squares of what another split could move;
    - the whole volume if a long side is open, as on half a hull or with the wrong `up`.

    Attributes:
        steps: each repair and finding, in words.
        holes: the number of holes that were closed.
        doubt: an estimate of how far another fair repair could move the volume, as a share of it.
        volume_in_doubt: the same in m³.
        left_out: the names of the hidden nodes and helper meshes that were not used.
    """

    steps: tuple[str, ...] = ()
    holes: int = 0
    doubt: float = 0.0
    volume_in_doubt: float = 0.0
    left_out: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.steps)

    def __str__(self) -> str:
        if not self.steps:
            return "No repairs were needed."
        lines = [f"- {step}" for step in self.steps]
        if self.doubt < 1e-9:
            return "\n".join([*lines, "No volume is in doubt."])
        share = f"{100 * self.doubt:.2g}" if self.doubt < 0.1 else f"{100 * self.doubt:,.0f}"
        return "\n".join([*lines, f"{self.volume_in_doubt:.3g} m³ ({share}%) is in doubt."])
