"""The estimators' defaults on raw data, beside scikit-learn's MLPs on scaled data.

    python benchmarks/estimator_scores.py

It prints the table of docs/scikit-learn.md. Both sides get the same folds.
"""

import numpy as np
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tinygrad_edu.sklearn import Classifier, Regressor

SEEDS = range(3)
ITERATIONS = 5000  # enough for scikit-learn's own rule to end every fit


def large_units():
    """Friedman's first problem, with features in the thousands and targets near 300,000."""
    X, y = datasets.make_friedman1(1000, noise=1.0, random_state=0)
    return 1000 + 4000 * X, 20_000 * y


CLASSES = {
    "iris": datasets.load_iris(return_X_y=True),
    "wine": datasets.load_wine(return_X_y=True),
    "breast cancer": datasets.load_breast_cancer(return_X_y=True),
    "digits": datasets.load_digits(return_X_y=True),
}
VALUES = {
    "diabetes": datasets.load_diabetes(return_X_y=True, scaled=False),
    "linnerud": datasets.load_linnerud(return_X_y=True),
    "large units": large_units(),
}


def their_classifier(random_state):
    mlp = MLPClassifier(max_iter=ITERATIONS, random_state=random_state)
    return make_pipeline(StandardScaler(), mlp)


def their_regressor(random_state):
    mlp = MLPRegressor(max_iter=ITERATIONS, random_state=random_state)
    scaled = make_pipeline(StandardScaler(), mlp)
    return TransformedTargetRegressor(scaled, transformer=StandardScaler())


def scores(make, folds, X, y):
    """One score for each of five folds under each seed."""
    runs = [
        cross_val_score(make(random_state=seed), X, y, cv=folds(5, shuffle=True, random_state=seed))
        for seed in SEEDS
    ]
    return np.concatenate(runs)


def main():
    print("| Data | Rows | Score | Ours, raw data | scikit-learn, scaled data | Difference |")
    print("| --- | ---: | --- | ---: | ---: | ---: |")
    for tables, score, folds, makers in [
        (CLASSES, "accuracy", StratifiedKFold, (Classifier, their_classifier)),
        (VALUES, "R²", KFold, (Regressor, their_regressor)),
    ]:
        for name, (X, y) in tables.items():
            ours, theirs = (scores(make, folds, X, y) for make in makers)
            gap = ours - theirs
            print(
                f"| {name} | {len(X)} | {score} | {ours.mean():.3f} | {theirs.mean():.3f} "
                f"| {gap.mean():+.3f} ± {gap.std(ddof=1) / len(gap) ** 0.5:.3f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
