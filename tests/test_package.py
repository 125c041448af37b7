import ast
import graphlib
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import grimp

ROOT = Path(__file__).parent.parent
HEAVY = ["matplotlib", "networkx", "pandas", "pyarrow", "pyspark", "scipy", "sklearn", "tqdm"]


def test_mining_baskets_loads_nothing_heavy_and_subpackages_load_on_use():
    script = (
        "import sys, orangish as og\n"
        "og.AssociationRulesSparseInducer(og.Table('market-basket.basket'))\n"
        f"print([name for name in {HEAVY} if name in sys.modules], og.teach.apriori.__name__)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "[] apriori\n", done.stderr


def modules():
    """Each module's name, and its parsed source."""
    for path in ROOT.glob("orangish/**/*.py"):
        parts = path.relative_to(ROOT).with_suffix("").parts
        yield ".".join(parts).removesuffix(".__init__"), ast.parse(path.read_text("utf-8"))


def test_no_package_uses_the_private_names_of_another():
    defined, used = defaultdict(set), defaultdict(set)
    for name, tree in modules():
        package = name.split(".")[:2][-1]
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) != "sys":
                (defined if isinstance(node.ctx, ast.Store) else used)[package].add(node.attr)
            elif isinstance(node, ast.alias):
                used[package].add(node.name)
            else:
                defined[package].add(getattr(node, "name", None) or getattr(node, "id", None))
    foreign = {(package, name) for package in used for name in used[package] - defined[package]}
    of_named_tuples = ("_fields", "_replace")
    assert not {
        each for each in foreign if re.match("_[a-z]", each[1]) and each[1] not in of_named_tuples
    }


def test_imports_make_no_cycle_even_inside_functions():
    graph = grimp.build_graph("orangish", exclude_type_checking_imports=True, cache_dir=None)
    # The command line uses the package's front door, as any user does.
    graphlib.TopologicalSorter(
        {
            name: graph.find_modules_directly_imported_by(name) - {"orangish"}
            for name in graph.modules
        }
    ).prepare()
    assert graph.chain_exists("orangish.cli.commands", "orangish.engine.lists")
