import re
from pathlib import Path

import pandas as pd
import pytest

OWN_TABLE = Path(__file__).parents[2] / "examples/08_choosing_a_model/5_your_own_table.py"
CLEAN = OWN_TABLE.with_name("members.csv").read_text(encoding="utf-8")
SEMICOLONS = CLEAN.replace(",", ";")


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


def read_own_table(folder, text, **options):
    """Run the lesson as far as its reading of the file, with more options in `as_saved`."""
    (folder / "members.csv").write_text(text, encoding="utf-8")
    source = OWN_TABLE.read_text(encoding="utf-8").split("print(members.head")[0]
    names = {"__file__": folder / "lesson.py"}
    exec(source.replace("as_saved = ", f"as_saved = {options} | "), names)
    return names["members"]


@pytest.mark.parametrize(
    ("text", "cause", "option"),
    [
        (f"Members\n{CLEAN}", "starts with 'members'", "skiprows=1"),
        (f"Outcome by plan, 2026,,\n\n,,,\n{CLEAN}", "header is on line 4", "skiprows=3"),
        (f"\n{CLEAN}", "header is on line 2", "skiprows=1"),
        (f"\ufeffsep=;\n{SEMICOLONS}", "starts with 'sep=;'", "skiprows=1"),
        (SEMICOLONS.replace(".", ","), "'distance_km' holds '5,7'", 'decimal=","'),
        (re.sub(r"(\d+)\.(\d)", r'"\1,\2"', CLEAN), "'distance_km' holds '5,7'", 'decimal=","'),
        (CLEAN.replace(",,", ",?,"), "holds '?'", "na_values=['?']"),
        (f"{CLEAN},,,,6530,4107.0,\n", "has no outcome", "skipfooter=1"),
        (CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1), "more values", "index_col=False"),
    ],
    ids=["title", "titles", "blank line", "sep", "comma", "quoted comma", "word", "total", "ends"],
)
def test_an_untidy_file_stops_with_the_option_that_mends_it(tmp_path, text, cause, option):
    with pytest.raises(ValueError, match=f"{re.escape(cause)}.*{re.escape(option)}"):
        read_own_table(tmp_path, text)
    mended = read_own_table(tmp_path, text, **eval(f"dict({option})"))
    pd.testing.assert_frame_equal(mended, read_own_table(tmp_path, CLEAN))


def test_a_file_with_other_columns_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"No line of members\.csv names all the columns"):
        read_own_table(tmp_path, CLEAN.replace("outcome", "result"))


def test_stray_spaces_and_separators_change_nothing(tmp_path):
    spaced = read_own_table(tmp_path, CLEAN.replace(",stayed", ", stayed ", 9).replace("\n", ",\n"))
    pd.testing.assert_frame_equal(spaced, read_own_table(tmp_path, CLEAN))


def test_decimal_commas_between_commas_do_not_shift_the_columns(tmp_path):
    with pytest.raises(ValueError, match="decimal comma splits numbers"):
        read_own_table(tmp_path, CLEAN.replace(".", ","))
