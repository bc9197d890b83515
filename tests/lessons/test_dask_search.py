def test_two_worker_processes_get_the_serial_result(lesson):
    ran = lesson("dask_search.py")
    assert len(ran.tasks) == 2 and min(ran.tasks.values()) > 0
    for fold in range(3):
        scores = f"split{fold}_test_score"
        assert (
            ran.on_cluster.cv_results_[scores].tolist() == ran.serial.cv_results_[scores].tolist()
        )
    assert ran.on_cluster.best_params_ == {"hidden": (32,), "l2": 0}
