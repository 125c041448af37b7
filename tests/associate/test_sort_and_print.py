import pytest

from orangish import AssociationRule, AssociationRules, OrangishError, print_rules, sort

RULES = [
    AssociationRule(["a"], ["b"], 0, 5, 0, 10),
    AssociationRule(["b"], ["c"], 4, 5, 2, 10),
    AssociationRule(["c"], ["d"], 2, 5, 2, 10),
    AssociationRule(["d"], ["e"], 8, 5, 4, 10),
]


@pytest.mark.parametrize("kind", [list, AssociationRules])
@pytest.mark.parametrize(
    ("ms", "order"),
    [
        (["support"], "dbca"),
        ("confidence", "cbda"),
        (["confidence", "nAppliesLeft"], "cdba"),
        (["fisher_p"], "cbda"),
        ([], "abcd"),
    ],
)
def test_sort(kind, ms, order):
    rules = kind(RULES)
    assert sort(rules, ms) is None
    assert "".join(rule.left_items[0] for rule in rules) == order
    assert set(map(id, rules)) == set(map(id, RULES))


def test_print_rules(capsys):
    print_rules(iter(RULES[:2]), ["confidence", "n_examples"])
    print_rules([], ["lift"])
    assert capsys.readouterr().out.splitlines() == [
        "conf\tn_ex\trule",
        "  nan\t10.000\ta -> b",
        "0.500\t10.000\tb -> c",
        "lift\trule",
    ]


def test_mistakes(capsys):
    with pytest.raises(OrangishError, match="in place"):
        sort(tuple(RULES))
    with pytest.raises(OrangishError, match="Did you mean 'support'"):
        print_rules(RULES, ["suport"])
    assert not capsys.readouterr().out


def test_headers_that_would_look_alike_are_written_out(capsys):
    print_rules([], ["n_applies_left", "n_applies_both", "lift"])
    assert capsys.readouterr().out == "n_applies_left\tn_applies_both\tlift\trule\n"
