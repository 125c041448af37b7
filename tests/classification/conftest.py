import pytest

from orangish import classification


@pytest.fixture(params=classification.__all__)
def Model(request):
    return getattr(classification, request.param)


@pytest.fixture(params=["RuleEnsembleClassifier", "RuleListClassifier"])
def Own(request):
    """The two that are not bound to a paper."""
    return getattr(classification, request.param)
