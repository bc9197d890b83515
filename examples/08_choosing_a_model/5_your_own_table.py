# %% [markdown]
# # Do the same steps work on an untidy table?
#
# `members.csv` lists the made-up members of a gym, and whether each one left. Like most files, it
# has categories, blanks, an ID column, and far more of one label than of the other.
#
# With a file of your own, read what this cell prints before you go on. Lines above the header need
# `skiprows`, and numbers such as 5,7 need `decimal=","`. A column of numbers that shows as text has
# a stray word or unit in it, and a label that occurs once is likely misspelled.

# %%
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.impute import SimpleImputer
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import tinygrad_edu as tg
from tinygrad_edu.sklearn import Classifier

SEED = 0

folder = Path(globals().get("__file__", "")).parent  # in a notebook, the current folder
as_saved = {"sep": None, "engine": "python", "encoding": "utf-8-sig", "skipinitialspace": True}
members = pd.read_csv(folder / "members.csv", **as_saved).dropna(how="all")  # any separator
members.columns = members.columns.str.strip().str.lower()
print(members.head(), end="\n\n")
members.info()
print("", members["outcome"].value_counts(), sep="\n")

# %% [markdown]
# The ID goes first. This file was sorted by outcome before it was numbered, so the ID would give
# the answer away here, and say nothing about a new member. Then we put the test rows aside.

# %%
X, y = members.drop(columns=["member_id", "outcome"]), members["outcome"]
X, X_test, y, y_test = train_test_split(X, y, test_size=0.3, stratify=y, random_state=SEED)

# %% [markdown]
# Categories become indicator columns, and blanks get the median. These steps learn from the data
# too, so they go in the pipeline, where each fold fits them to its own training rows. The search
# uses **balanced accuracy**, the mean of each class's recall.

# %%
prepare = make_column_transformer(
    (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["plan", "branch"]),
    remainder=SimpleImputer(strategy="median"),
    verbose_feature_names_out=False,
)
classifier = Classifier(l2=0.01, class_weight="balanced", max_epochs=20, random_state=SEED)
grid = {"classifier__hidden": [(), (16,)], "classifier__l2": [0.001, 0.1]}
judging = {"scoring": "balanced_accuracy", "cv": 3}
search = GridSearchCV(make_pipeline(prepare, classifier), grid, **judging).fit(X, y)
print("\nthe search chose", search.best_params_)

selector = SequentialFeatureSelector(
    classifier.set_params(hidden=()), n_features_to_select=2, **judging
)
most_useful = list(make_pipeline(prepare, selector).fit(X, y).get_feature_names_out())
print("the two most useful columns are", most_useful)

# %% [markdown]
# A score means little alone. The baseline to beat always answers with the most common label.

# %%
models = {"majority baseline": DummyClassifier().fit(X, y), "our model": search}
accuracy, balanced = {}, {}
figure, axes = plt.subplots(1, 2, figsize=(9.5, 4.6), layout="constrained")
for ax, (name, model) in zip(axes, models.items(), strict=True):
    accuracy[name] = tg.metrics.accuracy(y_test, model.predict(X_test))
    balanced[name] = balanced_accuracy_score(y_test, model.predict(X_test))
    scores = f"accuracy {accuracy[name]:.0%}, balanced accuracy {balanced[name]:.0%}"
    print(f"{name}: {scores}")
    tg.experiments.confusion_matrix(model, X_test, y_test, ax=ax)
    ax.set_title(f"{name}\n{scores}")
figure.suptitle("The baseline looks accurate, but it finds nobody who leaves")
plt.show()

# %% [markdown]
# When one label is rare, accuracy hides everything: always saying "stayed" scores as well as the
# model. The confusion matrix and the balanced accuracy show the difference. The model finds
# most of those who leave, at the price of some false alarms.
