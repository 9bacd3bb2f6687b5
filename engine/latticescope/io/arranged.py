"""Clouds whose files also said how the points are arranged."""

from latticescope.points.cloud import Cloud


class MeshCloud(Cloud):
    """The vertices of a mesh, whose faces were not read."""


class SensorCloud(Cloud):
    """From a PCD: its points may be the rows of a depth image, and its sensor has a pose."""

    def __init__(self, cloud: Cloud, rows: int, viewpoint: tuple[float, ...]) -> None:
        super().__init__(cloud.xyz, cloud.rgb, cloud.fields)
        self._rows, self._count, self.viewpoint = rows, len(cloud), viewpoint

    @property
    def rows(self) -> int:
        """1 once points have been added or removed."""
        return self._rows if len(self) == self._count else 1


def of_mesh(cloud: Cloud, has_faces: bool) -> Cloud:
    return MeshCloud(cloud.xyz, cloud.rgb, cloud.fields) if has_faces else cloud
