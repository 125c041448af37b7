"""The classifiers' accuracy on the UCI tables, and their time to fit, beside scikit-learn's."""

import warnings

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier

import orangish as og
from benchmarks.common import arguments, seconds
from orangish.classification import (
    CBAClassifier,
    CMARClassifier,
    RuleEnsembleClassifier,
    RuleListClassifier,
)


def encoding_text(encoder):
    """Encodes the text columns. Numbers, and their gaps, pass as they are."""
    text = make_column_selector(dtype_exclude="number")
    return make_column_transformer((encoder, text), remainder="passthrough", sparse_threshold=0)


def on_one_hot(model):
    return make_pipeline(encoding_text(OneHotEncoder(handle_unknown="ignore")), model)


MODELS = {
    "ensemble": RuleEnsembleClassifier(),
    "list": RuleListClassifier(),
    "cba": CBAClassifier(),
    "cmar": CMARClassifier(),
    "tree": on_one_hot(DecisionTreeClassifier(random_state=0)),
    "forest": on_one_hot(RandomForestClassifier(random_state=0)),
}


def cross_validated(name, model, frame, folds):
    """A model's mean accuracy in percent, its log loss and, if it has rules, their mean number."""
    X, y = frame.iloc[:, :-1], pd.factorize(frame.iloc[:, -1], sort=True)[0]
    run = cross_validate(
        model,
        X,
        y,
        cv=folds,
        return_estimator=True,
        return_indices=True,
        error_score="raise",
        n_jobs=-1,
    )
    chances = np.zeros((len(y), y.max() + 1))
    for fitted, rows in zip(run["estimator"], run["indices"]["test"], strict=True):
        chances[np.ix_(rows, fitted.classes_)] = fitted.predict_proba(X.iloc[rows])
    figures = {name: 100 * run["test_score"].mean(), f"{name} loss": log_loss(y, chances)}
    if hasattr(run["estimator"][0], "rules_"):
        figures[f"{name} rules"] = np.mean([len(each.rules_) for each in run["estimator"]])
    return figures


def report(frames, models, args, n_folds=10):
    folds = StratifiedKFold(2 if args.quick else n_folds, shuffle=True, random_state=args.seed)
    warnings.simplefilter("ignore")  # some classes have under ten rows
    rows = {name: {} for name in list(frames)[: 2 if args.quick else None]}
    for table, figures in rows.items():
        for name, model in models.items():
            figures |= cross_validated(name, model, frames[table], folds)
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    print(f"In {folds.n_splits} stratified folds, seed {args.seed}")
    print(table.round(3).to_string(), flush=True)


def uci(args):
    """Every table but adult, which is gzipped."""
    return {path.stem: pd.read_csv(path) for path in sorted((args.data / "uci").glob("*.csv"))}


def accuracy(args):
    report(uci(args), {name: MODELS[name] for name in args.models}, args)


def others(args):
    """Tables that played no part in choosing any default."""
    frames = {
        "wdbc": load_breast_cancer(as_frame=True).frame,
        "digits": load_digits(as_frame=True).frame,
    }
    for name in ("breast-cancer", "car", "monks-1", "voting"):
        frames[name] = og.Table(args.data / "orange" / f"{name}.tab").to_pandas().astype(object)
    frames["adult"] = pd.read_csv(args.data / "uci" / "adult.csv.gz")
    report(frames, {name: MODELS[name] for name in args.models}, args, n_folds=5)


def peers(args):
    """Other models of 20 rules, on the tables of two classes, which is what RuleFit takes."""
    from imodels import FIGSClassifier, RuleFitClassifier

    def filled(model):
        return make_pipeline(
            encoding_text(OneHotEncoder(handle_unknown="ignore")), SimpleImputer(), model
        )

    models = {
        "ensemble": MODELS["ensemble"],
        "rulefit": filled(RuleFitClassifier(max_rules=20, random_state=0)),
        "figs": filled(FIGSClassifier(max_rules=20, random_state=0)),
    }
    frames = {name: frame for name, frame in uci(args).items() if frame.iloc[:, -1].nunique() == 2}
    report(frames, models, args, n_folds=5)


def fit_time(args):
    """All fit the same array, in which text is numbered; the rules also fit the raw frame."""
    frame = pd.read_csv(args.data / "uci" / "adult.csv.gz", nrows=2000 if args.quick else None)
    raw, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    encoded = encoding_text(OrdinalEncoder()).fit_transform(raw)
    repeats = 1 if args.quick else 3
    peer = RandomForestClassifier(random_state=0)
    forest = seconds(lambda: peer.fit(encoded, y), repeats)
    serving = seconds(lambda: peer.predict(encoded), repeats)
    print(
        f"Adult, {len(y):,} rows: the forest fits in {forest:.2f} s and predicts in {serving:.2f} s"
    )
    for name in ("ensemble", "list", "cba", "cmar"):
        for label, X in (("encoded", encoded), ("raw", raw)):
            model = MODELS[name]
            took = seconds(lambda model=model, X=X: model.fit(X, y), repeats)
            print(
                f"{name:5}{label:8}{took:6.2f} s, {took / forest:.2f} of the forest's time; "
                f"predicts in {seconds(lambda model=model, X=X: model.predict(X), repeats):.2f} s; "
                f"{len(model.rules_)} rules, right about {model.score(X, y):.1%} of those rows"
            )


PARTS = {"accuracy": accuracy, "others": others, "peers": peers, "time": fit_time}


def main():
    parser = arguments(__doc__, PARTS)
    parser.add_argument("--seed", type=int, default=0, help="shuffles the folds")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    args = parser.parse_args()
    for part in args.parts:
        PARTS[part](args)


if __name__ == "__main__":
    main()
