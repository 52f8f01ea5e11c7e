"""Exact optimal transport between two samples whose points have equal weights."""

from math import lcm

import numpy as np
from scipy.optimize import linear_sum_assignment, linprog
from scipy.sparse import csc_array

from anxdb.arrays import Bools, Floats

LARGEST_ASSIGNMENT = 600
# These three set only the speed. A solution uses about one route for each point.
ROUTES_PER_POINT = 3
SMOOTHING = (1, 0.3, 0.1, 0.03, 0.01, 0.004, 0.0015, 0.0005)
SINKHORN_ITERATIONS = 60
# HiGHS's own tolerance, in units of the mean cost.
TOLERANCE = 1e-7


def transport_cost(cost: Floats) -> float:
    """The least mean cost of moving mass spread evenly over the rows to be spread evenly over the columns."""
    rows, columns = cost.shape
    size = lcm(rows, columns)
    if size <= max(LARGEST_ASSIGNMENT, rows, columns):
        # With points repeated until both sides are as many, some best plan pairs them off (Birkhoff 1946).
        square = cost.repeat(size // rows, axis=0).repeat(size // columns, axis=1)
        return float(square[linear_sum_assignment(square)].mean())
    scale = float(cost.mean())
    return scale * _by_column_generation(cost / scale) if scale else 0.0


def _by_column_generation(cost: Floats) -> float:
    """Solve on the likeliest routes, and add others until the dual prices show that none would help.

    HiGHS would take seconds over all of them.
    """
    rows, columns = cost.shape
    reduced = _reduced_costs(cost)
    # Nearly equal points, as from flat EDA, would all pick the same routes. The noise is only in that pick.
    noise = np.random.default_rng(0).random(cost.shape)
    routes = _cheapest(reduced + SMOOTHING[-1] * noise)
    # The north-west corner rule's routes make sure that there is a solution.
    shares = np.union1d(np.arange(rows) * columns, np.arange(columns) * rows)
    routes[shares // columns, shares // rows] = True
    masses = np.repeat([columns, rows], [rows, columns])
    while True:
        source, target = np.nonzero(routes)
        ends = np.column_stack([source, rows + target]).ravel()
        balance = csc_array((np.ones(len(ends)), ends, np.arange(0, len(ends) + 1, 2)))
        plan = linprog(reduced[routes], A_eq=balance, b_eq=masses, options={"presolve": False})
        if not plan.success:
            raise ArithmeticError(plan.message)
        prices = plan.eqlin.marginals
        extra_cost = np.where(routes, np.inf, reduced - prices[:rows, None] - prices[rows:])
        if extra_cost.min() > -TOLERANCE:
            return float(cost[routes] @ plan.x / (rows * columns))
        routes |= _cheapest(np.where(extra_cost < 0, extra_cost * noise, extra_cost))


def _reduced_costs(cost: Floats) -> Floats:
    """The costs less Sinkhorn's estimate of each point's price (Cuturi 2013), which moves no best plan."""
    rows, columns = cost.shape
    cost = cost - cost.min(axis=1, keepdims=True)
    cost -= cost.min(axis=0)
    typical = float(np.median(cost)) or 1.0
    for share in SMOOTHING:
        smoothing = share * typical
        # Clipped, so that no row or column underflows to zero.
        kernel = np.exp(np.clip(cost / -smoothing, -50, 50))
        column_scale = np.ones(columns)
        for _ in range(SINKHORN_ITERATIONS):
            row_scale = 1 / (kernel @ column_scale)
            column_scale = rows / columns / (row_scale @ kernel)
        cost -= smoothing * (np.log(row_scale)[:, None] + np.log(column_scale))
    return np.asarray(cost)


def _cheapest(cost: Floats) -> Bools:
    """The cheapest few routes of each row and of each column, and the cheapest of all."""
    chosen = np.zeros(cost.shape, bool)
    for axis in (0, 1):
        places = np.argsort(cost, axis=axis).take(range(min(ROUTES_PER_POINT, cost.shape[axis])), axis=axis)
        np.put_along_axis(chosen, places, values=True, axis=axis)
    count = min(ROUTES_PER_POINT * sum(cost.shape), cost.size - 1)
    chosen.flat[np.argpartition(cost, count, axis=None)[:count]] = True
    return chosen
