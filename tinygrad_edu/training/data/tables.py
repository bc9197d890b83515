"""Data as people hold it becomes an array here, or an error that says what to fix."""

from numbers import Number
from typing import Any

import numpy as np

from tinygrad_edu.core.base import Array, raw


def column_names(data: Any) -> list[Any] | None:
    """A name that is no plain value, such as a date, is known by its text."""
    if not hasattr(data, "columns"):
        return None
    return [name if type(name) in (str, int, float, bool) else str(name) for name in data.columns]


def in_order(frame: Any, names: list[Any], what: str) -> Any:
    """The frame's columns in the order of `names`."""
    found = column_names(frame) or []
    if found == names:
        return frame
    positions = {name: position for position, name in enumerate(found)}
    if missing := [name for name in names if name not in positions]:
        raise ValueError(
            f"{what} lacks the columns {missing}, which the model was trained on. It has {found}."
        )
    wanted = set(names)
    if len(wanted) != len(names) or sum(name in wanted for name in found) != len(names):
        raise ValueError(f"{what} has repeated column names, so they cannot be matched by name.")
    return frame.iloc[:, [positions[name] for name in names]]


def count_rows(data: Any) -> int | None:
    shape = getattr(data, "shape", None) or ([len(data)] if isinstance(data, list | tuple) else [])
    return shape[0] if shape else None


def as_array(data: Any, what: str) -> Array:
    """The values as they are, text included, with at least one row. A blank becomes NaN."""
    if hasattr(data, "toarray"):
        raise TypeError(f"{what} is a sparse matrix. Pass `{what}.toarray()`.")
    if hasattr(data, "isna") and (blank := np.asarray(data.isna())).any():
        data = np.where(blank, np.nan, np.asarray(data, object))
    if np.ma.is_masked(data):
        data = data.astype(object).filled(np.nan)
    try:
        array = np.asarray(raw(data))
    except ValueError:
        raise ValueError(f"The rows of {what} differ in length.") from None
    if array.dtype.kind == "U" and isinstance(data, list | tuple):
        array = np.array(data, object)  # NumPy would turn the numbers among text into text
    if array.ndim == 0 and not isinstance(array.item(), Number):
        raise TypeError(f"{what} must be a list, an array, a tensor or a frame, not {type(data)}.")
    if column_names(data) == [] and len(data):
        raise ValueError(
            f"{what} has no columns. If the file was read as one column, give `pd.read_csv` its "
            "separator, as with sep=';'."
        )
    if array.size == 0:
        raise ValueError(f"{what} is empty: its shape is {list(array.shape)}.")
    return np.atleast_1d(array)


def as_numbers(data: Any, what: str, dtype: np.dtype[Any]) -> Array:
    """The values as finite floats of `dtype`."""
    names = column_names(data)
    if names and len(data):
        columns = [_column_as_numbers(data, i, what) for i in range(len(names))]
        array = np.column_stack(columns)
    else:
        array = _without_objects(as_array(data, what), what)
    with np.errstate(over="ignore"):
        numbers = np.ascontiguousarray(array, dtype)
    if not np.isfinite(numbers).all():
        position = tuple(np.argwhere(~np.isfinite(numbers))[0])
        raise ValueError(_not_finite(data, what, position, array[position], dtype))
    return numbers


def kind_of_numbers(data: Any) -> str:
    """ "b" for booleans, "i" for integers, and "f" for anything else."""
    dtypes = data.dtypes if column_names(data) else [as_array(data, "X").dtype]
    kinds = {dtype.kind.replace("u", "i") for dtype in dtypes}
    return kinds.pop() if kinds in ({"b"}, {"i"}) else "f"


def require_room(data: Any, what: str, dtype: np.dtype[Any]) -> None:
    """Refuse a column whose values are so large and so close together that `dtype` merges them."""
    if dtype.kind != "f" or dtype.itemsize == 8:
        return
    rounded = as_numbers(data, what, dtype)
    columns = rounded.reshape(len(rounded), -1)
    is_large = np.maximum(columns.max(0), -columns.min(0)) >= 2.0 ** (np.finfo(dtype).nmant + 1)
    if not is_large.any():
        return
    exact = as_numbers(data, what, np.dtype(np.float64)).reshape(columns.shape)
    for number in np.flatnonzero(is_large):
        before, after = exact[:, number], columns[:, number]
        counts = len(np.unique(before)), len(np.unique(after))
        if counts[1] < counts[0] and np.abs(after - before).max() > 1e-4 * before.std():
            name = (column_names(data) or range(len(is_large)))[number]
            raise ValueError(
                f"Column {name!r} of {what} holds numbers too large for {dtype} to tell apart: its "
                f"{counts[0]} values near {before[0]:.3g} would become {counts[1]}. Subtract their "
                "mean first, as `tg.datasets.standardize` does."
            )


def refuse_blank_dates(data: Any, what: str) -> None:
    """As a number, a blank date would be −9·10¹⁸."""
    is_frame = hasattr(data, "iloc") and data.ndim == 2
    for number, column in enumerate([c for _, c in data.items()] if is_frame else [data]):
        holds_dates = getattr(getattr(column, "dtype", None), "kind", "") in ("m", "M")
        if holds_dates and (blank := np.asarray(column != column)).any():
            position = (*np.argwhere(blank)[0], *[number] * is_frame)
            raise ValueError(
                f"{what} has a blank date (NaT) at {_where(position, data)}. Fill it in, or drop "
                "that row."
            )


def _column_as_numbers(frame: Any, position: int, what: str) -> Array:
    column = frame.iloc[:, position]
    if column.dtype.kind in "biuf":
        return column.to_numpy(np.float64, na_value=np.nan)  # type: ignore[no-any-return]
    values = as_array(column, what)
    if (stray := _first_non_number(values)) is not None:
        raise ValueError(_not_numbers(frame, position, stray[0], what))
    return values.astype(np.float64)


