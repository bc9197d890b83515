# %% [markdown]
# # Do the same steps work on an untidy table?
#
# `members.csv` lists the made-up members of a gym, and whether each one left. Like most files, it
# has categories, blanks, an ID column, and far more of one label than of the other.
#
# With a file of your own, change the names below. Reading stops at the usual troubles, and says
# which option of `read_csv` mends each. A label that occurs only once is likely misspelled.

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
ID, LABEL, CATEGORIES = "member_id", "outcome", ["plan", "branch"]  # the other columns are numbers

folder = Path(globals().get("__file__", "")).parent  # in a notebook, the current folder
path = folder / "members.csv"
as_saved = {"sep": None, "engine": "python", "encoding": "utf-8-sig", "skipinitialspace": True}


def require_header_first(path):
    """pandas would take a title, or Excel's `sep=;` line, for the names of the columns."""
    lines = path.read_text(as_saved["encoding"]).lower().split("\n")
    names = [ID, LABEL, *CATEGORIES]
    above = next((i for i, line in enumerate(lines) if all(name in line for name in names)), None)
    if above is None:
        raise ValueError(f"No line of {path.name} names all the columns {names}.")
    if above != as_saved.get("skiprows", 0):
        raise ValueError(
            f"The header is on line {above + 1}, and the file starts with {lines[0]!r}. "
            f"Give read_csv the option skiprows={above}, in `as_saved`."
        )


def require_numbers(column):
    """One value that pandas cannot read as a number turns its whole column into text."""
    text = column[pd.to_numeric(column, errors="coerce").isna()].dropna()
    if text.empty:
        return
    words = text[~text.str.fullmatch(r"\s*[-+]?[\d.,]*\d\s*")]
    if len(words):
        raise ValueError(
            f"The column {column.name!r} holds {words.iloc[0]!r}, which is no number. Mend it, or "
            f"if it means a blank, give read_csv na_values=[{words.iloc[0]!r}], in `as_saved`. "
            "A column of words belongs in CATEGORIES."
        )
    raise ValueError(
        f"The column {column.name!r} holds {text.iloc[0]!r}. For a decimal comma, give read_csv "
        'the option decimal=",", in `as_saved`. For a mark between thousands, give thousands="," '
        'or thousands=".".'
    )


require_header_first(path)
members = pd.read_csv(path, **as_saved)  # sep=None finds the separator
if not members.index.equals(pd.RangeIndex(len(members))):  # pandas made the first column an index
    raise ValueError(
        "The rows have more values than the header has names. If a decimal comma splits numbers, "
        "save the file with semicolons. If rows end in a separator, give read_csv index_col=False."
    )
members = members.dropna(how="all")
members = members.drop(columns=members.filter(regex="^Unnamed: ").columns)  # nameless columns
members.columns = members.columns.str.strip().str.lower()
members = members.replace(r"\s+$", "", regex=True)  # or "left " would be a label of its own
for name in members.columns.drop([ID, LABEL, *CATEGORIES]):
    require_numbers(members[name])
if members[LABEL].isna().any():
    row = members[members[LABEL].isna()].iloc[0].dropna().to_dict()
    raise ValueError(f"The row {row} has no {LABEL}. Skip a total at the end with skipfooter=1.")
print(members.head(), end="\n\n")
members.info()
print("", members[LABEL].value_counts(), sep="\n")

# %% [markdown]
# The ID goes first. This file was sorted by outcome before it was numbered, so the ID would give
# the answer away here, and say nothing about a new member. Then we put the test rows aside.

# %%
X, y = members.drop(columns=[ID, LABEL]), members[LABEL]
X, X_test, y, y_test = train_test_split(X, y, test_size=0.3, stratify=y, random_state=SEED)

# %% [markdown]
# Categories become indicator columns, and blanks get the median. These steps learn from the data
# too, so they go in the pipeline, where each fold fits them to its own training rows. The search
# uses **balanced accuracy**, the mean of each class's recall.

# %%
prepare = make_column_transformer(
    (OneHotEncoder(handle_unknown="ignore", sparse_output=False), CATEGORIES),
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
