"""Exact arithmetic, so that no sum is left to a model."""

import ast
import operator
import re
from collections.abc import Callable
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import Annotated

from pydantic import Field

from tools.core.context import Context
from tools.core.tool import tool
from tools.lookups.views import View
from tools.values.result import Refusal
from tools.values.text import _

DECIMAL_PLACES = 6

_OPERATORS: dict[type[ast.operator], Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_SIGNS = str.maketrans("×÷−\n", "*/- ", "$€£¥")
_NOT_ARITHMETIC = _("I can calculate only with numbers, + - * / and brackets.")
_ADVICE = "Write decimals with a point, and 10% of 50 as 50 * 0.10."


class CalculationView(View, frozen=True):
    result: str
    rounded: bool = False


@tool(effect="read")
async def calculate(
    context: Context,
    expression: Annotated[str, Field(max_length=500, description="Such as (19.99 + 5) * 2.")],
) -> CalculationView:
    """Do exact arithmetic with + - * / and brackets. Use it for every sum or difference of amounts."""
    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", expression.translate(_SIGNS)).strip()
    if not re.fullmatch(r"[0-9.+\-*/() ]+", text):
        raise Refusal(_NOT_ARITHMETIC, _ADVICE)
    try:
        exact = _evaluate(ast.parse(text, mode="eval").body, text)
    except (SyntaxError, RecursionError):
        raise Refusal(_NOT_ARITHMETIC, _ADVICE) from None
    except ZeroDivisionError:
        raise Refusal(_("That divides by zero.")) from None

    shown = round(exact, DECIMAL_PLACES)
    with localcontext(prec=len(text) + 2 * DECIMAL_PLACES):
        result = f"{Decimal(shown.numerator) / shown.denominator:f}"
    # One decimal is nearly always money: 12.5 reads as 12.50.
    return CalculationView(result=re.sub(r"\.\d$", r"\g<0>0", result), rounded=shown != exact)


def _evaluate(node: ast.expr, text: str) -> Fraction:
    match node:
        case ast.Constant(value=int() | float()):
            return Fraction(text[node.col_offset : node.end_col_offset])  # the digits, not their float
        case ast.UnaryOp(op=ast.USub()):
            return -_evaluate(node.operand, text)
        case ast.UnaryOp(op=ast.UAdd()):
            return _evaluate(node.operand, text)
        case ast.BinOp() if type(node.op) in _OPERATORS:
            return _OPERATORS[type(node.op)](_evaluate(node.left, text), _evaluate(node.right, text))
    raise Refusal(_NOT_ARITHMETIC, _ADVICE)
