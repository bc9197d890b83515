# %% [markdown]
# # How does a search run on more than one machine?
#
# scikit-learn hands its fits to joblib, and joblib can hand them to a Dask cluster. The search
# itself does not change. This needs `pip install "tinygrad-edu[dask]"`.

# %%
import joblib
from dask.distributed import Client, LocalCluster
from sklearn.model_selection import GridSearchCV

import tinygrad_edu as tg
from tinygrad_edu.sklearn import Classifier

SEED = 0

X, y = tg.datasets.moons(300, noise=0.25, seed=SEED)
classifier = Classifier(dropout=0.1, lr=0.03, max_epochs=15, random_state=SEED)
grid = {"hidden": [(2,), (32,)], "l2": [0, 0.1]}


def search(n_jobs):
    return GridSearchCV(classifier, grid, cv=3, scoring="neg_log_loss", n_jobs=n_jobs).fit(X, y)


# %% [markdown]
# Two worker processes stand in for two machines. With a real cluster, give `Client` its
# scheduler's address instead, and install the same packages on every worker.

# %%
if __name__ == "__main__":  # each worker imports this file, and must not start a cluster too
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        on_cluster = search(n_jobs=-1)
        tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    serial = search(n_jobs=1)

    print("tasks that each worker ran:", list(tasks.values()))
    for name, found in [("cluster", on_cluster), ("serial", serial)]:
        print(f"{name}: {found.best_params_}, log loss {-found.best_score_:.12f}")

# %% [markdown]
# Both searches give the same scores to the last digit. `random_state` decides each fit's weights,
# split, batches and dropout, so it does not matter where or in what order the fits run.
