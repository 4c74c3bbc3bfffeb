"""Operands with their values, and models of one operator on them."""

from dataclasses import dataclass

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from bench.builder import FLOAT, INT32, Model, Type

SAME, VALID = schema.Padding.SAME, schema.Padding.VALID
Activation = schema.ActivationFunctionType

INT8 = Type("int8", 0.047, -7)
UINT8 = Type("uint8", 0.043, 121)
INT16 = Type("int16", 0.0002)
ACTIVATION_TYPES = (FLOAT, INT8, UINT8)


@dataclass(frozen=True)
class Operand:
    values: np.ndarray
    type: Type = FLOAT
    constant: bool = False


def noise(rng, shape, type=FLOAT, constant=False):
    """Bytes and quantised int16 cover their whole range; other numbers stay near zero."""
    if type.dtype in ("int8", "uint8"):
        limits = np.iinfo(type.dtype)
        values = rng.integers(limits.min, limits.max + 1, shape)
    elif type.dtype == "bool":
        values = rng.integers(0, 2, shape)
    elif type.dtype == "int16" and type.scale is not None:
        values = rng.integers(-32768, 32768, shape)
    elif type.dtype.startswith("uint"):
        values = rng.integers(0, 100, shape)
    elif type.dtype == "complex64":
        values = rng.normal(0, 2.5, shape) + 1j * rng.normal(0, 2.5, shape)
    elif type.dtype.startswith("int"):
        values = rng.integers(-50, 50, shape)
    else:
        values = rng.normal(0, 2.5, shape)
    return Operand(np.asarray(values).astype(type.dtype), type, constant)


def given(values, type=FLOAT, constant=False):
    return Operand(np.asarray(values, type.dtype), type, constant)


def ints(values, type=INT32, constant=True):
    return given(values, type, constant)


def rescaled(type, scale, shift=0):
    """A quantised type with this scale and a zero point `shift` above the middle of its range."""
    if type.scale is None:
        return type
    return Type(type.dtype, scale, shift + (128 if type.dtype == "uint8" else 0))


def host_square(model, x, shape=()):
    """x * x, by an operator that LiteRT runs and nnferry does not."""
    return model.apply("STABLEHLO_MULTIPLY", [x, x], shape=shape)


@dataclass
class Case:
    model: Model
    inputs: list


def one_operator(name, operands, type=None, options=None, version=1, outputs=1, shape=()):
    """An operand of None is omitted. `type` may be a list, and defaults to the first operand's."""
    case = Case(Model(), [])

    def add(operand):
        if operand is None:
            return -1
        if operand.constant:
            return case.model.constant(operand.values, operand.type)
        case.inputs.append(operand.values)
        return case.model.input(operand.values.shape, operand.type)

    inputs = [add(operand) for operand in operands]
    types = type if isinstance(type, list) else [type or operands[0].type] * outputs
    results = [case.model.tensor(each, shape) for each in types]
    case.model.operator(name, inputs, results, options, version)
    case.model.output(*results)
    return case