def _not_numbers(frame: Any, position: int, row: int, what: str) -> str:
    """Say what a column holds, and give the line that suits it."""
    name, column = frame.columns[position], frame.iloc[:, position]
    target = f"{what}[{name!r}]"
    unreadable = np.flatnonzero(column.notna() & ~np.array([*map(_reads_as_number, column)]))
    row = unreadable[0] if len(unreadable) else row
    if column.dtype.kind in "mM":
        unit = "days" if column.dtype.kind == "m" else "year"
        fix = f"Take a number from them, such as:\n    {target} = {target}.dt.{unit}"
    elif len(unreadable) < column.count() / 2:
        fix = (
            "Convert it, which leaves a blank where there is no number:\n"
            f"    {target} = pd.to_numeric({target}, errors='coerce')"
        )
    else:
        fix = (
            "If these are numbers, tell `pd.read_csv` how they are written (`sep`, `decimal`, "
            "`thousands`, `skiprows`). If they are categories, encode them:\n"
            f"    {what} = pd.get_dummies({what}, columns=[{name!r}])"
        )
    example = column.iloc[row]
    return (
        f"Column {name!r} of {what} holds {_kind_of(example)}, such as {example!r} at "
        f"{_where((row,), column)}, and a model needs numbers. {fix}"
    )


def _reads_as_number(value: Any) -> bool:
    try:
        float(value)
    except TypeError, ValueError:
        return False
    return True


def _without_objects(array: Array, what: str) -> Array:
    if array.dtype.kind in "biuf":
        return array
    if (stray := _first_non_number(array)) is not None:
        example = array[stray].item() if array.dtype.kind in "US" else array[stray]
        raise ValueError(
            f"{what} holds {_kind_of(example)} ({example!r} at {_where(stray)}), and a model needs "
            f"numbers. Encode categories with `pd.get_dummies`, or convert numbers that were "
            f"read as text with `np.array({what}, dtype=float)`."
        )
    return array.astype(np.float64)


def _first_non_number(array: Array) -> tuple[int, ...] | None:
    if array.dtype.kind in "biuf":
        return None
    for position, value in np.ndenumerate(array):
        is_number = value is None or isinstance(value, Number | np.bool_)
        if not is_number or isinstance(value, complex | np.complexfloating | np.timedelta64):
            return position
    return None


def _kind_of(value: Any) -> str:
    return "text" if isinstance(value, str | bytes) else f"{type(value).__name__} values"


def _where(position: tuple[int, ...], data: Any = None) -> str:
    row, *rest = (int(index) for index in position)
    text = f"row {row}"
    if hasattr(data, "iloc") and data.index[row] != row:
        text += f" (index {data.index[row]})"
    if names := column_names(data):
        return f"{text}, column {names[rest[0]]!r}"
    return f"{text}, column {rest[0] if len(rest) == 1 else rest}" if rest else text


def _not_finite(data: Any, what: str, position: Any, value: float, dtype: np.dtype[Any]) -> str:
    where = _where(position, data)
    if np.isfinite(value):
        return f"{what} has {value} at {where}, which is too large for {dtype}. Scale it down."
    if np.isinf(value):
        return f"{what} has an infinity ({value}) at {where}. Replace it, or drop that row."
    return f"{what} has a blank (NaN) at {where}. {_fix_for_blanks(data, what, position)}"


def _fix_for_blanks(data: Any, what: str, position: tuple[int, ...]) -> str:
    if getattr(data, "ndim", 0) == 1 and hasattr(data, "iloc") and not data.count():
        return "The whole column is empty. Is it the one that you meant?"
    if what.startswith("y"):
        X, values = "X" + what[1:], f"np.asarray({what})"
        known = f"pd.notna({values})" + (".all(axis=1)" if len(position) > 1 else "")
        rows = f"{X}[known], {what if hasattr(data, 'shape') else values}[known]"
        return (
            "A target cannot be guessed, so drop such rows:\n"
            f"    known = {known}\n    {X}, {what} = {rows}"
        )
    if not hasattr(data, "iloc"):
        lines = [
            f"np.array({what}, dtype=float)",
            f"np.where(np.isnan({what}), np.nanmedian({what}, axis=0), {what})",
        ]
    elif len(position) > 1 and not data.iloc[:, position[1]].count():
        return f"That column is empty, so drop it:\n    {what} = {what}.dropna(axis=1, how='all')"
    elif len(position) > 1 and data.shape[1] > 1 and not data.iloc[position[0]].count():
        return "That row is empty. Leave such rows out with `pd.read_csv(...).dropna(how='all')`."
    else:  # a column of whole numbers has no room for a median such as 2.5
        lines = [f"{what}.astype(float)", f"{what}.fillna({what}.median())"]
    return "Fill the blanks, as with the median:" + "".join(f"\n    {what} = {x}" for x in lines)


def as_labels(data: Any, what: str) -> Array:
    """Class labels, all text or all numbers, with none missing."""
    refuse_blank_dates(data, what)
    labels = as_array(data, what)
    if labels.dtype.kind == "O":
        for position, label in np.ndenumerate(labels):
            if label is None or label != label:
                raise ValueError(_not_finite(data, what, position, np.nan, labels.dtype))
        if len({isinstance(label, str) for label in labels.flat}) > 1:
            raise ValueError(
                f"{what} mixes text and numbers. Make the labels all one or the other."
            )
        labels = np.array(labels.tolist())
    if labels.dtype.kind == "f":
        as_numbers(data, what, labels.dtype)
    return labels
