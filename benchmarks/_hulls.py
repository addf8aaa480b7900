"""A hull, and poses for it, which the volume benchmarks share."""

import buoylab as bl
import numpy as np
import trimesh


def hull_of(faces: int) -> bl.Mesh:
    """A boat-sized ellipsoid with about that many triangles."""
    rings = round(np.sqrt(faces / 4))
    ball = trimesh.creation.uv_sphere(count=[rings + 1, rings + 1])
    return bl.Mesh(ball.vertices[:, [2, 0, 1]] * [2.5, 1, 0.6], ball.faces)


def afloat(count: int) -> list[bl.Pose]:
    """Poses that are scattered over the sea, and all cut by the waterline."""
    rng = np.random.default_rng(0)
    return [
        bl.Pose.from_euler(
            rng.uniform(-1, 1, 3) * [20, 20, 0.3], *rng.uniform(-1, 1, 3) * [0.4, 0.4, np.pi]
        )
        for _ in range(count)
    ]


def matrices(poses: list[bl.Pose]) -> np.ndarray:
    """For the peers: each pose as [rotation | position], 3×4."""
    turns = np.array([trimesh.transformations.quaternion_matrix(each.quaternion) for each in poses])
    turns[:, :3, 3] = [each.position for each in poses]
    return turns[:, :3].copy()


def volume_and_moment(volume: np.ndarray, centroid: np.ndarray, places: np.ndarray) -> np.ndarray:
    """For each pose, the volume and its moment about the pose's position."""
    volume = np.asarray(volume)[:, None]
    return np.hstack([volume, volume * np.nan_to_num(centroid - places[: len(volume), :, 3])])
