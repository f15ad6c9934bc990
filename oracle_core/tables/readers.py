"""The readers, which run both stages and return a DataFrame of losses. Each is named for what the cells hold."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..validation import HALF_WIDTH
from .loss_specs import LOSS_NAMES, LossValues, Meaning, Predictions, Scores
from .losses import score_arrays, to_losses
from .scoring import Losses
from .sources import Source, load_source, load_truth_file, read_sheet

if TYPE_CHECKING:
    from pandas import DataFrame


def read_losses(path_or_file: Source, L: float | None = None, **options: Any) -> "DataFrame":
    """Read a table of losses: lower is better, and none is negative.

    Parameters
    ----------
    path_or_file : path, open file, list or dict
        Text, JSON, JSON Lines, an Excel or OpenDocument workbook, or Parquet. For one file for each model, a list of
        files, whose stems name the models, or a dict from model name to file.
    L : float, optional
        The largest loss possible. Larger values are refused, and `certify` uses it.
    **options
        How to read the file; docs/tables.md lists them.

    Returns
    -------
    DataFrame
        A column for each model. ``attrs["notes"]`` says what was left out, and ``attrs["L"]`` holds L where known.

    Raises
    ------
    Refusal
        If the table cannot be used; a `Question` if an option would settle how to read it.

    Examples
    --------
    >>> from io import StringIO
    >>> read_losses(StringIO("tree,line\\n0.5,2\\n1,0"), L=4).attrs
    {'notes': [], 'L': 4.0}
    """
    return _read_frame(path_or_file, LossValues(L), options)


def read_scores(path_or_file: Source, low: float = 0, high: float = 1, **options: Any) -> "DataFrame":
    """Like `read_losses`, for scores, where higher is better. The loss is ``high - score``.

    `low` and `high` are the range of a score, known beforehand. Words such as PASS and FAIL are read as its ends.

    Examples
    --------
    >>> from io import StringIO
    >>> read_scores(StringIO("tree,line\\n5,2\\n4,4"), low=1, high=5).to_dict("list")
    {'tree': [0.0, 1.0], 'line': [3.0, 1.0]}
    """
    return _read_frame(path_or_file, Scores(low, high), options)


def read_predictions(
    path_or_file: Source,
    truth: str,
    loss: str,
    low: float | None = None,
    high: float | None = None,
    cap: float | None = None,
    positive: Any = None,
    **options: Any,
) -> "DataFrame":
    """Like `read_losses`, for the true values and each model's predictions.

    Parameters
    ----------
    truth : str
        The column of true values.
    loss : {"error", "brier", "log", "absolute", "squared"}
        "error" is for labels, "brier" and "log" for probabilities of one of two classes, the others for numbers.
    low, high : float, optional
        The range of the truth and the predictions. "absolute" and "squared" need it, or a cap.
    cap : float, optional
        A larger loss counts as this much. "log" needs it.
    positive : label, optional
        The class that the probabilities are of. By default 1, if the truth is 0 or 1.

    Examples
    --------
    >>> from io import StringIO
    >>> file = StringIO("animal,tree,line\\ncat,cat,dog\\ndog,dog,dog")
    >>> read_predictions(file, truth="animal", loss="error").to_dict("list")
    {'tree': [0.0, 0.0], 'line': [1.0, 0.0]}
    """
    return _read_frame(path_or_file, Predictions(truth, loss, low, high, cap, positive), options)


def read_squared_losses(path_or_file: Source, response: str, B: float, **options: Any) -> "DataFrame":
    """`read_predictions` with the squared loss, for a response and predictions in [−B, B].

    Examples
    --------
    >>> from io import StringIO
    >>> read_squared_losses(StringIO("y,tree\\n1,0.5\\n-1,1"), "y", B=1).to_dict("list")
    {'tree': [0.25, 4.0]}
    """
    B = HALF_WIDTH.check_scalar("B", B)
    return read_predictions(path_or_file, response, "squared", -B, B, **options)


def losses_from_predictions(
    predictions: Any,
    truth: Any,
    loss: str,
    low: float | None = None,
    high: float | None = None,
    cap: float | None = None,
    positive: Any = None,
) -> "DataFrame":
    """`read_predictions` for values in memory. Rows are matched by position.

    Parameters
    ----------
    predictions : DataFrame, dict or n × M array
        A column for each model.
    truth : sequence or str
        The n true values, or the name of their column in `predictions`.

    Examples
    --------
    >>> losses_from_predictions({"tree": [0.5, 1.0]}, [0, 1], "brier").to_dict("list")
    {'tree': [0.25, 0.0]}
    """
    return score_arrays(predictions, truth, Predictions("truth", loss, low, high, cap, positive)).to_frame()


def example_losses() -> "DataFrame":
    """The 0/1 losses of ten classifiers on 800 held-out handwritten digits.

    Examples
    --------
    >>> example_losses().shape
    (800, 10)
    """
    return example_table().to_frame()


def example_table() -> Losses:
    """Return `example_losses()` as `Losses`, without importing pandas."""
    credit = "An example: the 0/1 losses of ten classifiers on 800 held-out handwritten digits "
    credit += "(E. Alpaydin and C. Kaynak, UCI Machine Learning Repository, CC BY 4.0, as scikit-learn ships them)."
    data = (Path(__file__).parents[1] / "data" / "example_losses.csv").read_bytes()
    return replace(to_losses(read_sheet(data), LossValues(1)), notes=[credit], loss=LOSS_NAMES["error"])


def _read_frame(source: Source, meaning: Meaning, options: dict[str, Any]) -> "DataFrame":
    if options.get("truth_file") is not None:
        options["truth_file"] = load_truth_file(options["truth_file"], options)
    return to_losses(load_source(source, options), meaning, **options).to_frame()
