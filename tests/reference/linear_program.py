"""Linear programs in exact rational arithmetic, by the simplex method of the Parma Polyhedra Library."""

from collections.abc import Mapping
from fractions import Fraction
from math import lcm
from typing import Any

import ppl  # type: ignore[import-not-found]

# The coefficient of each variable. Variables are numbered from 0.
Terms = Mapping[int, Fraction | int]


class Infeasible(Exception):
    pass


class LinearProgram:
    """Every variable lies between 0 and 1."""

    def __init__(self, variables: int) -> None:
        self._variables = variables
        self._problem = ppl.MIP_Problem(variables)
        for variable in map(ppl.Variable, range(variables)):
            self._problem.add_constraint(variable >= 0)
            self._problem.add_constraint(variable <= 1)

    def at_least(self, terms: Terms, bound: Fraction | int) -> None:
        self._problem.add_constraint(self._in_integers(terms, -bound)[0] >= 0)

    def at_most(self, terms: Terms, bound: Fraction | int) -> None:
        self._problem.add_constraint(self._in_integers(terms, -bound)[0] <= 0)

    def maximum(self, terms: Terms) -> Fraction:
        objective, scale = self._in_integers(terms, 0)
        self._problem.set_objective_function(objective)
        if not self._problem.is_satisfiable():
            raise Infeasible
        value = self._problem.optimal_value()
        return Fraction(int(value.numerator), int(value.denominator) * scale)

    def minimum(self, terms: Terms) -> Fraction:
        return -self.maximum({variable: -coefficient for variable, coefficient in terms.items()})

    def _in_integers(self, terms: Terms, constant: Fraction | int) -> tuple[Any, int]:
        """The library takes integers only. Gives the expression times a scale, and that scale."""
        scale = lcm(constant.denominator, *(coefficient.denominator for coefficient in terms.values()))
        coefficients = [0] * self._variables
        for variable, coefficient in terms.items():
            coefficients[variable] = coefficient.numerator * (scale // coefficient.denominator)
        return ppl.Linear_Expression(coefficients, int(constant * scale)), scale
