"""Recommending items, with a weighted rule behind each offer."""

from orangish.recommend.recommender import HitRate, Recommender

__all__ = ["HitRate", "Recommender"]
