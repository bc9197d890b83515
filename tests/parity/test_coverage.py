"""Keep docs/coverage.md true."""

from tests.parity.coverage import PAGE, rows, up_to_date_page


def test_the_page_lists_the_names_in_the_parity_table():
    is_current = PAGE.read_text(encoding="utf-8") == up_to_date_page()
    assert is_current, "docs/coverage.md is out of date: run `python -m tests.parity.coverage`"


def test_an_operation_stands_once_for_all_its_forms():
    names = "exp Tensor.exp Tensor.exp_ sum Tensor.sum cat Tensor.zero_ Tensor.__add__ nn.Linear"
    assert list(rows(names.split()).values()) == [{"exp"}, {"sum"}, {"cat"}, {"zero_"}, {"Linear"}]
