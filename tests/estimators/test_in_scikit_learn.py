import pickle
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.model_selection import GridSearchCV, cross_val_score, learning_curve
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import tinygrad_edu as tg
from tinygrad_edu import nn
from tinygrad_edu.sklearn import Classifier, Regressor

QUICK = {"lr": 0.05, "max_epochs": 6}
X, y = tg.datasets.iris()


@pytest.mark.parametrize(
    "estimator",
    [Classifier((16,), **QUICK), Regressor((16,), **QUICK), Classifier((), **QUICK)],
    ids=repr,
)
def test_every_check_passes(estimator, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # without it, one check is skipped
    assert {result["status"] for result in check_estimator(estimator)} == {"passed"}


def test_a_search_through_a_pipeline_on_a_frame():
    frame = pd.DataFrame(X, columns=tg.datasets.IRIS_FEATURES)
    species = pd.Series(np.array(tg.datasets.IRIS_SPECIES)[y], dtype="category")
    pipeline = make_pipeline(PCA(3).set_output(transform="pandas"), Classifier((8,), **QUICK))
    search = GridSearchCV(pipeline, {"classifier__l2": [10, 0]}, cv=3).fit(frame, species)
    assert search.best_params_ == {"classifier__l2": 0}
    assert search.predict(frame[:1]).tolist() == ["setosa"]
    twin = pickle.loads(pickle.dumps(search))
    assert (twin.predict_proba(frame) == search.predict_proba(frame)).all()
    assert twin.best_estimator_[-1].history_.epochs == 6


def test_a_learning_curve_whose_first_rows_hold_one_class():
    classifier = Classifier((8,), lr=0.05, max_epochs=20)
    _, train, test = learning_curve(classifier, X, y, train_sizes=[10, 100], cv=3)
    assert train[0].tolist() == [1, 1, 1]
    assert test[0].max() < 0.35 and test[1].min() > 0.85


def test_feature_selection_finds_the_column_that_matters():
    table = np.random.default_rng(0).normal(size=(40, 3))
    selector = SequentialFeatureSelector(Regressor(()), n_features_to_select=1, cv=2)
    assert selector.fit(table, 3 * table[:, 1]).get_support().tolist() == [False, True, False]


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_threads_and_processes_give_the_serial_result(backend):
    def scores(n_jobs):
        classifier = Classifier((8,), dropout=0.3, random_state=4, **QUICK)
        return cross_val_score(classifier, X, y, cv=6, scoring="neg_log_loss", n_jobs=n_jobs)

    with joblib.parallel_config(backend=backend):
        assert scores(2).tolist() == scores(1).tolist()


def test_random_state_decides_the_fit_and_the_global_streams_are_left_alone():
    def build(n_in, n_out):
        return tg.models.MLP(n_in, [4], n_out, dropout=0.5)

    def chances(state):
        classifier = Classifier(module=build, random_state=state, **QUICK)
        return classifier.fit(X, y).predict_proba(X).tolist()

    ours, numpys = tg.get_rng_state(), pickle.dumps(np.random.get_state())
    first = chances(1)
    assert chances(2) != first
    assert chances(np.random.RandomState(0)) == chances(np.random.RandomState(0))
    assert tg.equal(ours, tg.get_rng_state()) and numpys == pickle.dumps(np.random.get_state())
    assert chances(None) != chances(None)  # these draw from NumPy's stream
    tg.manual_seed(99)
    assert chances(1) == first


def test_ctrl_c_stops_a_search():
    class Interrupted(nn.Linear):
        def forward(self, x):
            if self.training:
                raise KeyboardInterrupt
            return super().forward(x)

    with pytest.raises(KeyboardInterrupt):
        GridSearchCV(Classifier(module=Interrupted), {"l2": [0, 1]}).fit(X, y)


def test_without_scikit_learn_the_import_names_the_extra():
    script = "import sys; sys.modules['sklearn'] = None; import tinygrad_edu.sklearn"
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert 'pip install "tinygrad-edu[sklearn]"' in ended.stderr.splitlines()[-1]
