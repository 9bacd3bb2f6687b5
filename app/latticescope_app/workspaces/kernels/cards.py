"""Where the cards of LLC's atoms go in their pane."""

import numpy as np
from PySide6.QtCore import QRectF

CARD_PX = np.array([44, 70])

_ROOM_PX = CARD_PX + 5
_SPOTS = 41  # along each side
_INSIDE_PX, _ON_THE_PROBE_PX, _ON_A_CARD_PX = 400, 1e3, 1e5  # how far a card would rather move than lie there


def deal(places: np.ndarray, priorities: np.ndarray, probe: np.ndarray, side: float, area: QRectF) -> np.ndarray:
    """(k, 2) middles. A card lies on its atom's place if it can, or else at the pane's edge on the way there.

    `side` is that of the probe's patch, which stays clear.
    """
    low, high = area.topLeft().toTuple() + _ROOM_PX / 2 + 2, area.bottomRight().toTuple() - _ROOM_PX / 2 - 2
    spots = np.stack(np.meshgrid(*np.linspace(low, high, _SPOTS).T), axis=-1).reshape(-1, 2)
    is_inside, clearance = ((spots > low) & (spots < high)).all(1), (_ROOM_PX + side) / 2 + 12
    costs = _ON_THE_PROBE_PX * (np.abs(spots - probe) < clearance).all(1)
    cards = np.empty_like(places)
    for atom in np.argsort(-priorities):
        way = places[atom] - probe
        if (low <= places[atom]).all() and (places[atom] <= high).all() and (np.abs(way) >= clearance).any():
            misses = np.linalg.norm(spots - places[atom], axis=1)
        else:
            turns = np.angle((spots - probe) @ [1, 1j] * np.conj(way @ [1, 1j]))
            misses = 100 * np.abs(turns) + _INSIDE_PX * is_inside
        cards[atom] = spots[(misses + costs).argmin()]
        costs = costs + _ON_A_CARD_PX * (1 - np.abs(spots - cards[atom]) / _ROOM_PX).clip(0).prod(1)
    return cards
