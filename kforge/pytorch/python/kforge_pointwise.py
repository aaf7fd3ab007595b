"""Operators that work element by element, with PyTorch's broadcasting, promotion and NaNs."""

import re
from collections.abc import Sequence
from typing import Any

import torch
from kforge_code import C_TYPES, Unlowered, is_floating, literal
from kforge_fusion import Cost, Tensor, Writer, tensor_of
from kforge_index import Point
from kforge_rules import Call, rule
from kforge_views import broadcast_point, expand

Operand = Tensor | float

# In a formula, {0} and so on are the operands, and {f} ends the name of a function for floats.
LIBRARY = (
    "exp exp2 expm1 log log2 log10 log1p sqrt sin cos tan asin acos atan sinh cosh tanh asinh "
    "acosh atanh erf erfc"
)
MAXIMUM = "{0} > {1} || {0} != {0} ? {0} : {1}"
MINIMUM = "{0} < {1} || {0} != {0} ? {0} : {1}"
FORMULAS = {name: name + "{f}({0})" for name in LIBRARY.split()} | {
    "mul": "{0} * {1}",
    "neg": "-{0}",
    "abs": "fabs{f}({0})",
    "sign": "({0} > 0) - ({0} < 0)",
    "reciprocal": "1 / {0}",
    "rsqrt": "1 / sqrt{f}({0})",
    "sigmoid": "1 / (1 + exp{f}(-{0}))",
    "relu": "{0} < 0 ? 0 : {0}",
    "floor": "floor{f}({0})",
    "ceil": "ceil{f}({0})",
    "trunc": "trunc{f}({0})",
    "round.default": "rint{f}({0})",
    "atan2": "atan2{f}({0}, {1})",
    "hypot": "hypot{f}({0}, {1})",
    "copysign": "copysign{f}({0}, {1})",
    "fmod": "fmod{f}({0}, {1})",
    "maximum": MAXIMUM,
    "minimum": MINIMUM,
    "bitwise_and": "{0} & {1}",
    "bitwise_or": "{0} | {1}",
    "bitwise_xor": "{0} ^ {1}",
    "bitwise_not": "~{0}",
    "logical_and": "{0} && {1}",
    "logical_or": "{0} || {1}",
    "logical_xor": "{0} != {1}",
    "logical_not": "!{0}",
}
FOR_INTEGERS = {"abs": "{0} < 0 ? -{0} : {0}", "fmod": "{0} % {1}"} | dict.fromkeys(
    ("floor", "ceil", "trunc", "round.default"), "{0}"
)
FOR_BOOLS = {"bitwise_not": "!{0}", "mul": "{0} && {1}"}
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
POWERS = {
    0: "1",
    1: "{0}",
    2: "{0} * {0}",
    3: "{0} * {0} * {0}",
    0.5: "sqrt{f}({0})",
    -0.5: "1 / sqrt{f}({0})",
    -1: "1 / {0}",
    -2: "1 / ({0} * {0})",
}
OTHER_SIGN = "{0} != 0 && ({0} < 0) != ({1} < 0)"  # of a remainder and its divisor


def constant(value: float, dtype: str, shape: Sequence[int] = ()) -> Tensor:
    return tensor_of(shape, dtype, lambda *_: literal(value, dtype), Cost.VIEW)


def formula(text: str, dtype: str, *operands: Tensor) -> Tensor:
    """The operands keep their types."""
    shape = torch.broadcast_shapes(*(operand.shape for operand in operands))

    def element(writer: Writer, point: Point) -> str:
        values = [writer.read(at, broadcast_point(point, at.shape)) for at in operands]
        return writer.let(dtype, text.format(*values, f="f" if dtype == "float32" else ""))

    return tensor_of(shape, dtype, element, Cost.COSTLY if re.search("{f}|/", text) else Cost.CHEAP)


def cast(x: Operand, dtype: str) -> Tensor:
    if not isinstance(x, Tensor):
        return constant(x, dtype)
    if x.dtype == dtype:
        return x
    return formula("{0} != 0" if dtype == "bool" else f"({C_TYPES[dtype]}){{0}}", dtype, x)


def apply(text: str, dtype: str, *operands: Operand) -> Tensor:
    """The operands are first converted to the result's type."""
    return formula(text, dtype, *(cast(operand, dtype) for operand in operands))


