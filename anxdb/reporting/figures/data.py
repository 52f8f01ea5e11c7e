"""Figures 4 to 9 of Sahu, Gupta and Lone (2025): questionnaires, t-SNE maps, distances and importances."""

from statistics import mean

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from anxdb.reporting.figures.style import (
    COLOURS,
    GREY,
    WIDTH_INCHES,
    FigureRows,
    Palette,
    grouped,
    panels,
    short,
    title,
    values,
)

CLASS_COLOURS = {1: COLOURS[6], 0: COLOURS[5]}
MOST_FEATURES = 60


def questionnaire_bars(rows: FigureRows, palette: Palette) -> Figure:
    """A panel of items for each dataset, and one of their means."""
    datasets = grouped([row for row in rows if row["item"] is not None], "dataset")
    figure, axes = panels(len(datasets) + 1, height=2.0)
    for place, (dataset, items) in enumerate(datasets.items()):
        _class_bars(axes[place], items, "item")
        title(axes[place], place, short(dataset))
    _class_bars(axes[-1], [row for row in rows if row["item"] is None], "dataset")
    title(axes[-1], len(datasets), "Mean of all questions")
    return figure


def _class_bars(axes: Axes, rows: FigureRows, column: str) -> None:
    names = list(grouped(rows, column))
    for label, members in sorted(grouped(rows, "label").items(), reverse=True):
        axes.bar(
            [names.index(row[column]) + (-0.19 if label else 0.19) for row in members],
            values(members, "mean"),
            0.36,
            yerr=[row["standard_error"] or 0 for row in members],
            error_kw={"linewidth": 0.7},
            color=CLASS_COLOURS[label],
            label=short(" or ".join(grouped(members, "class"))),
        )
    axes.set_xticks(range(len(names)), map(short, names), rotation=90 if len(names) > 8 else 0)
    low, high = min(0, *values(rows, "low")), max(values(rows, "high"))
    axes.set(ylabel="Mean points", ylim=(low, high + 0.12 * (high - low)))
    axes.legend(loc="upper right", ncols=2, borderaxespad=0, handlelength=1, columnspacing=1)


def tsne_maps(rows: FigureRows, palette: Palette) -> Figure:
    """A map for each feature set, with a colour and a shape for each dataset."""
    maps = grouped(rows, "feature_set")
    figure, axes = panels(len(maps), height=2.2 if len(maps) in (3, 5, 6) else 3.0)
    for place, (feature_set, points) in enumerate(maps.items()):
        for dataset, own in grouped(points, "dataset").items():
            mark = {"color": palette.colour(dataset), "marker": palette.marker(dataset), "linewidth": 0}
            axes[place].scatter(values(own, "x"), values(own, "y"), s=9, alpha=0.75, **mark)  # type: ignore[arg-type]
        axes[place].set(xticks=[], yticks=[])
        axes[place].spines[:].set(visible=True, color="#bbbbbb")
        title(axes[place], place, short(feature_set))
    datasets = list(grouped(sorted(rows, key=lambda row: row["place"]), "dataset"))
    keys = [
        Line2D([], [], color=palette.colour(each), marker=palette.marker(each), ls="") for each in datasets
    ]
    if len(maps) == 5:
        figure.legend(keys, map(short, datasets), loc="center", bbox_to_anchor=(5 / 6, 0.24), fontsize=8.5)
    else:
        figure.legend(
            keys, map(short, datasets), loc="outside lower center", ncols=3 if len(maps) == 1 else 5
        )
    return figure


def distance_bars(rows: FigureRows, palette: Palette) -> Figure:
    """A row for each pair of datasets, and a column of bars for each feature set."""
    pairs = list(dict.fromkeys((row["first_dataset"], row["second_dataset"]) for row in rows))
    sets = sorted(grouped(rows, "feature_set").items())
    figure = Figure((min(WIDTH_INCHES, 2.4 + 1.4 * len(sets)), 0.95 + 0.22 * len(pairs)))
    axes = figure.subplots(1, len(sets), sharex=True, sharey=True, squeeze=False)[0]
    for panel, (feature_set, own) in zip(axes, sets, strict=True):
        places = [pairs.index((row["first_dataset"], row["second_dataset"])) for row in own]
        bars = panel.barh(places, values(own, "otdd"), 0.65, color=COLOURS[0])
        panel.bar_label(bars, fmt="%.1f", padding=2, fontsize=7)
        for place in sorted(set(range(len(pairs))) - set(places)):
            panel.text(0, place, " not in both", va="center", color=GREY, fontsize=6.5)
        panel.set_title(short(feature_set))
        panel.tick_params(axis="y", length=0)
    axes[0].set_yticks(range(len(pairs)), [f"{short(first)} and {short(second)}" for first, second in pairs])
    axes[0].set(ylim=(len(pairs) - 0.4, -0.6), xlim=(0, 1.3 * max(values(rows, "otdd")) or 1))
    figure.supxlabel("Optimal transport dataset distance", fontsize=8)
    return figure


def importance_dots(rows: FigureRows, palette: Palette) -> Figure:
    """The study's own datasets in one panel and the others in a second, each sorted by its first dataset."""
    sides = [(side, _leading_features(side)) for side in grouped(rows, "home").values()]
    longest = max(len(features) for _, features in sides)
    figure = Figure((WIDTH_INCHES * (1 if len(sides) > 1 else 0.6), 1.3 + 0.125 * longest))
    for place, (side, features) in enumerate(sides):
        axes = figure.add_subplot(1, len(sides), place + 1)
        for dataset, own in grouped(side, "dataset").items():
            shown = [row for row in own if row["feature"] in features]
            axes.plot(
                values(shown, "importance"),
                [features.index(row["feature"]) for row in shown],
                palette.marker(dataset),
                color=palette.colour(dataset),
                markersize=3.6,
                markeredgewidth=0,
                clip_on=False,
                label=short(dataset),
            )
        axes.set_yticks(np.arange(len(features)), features, fontsize=6.5)
        axes.set(xlabel="Gini importance", xlim=(0, None), ylim=(len(features) - 0.3, -0.7))
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="y")
        axes.legend(loc="lower right", frameon=True, edgecolor="#dddddd", framealpha=0.9)
        if len(sides) > 1:
            title(axes, place, "The study's own cohort" if side[0]["home"] else "Other cohorts")
    return figure


def _leading_features(rows: FigureRows) -> list[str]:
    features = grouped(rows, "feature")
    leading = sorted(features, key=lambda name: -mean(values(features[name], "importance")))[:MOST_FEATURES]
    return [name for name in features if name in leading]
