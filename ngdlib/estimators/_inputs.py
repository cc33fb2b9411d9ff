"""The input checks that all the estimators share.

scikit-learn checks shapes and feature names. This file adds errors that name the
column, and refuses what scikit-learn would quietly turn into numbers.
"""

from collections.abc import Iterable
from datetime import date, time, timedelta
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from ngdlib._checks import Array, finite_array, row_counts

_TIMES = (date, time, timedelta, np.datetime64, np.timedelta64, pd.Period)


def training_rows(
    estimator: BaseEstimator,
    X: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None,
    *,
    finite: bool = True,
) -> tuple[Array, NDArray[Any], Array]:
    """Return X as float64, y as a vector and the counts, less the rows of count 0."""
    X = _table(estimator, X, reset=True, finite=finite)
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    y = _unmixed(y)
    missing = np.asarray(pd.isna(np.asarray(y))) | np.ma.getmask(y)
    if missing.ndim and missing.any():
        row = np.argwhere(missing)[0, 0]
        raise ValueError(f"y is missing (NaN) in row {row}: drop such rows")
    target = column_or_1d(np.asarray(y), warn=True)
    if len(target) != len(X):
        raise ValueError(f"y has {len(target)} values, but X has {len(X)} rows")

    counts = row_counts(sample_weight, len(X))
    used = slice(None) if counts.all() else counts > 0  # a slice makes no copy
    return X[used], target[used], counts[used]


def prediction_rows(
    estimator: BaseEstimator, X: ArrayLike, *, finite: bool = True
) -> Array:
    """Return X as float64, if it has the columns that the estimator was fitted to."""
    check_is_fitted(estimator)
    return _table(estimator, X, reset=False, finite=finite)


def require_finite(estimator: BaseEstimator, X: Array) -> None:
    if np.isfinite(X).all():
        return
    found, bad = (
        ("NaN", np.isnan(X)) if np.isnan(X).any() else ("infinite values", np.isinf(X))
    )
    names = np.array(column_names(estimator))[bad.any(axis=0)].tolist()
    raise ValueError(
        f"X has {found} in column {listed(names)}, first in row "
        f"{bad.any(axis=1).argmax()}: drop those rows or impute the values"
    )


def two_classes(y: NDArray[Any]) -> tuple[NDArray[Any], Array]:
    """Return the two labels in order, and y as 0 for the first and 1 for the second."""
    if y.dtype.kind == "f":
        finite_array("y", y)
    try:
        classes = np.sort(pd.unique(y)).astype(y.dtype)
    except TypeError:
        raise ValueError("y mixes labels of different types: use one type") from None
    if len(classes) == 1:
        raise ValueError(
            f"y has only one class, {classes[0]}, among the rows of positive weight: "
            "a classifier needs two classes"
        )
    if len(classes) > 2:
        continuous = y.dtype.kind == "f" and (classes % 1).any()
        raise ValueError(
            f"Only binary classification is supported. y has {len(classes)} classes"
            + (" and looks continuous: use a regressor" if continuous else "")
        )
    return classes, (y == classes[1]).astype(np.float64)


def numeric_target(y: NDArray[Any]) -> Array:
    """Return y as finite float64 numbers."""
    if problem := _not_numbers(y):
        raise ValueError(f"y holds {problem}")
    return finite_array("y", y)


def column_names(estimator: BaseEstimator) -> list[str]:
    """The DataFrame's names, or else x0, x1, … as in scikit-learn."""
    default = (f"x{j}" for j in range(estimator.n_features_in_))
    return list(estimator._column_names or default)


def listed(names: Iterable[str], most: int = 10) -> str:
    """Quote names for a message."""
    quoted = [repr(name) for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def _table(estimator: BaseEstimator, X: Any, *, reset: bool, finite: bool) -> Array:
    if reset:  # scikit-learn keeps the names only if they are strings
        estimator._column_names = [str(name) for name in getattr(X, "columns", [])]
    if np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    X = _unmixed(X)
    if isinstance(X, pd.DataFrame):
        for j, (name, dtype) in enumerate(X.dtypes.items()):
            if dtype.kind not in "biuf":
                _require_numbers(name, X.iloc[:, j])
    elif isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind not in "biuf":
        for j, column in enumerate(X.T):
            _require_numbers(f"x{j}", column)
    if isinstance(X, pd.DataFrame) and any(t == np.object_ for t in X.dtypes):
        X = X.mask(X.isna(), np.nan)  # float(pd.NA) is an error
    elif isinstance(X, np.ndarray) and X.dtype == np.object_:
        X = np.where(pd.isna(X), np.nan, X)

    X = validate_data(
        estimator, X, reset=reset, dtype=np.float64, ensure_all_finite=False
    )
    if finite:
        require_finite(estimator, X)
    return X


def _unmixed(values: Any) -> Any:
    """Convert a list. Beside one word, NumPy alone would turn 1 and NaN into text."""
    if not isinstance(values, list | tuple):
        return values
    array = np.asarray(values)
    if array.dtype.kind in "US":
        entries = np.array(values, dtype=object)
        return array if (entries == array).all() else entries
    return array


def _require_numbers(name: object, column: Any) -> None:
    if problem := _not_numbers(column):
        raise ValueError(f"column {name!r} of X holds {problem}")


def _not_numbers(column: Any) -> str | None:
    """Say what a column holds in place of numbers, and what to do about it."""
    if isinstance(column.dtype, pd.CategoricalDtype | pd.IntervalDtype):
        return "categories: encode them, for example with OneHotEncoder"
    if column.dtype.kind == "c":
        return "complex numbers. Complex data not supported"
    types = set(map(type, column)) if column.dtype.kind in "OT" else {column.dtype.type}
    if any(issubclass(t, str | bytes) for t in types):
        return "text: convert it with pandas.to_numeric, or encode it as categories"
    if column.dtype.kind in "mM" or any(issubclass(t, _TIMES) for t in types):
        return "dates or times: convert them to numbers, such as days since a start"
    if any(issubclass(t, list | tuple | np.ndarray) for t in types):
        return "sequences: give each of their entries a column of its own"
    return None
