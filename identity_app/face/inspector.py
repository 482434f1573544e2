"""Seeing which parts of a face are unlike any bare, grown face, without knowing what is there instead.

The principal axes of bare faces cannot rebuild a descriptor where something covers the face, or where the
picture is ruined. A perceptron reads from what they leave over which of its cells are hidden. It can miss a
cover of a shape that it has never met, but then much is left over in cells that it calls bare.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from identity_app.face.descriptor import DescriptorFrontEnd

FADING = 0.9  # of a hidden cell. Where all are hidden, as by blur, the rest keeps the face's direction.
ODD = 3  # standard deviations of what is left over, which one in 200 of bare faces' cells exceeds


@dataclass(frozen=True, eq=False)
class BareFaces:
    """How the descriptors of bare faces vary."""

    descriptor: DescriptorFrontEnd
    mean: np.ndarray
    unit: np.ndarray  # of each bin, so that every cell varies about as much
    axes: np.ndarray  # (axes, bins), each scaled to fill a byte

    def standard(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.mean) / self.unit

    def clues(self, vectors: np.ndarray) -> np.ndarray:
        """For each cell what the axes leave over, and how much it holds; and the place along the axes."""
        standard, in_cells = self.standard(vectors), self.descriptor.in_cells
        place = standard @ self._axes.T
        left_over = np.sqrt(in_cells((standard - place @ self._axes) ** 2))
        return np.c_[left_over, in_cells(vectors / self.unit), place]

    def faded(self, vectors: np.ndarray, hidden: np.ndarray) -> np.ndarray:
        """The descriptors with their `hidden` cells moved to the mean face, which is nobody's."""
        return vectors - FADING * self.descriptor.in_bins(hidden) * (vectors - self.mean)

    @cached_property
    def _axes(self) -> np.ndarray:
        axes = self.axes.astype(np.float32)
        return axes / np.linalg.norm(axes, axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Perceptron:
    """One hidden layer, and a probability for each output."""

    first: np.ndarray
    first_offset: np.ndarray
    second: np.ndarray
    second_offset: np.ndarray

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        first, second = self._weights
        log_odds = np.maximum(inputs @ first + self.first_offset, 0) @ second + self.second_offset
        return (1 + np.tanh(log_odds / 2)) / 2

    @cached_property
    def _weights(self) -> tuple[np.ndarray, np.ndarray]:
        return self.first.astype(np.float32), self.second.astype(np.float32)


class Inspection(NamedTuple):
    """One row per face."""

    faded: np.ndarray  # its descriptor, less what is hidden
    hidden: np.ndarray  # the share of its cells
    harm: np.ndarray  # the nats by which strangers behind the same obstacle still score too high
    missed: np.ndarray  # by how much the cells that are not seen to be hidden exceed `ODD`, on average
    youth: np.ndarray  # in standard deviations of grown faces. Children of 4 to 8 are at about 2.


@dataclass(frozen=True, eq=False)
class Inspector:
    bare: BareFaces
    hidden_cells: Perceptron  # from `bare.clues`
    harm: np.ndarray  # the weights of `harm_terms`
    youth: np.ndarray  # a direction among the standard descriptors
    left_over: np.ndarray  # (2, cells): its mean and standard deviation in bare faces

    def inspect(self, vectors: np.ndarray) -> Inspection:
        """Of faces with these descriptors."""
        clues, (usual, deviation) = self.bare.clues(vectors), self.left_over
        cells = self.hidden_cells(clues)
        faded = self.bare.faded(vectors, cells)
        odd = np.maximum((clues[:, : len(usual)] - usual) / deviation - ODD, 0)
        return Inspection(
            faded,
            cells.mean(1),
            harm_terms(cells) @ self.harm,
            (odd * (1 - cells) ** 2).mean(1),
            self.bare.standard(faded) @ self.youth,
        )


def harm_terms(cells: np.ndarray) -> np.ndarray:
    """A cell does more harm where little else is left to outweigh it. The last term is 1."""
    return np.c_[cells, cells * cells.mean(1, keepdims=True), np.ones(len(cells), np.float32)]