def common_type(a: Operand, b: Operand) -> str:
    def sample(x: Operand) -> Any:
        if not isinstance(x, Tensor):
            return x
        return torch.empty([1] if x.shape else [], dtype=getattr(torch, x.dtype))

    return str(torch.result_type(sample(a), sample(b))).removeprefix("torch.")


@rule(" ".join(FORMULAS))
def by_formula(call: Call) -> Tensor:
    special = {} if is_floating(call.dtype) else FOR_INTEGERS
    special = special | FOR_BOOLS if call.dtype == "bool" else special
    return apply(special.get(call.name, FORMULAS[call.name]), call.dtype, *call.values)


@rule(" ".join(COMPARISONS))
def compared(call: Call) -> Tensor:
    dtype = common_type(*call.values)
    operands = (cast(value, dtype) for value in call.values)
    return formula(f"{{0}} {COMPARISONS[call.name]} {{1}}", "bool", *operands)


@rule("add sub rsub")
def added(call: Call) -> Tensor:
    a, b = call.values[1::-1] if call.name == "rsub" else call.values[:2]
    b = b if call["alpha"] in (None, 1) else apply("{0} * {1}", call.dtype, b, call["alpha"])
    return apply("{0} + {1}" if call.name == "add" else "{0} - {1}", call.dtype, a, b)


def truncated_rest(a: Operand, b: Operand, dtype: str) -> Tensor:
    return apply(FORMULAS["fmod"] if is_floating(dtype) else FOR_INTEGERS["fmod"], dtype, a, b)


def floor_quotient(a: Operand, b: Operand, dtype: str) -> Tensor:
    """As in Python, it follows from the exact remainder and not from the rounded quotient."""
    rest = truncated_rest(a, b, dtype)
    quotient = apply(f"({{2}} - {{0}}) / {{1}} - ({OTHER_SIGN})", dtype, rest, b, a)
    if not is_floating(dtype):
        return quotient
    return apply("{1} == 0 ? {0} / {1} : rint{f}({2})", dtype, a, b, quotient)


@rule("div floor_divide")
def divided(call: Call) -> Tensor:
    a, b = call.values[:2]
    if call.name == "floor_divide" or call["rounding_mode"] == "floor":
        return floor_quotient(a, b, call.dtype)
    cut = call["rounding_mode"] and is_floating(call.dtype)
    return apply("trunc{f}({0} / {1})" if cut else "{0} / {1}", call.dtype, a, b)


@rule("remainder")
def remainder(call: Call) -> Tensor:
    a, b = call.values
    rest = truncated_rest(a, b, call.dtype)
    return apply(OTHER_SIGN + " ? {0} + {1} : {0}", call.dtype, rest, b)


@rule("pow")
def power(call: Call) -> Tensor:
    base, exponent = call.values
    if exponent in POWERS:
        return apply(POWERS[exponent], call.dtype, base)
    if not is_floating(call.dtype):
        raise Unlowered("it raises integers to a power above 3")
    return apply("pow{f}({0}, {1})", call.dtype, base, exponent)


@rule("clamp clamp_min clamp_max")
def clamped(call: Call) -> Tensor:
    x = call.input
    for bound, text, sign in ((call["min"], MAXIMUM, "<"), (call["max"], MINIMUM, ">")):
        if bound is not None:
            is_number = not isinstance(bound, Tensor) and bound == bound
            text = f"{{0}} {sign} {{1}} ? {{1}} : {{0}}" if is_number else text
            x = apply(text, call.dtype, x, bound)
    return x


@rule("where")
def chosen(call: Call) -> Tensor:
    test, a, b = call.values
    return formula("{0} ? {1} : {2}", call.dtype, test, cast(a, call.dtype), cast(b, call.dtype))


@rule("_to_copy copy prims.convert_element_type")
def converted(call: Call) -> Tensor:
    return expand(cast(call["src"] or call.input, call.dtype), call.shape)


@rule(
    "full full_like new_full fill.Scalar scalar_tensor ones ones_like new_ones zeros zeros_like "
    "new_zeros zero empty empty_like new_empty empty_strided empty_permuted"
)
def filled(call: Call) -> Tensor:
    given = (call[name] for name in ("fill_value", "value", "s") if call[name] is not None)
    return constant(next(given, "ones" in call.name), call.dtype, call.shape)


@rule("prims.iota")
def counted(call: Call) -> Tensor:
    def element(writer: Writer, point: Point) -> str:
        return writer.let(call.dtype, point[0] * call["step"] + call["start"])

    return tensor_of(call.shape, call.dtype, element, Cost.CHEAP)
