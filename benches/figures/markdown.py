"""Tables in Markdown, and the rows that sum up ratios."""

from collections.abc import Callable, Iterable, Sequence
from statistics import geometric_mean, median

Cell = str | int | float
Row = Sequence[Cell]


def table(heads: Sequence[str], rows: Iterable[Row], labels: int = 1) -> str:
    """The first `labels` columns stand left, and the others right. Numbers are rounded to whole ones."""

    def line(row: Row) -> str:
        return "| " + " | ".join(cell if isinstance(cell, str) else f"{cell:,.0f}" for cell in row) + " |"

    rule = "|" + "---|" * labels + "--:|" * (len(heads) - labels)
    return "\n".join([line(heads), rule, *map(line, rows)])


def times(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < 3 else 1}f}x"


def summary(title: str, columns: dict[str, list[float]], worst: Callable[[list[float]], float]) -> str:
    """A table with the geometric mean, the median and the worst of each list of ratios."""
    figures: dict[str, Callable[[list[float]], float]] = {
        "Geometric mean": geometric_mean,
        "Median": median,
        "Worst": worst,
    }
    rows = ([name, *(times(figure(ratios)) for ratios in columns.values())] for name, figure in figures.items())
    return table([title, *columns], rows)
