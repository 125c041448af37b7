import pytest

from orangish import classification


@pytest.fixture(params=[name for name in classification.__all__ if name.endswith("Classifier")])
def Model(request):
    return getattr(classification, request.param)


@pytest.fixture(params=["RuleEnsembleClassifier", "RuleListClassifier"])
def Own(request):
    """The two that are not bound to a paper."""
    return getattr(classification, request.param)
