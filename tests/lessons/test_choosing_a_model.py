def test_validation_rows_choose_better_than_training_rows(lesson):
    ran = lesson("08_choosing_a_model/1_grid_search.py")
    assert ran.accuracy["training"].max() > ran.test_accuracy["training"] + 0.1
    assert ran.test_accuracy["validation"] > ran.test_accuracy["training"] + 0.03


def test_a_hold_out_varies_far_more_than_folds(lesson):
    ran = lesson("08_choosing_a_model/2_hold_out_or_folds.py")
    assert ran.hold_out.std() > 3 * ran.k_fold.std()
    assert ran.hold_out.max() - ran.hold_out.min() > 0.1


def test_only_backward_selection_keeps_the_pair(lesson):
    ran = lesson("08_choosing_a_model/3_feature_selection.py")
    assert ran.chosen == {"forward": ["reviews", "queue"], "backward": ["income", "costs"]}
    assert max(ran.alone["income"], ran.alone["costs"]) < 0.05
    assert ran.together["backward"] > ran.together["forward"] + 0.25


def test_dimensions_hurt_and_the_right_projection_helps(lesson):
    ran = lesson("08_choosing_a_model/4_many_dimensions.py")
    assert ran.raw[-1] > ran.raw[0] + 0.1
    assert ran.reduced[-1] < 0.6 * ran.raw[-1]
    assert ran.loud_error["LDA"] < 0.1 < 0.4 < ran.loud_error["PCA"]


def test_the_model_beats_the_baseline_where_it_counts(lesson):
    ran = lesson("08_choosing_a_model/5_your_own_table.py")
    assert ran.members.isna().any(axis=None) and "member_id" not in ran.X
    assert abs(ran.accuracy["majority baseline"] - ran.accuracy["our model"]) < 0.08
    assert ran.balanced["our model"] > ran.balanced["majority baseline"] + 0.25
    assert "visits_a_month" in ran.most_useful
