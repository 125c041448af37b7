"""Pairs of items, for the sections that test a pair both ways round at once."""

from __future__ import annotations

import numpy as np

from orangish.associate.setting import Setting
from orangish.engine.lists import Items, Mask
from orangish.findings.direction import are_in_order
from orangish.findings.search import Level


def are_wanted(setting: Setting, level: Level, pairs: Items) -> Mask:
    """Which lines of two items the options allow one way round or the other."""
    asked = level.asked_items(setting.kept.vocabulary)
    are_allowed = setting.allows(*pairs.T) | setting.allows(*pairs.T[::-1])
    return np.asarray(are_allowed & asked[pairs].any(axis=1))


def oriented(setting: Setting, pairs: Items) -> Items:
    """Each pair the way round in which it is told."""
    stays = are_in_order(setting.kept, *pairs.T) | ~setting.allows(*pairs.T[::-1])
    return np.where((stays & setting.allows(*pairs.T))[:, None], pairs, pairs[:, ::-1])
