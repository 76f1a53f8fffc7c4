"""Named numbers and arrays in one flat array, for Python and compiled code alike.

    class Walk(Struct):
        steps: int
        x: Floats

    memory = Walk.allocate(x=10)     # a float64 array, all fields zero
    Walk(memory).steps += 1          # the same line works in a kernel

numba spends a fraction of a microsecond on each array that Python hands to a kernel, and passes
all the sizes and strides again in each inner call. A struct is one argument and one pointer, its
numbers can be changed in place, and a copy of its memory is a complete snapshot.
"""

import inspect
import math
from functools import lru_cache
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)

from affela_assets.core.lanes import WIDTH, zeros
from affela_assets.core.records import Floats, Ints
from affela_assets.core.rng import Generator

FloatMatrix = Annotated[Floats, "two dimensions"]
IntMatrix = Annotated[Ints, "two dimensions"]

_KINDS: dict[Any, tuple[str, int]] = {
    int: ("int64", 0),
    float: ("float64", 0),
    Ints: ("int64", 1),
    Floats: ("float64", 1),
    Generator: ("uint64", 1),
    IntMatrix: ("int64", 2),
    FloatMatrix: ("float64", 2),
}
_WORD = ir.IntType(64)


class Field(NamedTuple):
    """A number lies at `slot`. An array has its offset there, followed by its shape."""

    slot: int
    dtype: str
    ndim: int

    def __get__(self, struct: Any, owner: Any) -> Any:
        if not self.ndim:
            return (struct.words if self.dtype == "int64" else struct.memory).item(self.slot)
        offset, *shape = struct.words[self.slot : self.slot + 1 + self.ndim].tolist()
        return np.ndarray(shape, self.dtype, struct.memory, 8 * offset)

    def __set__(self, struct: Any, value: Any) -> None:
        if self.ndim:
            self.__get__(struct, None)[...] = value
        else:
            (struct.words if self.dtype == "int64" else struct.memory)[self.slot] = value


class Struct:
    """Subclasses declare their fields as annotations.

    Those of the last base class come first, so it can read the memory of any of its subclasses.
    """

    fields: ClassVar[dict[str, Field]] = {}
    slots: ClassVar[int] = 0

    def __init__(self, memory: Any) -> None:
        """A view of `memory`. In a kernel, that may be the array or its address."""
        self.memory = memory
        self.words = memory.view(np.int64)

    def __init_subclass__(cls) -> None:
        cls.fields, cls.slots = {}, 0
        for base in reversed(cls.__mro__[: cls.__mro__.index(Struct)]):
            for name, kind in inspect.get_annotations(base).items():
                cls.fields[name] = field = Field(cls.slots, *_KINDS[kind])
                cls.slots += 1 + field.ndim
                setattr(cls, name, field)
        compiled = _StructType(cls)
        type_callable(cls)(lambda context: lambda memory: compiled)
        lower_builtin(cls, types.Array)(_address)
        lower_builtin(cls, types.Integer)(_address)

    @classmethod
    def allocate(cls, **shapes: int | tuple[int, int]) -> Floats:
        """Memory for arrays of these shapes, which lie in the order given, on cache lines."""
        header, size = _layout(cls, **shapes)  # type: ignore[arg-type]
        memory: Floats = zeros(1, size)[0]
        memory[: cls.slots] = header
        return memory


@lru_cache(maxsize=256)
def _layout(cls: Any, /, **shapes: int | tuple[int, int]) -> tuple[Floats, int]:
    """The first slots of a new struct, and its whole size."""
    header, size = np.zeros(cls.slots, np.int64), cls.slots
    for name, given in shapes.items():
        shape, field = given if isinstance(given, tuple) else (given,), cls.fields[name]
        size += -size % WIDTH
        header[field.slot : field.slot + 1 + field.ndim] = size, *shape
        size += math.prod(shape)
    return header.view(np.float64), size


class _StructType(types.Type):
    def __init__(self, cls: type[Struct]) -> None:
        self.cls = cls
        super().__init__(name=f"Struct({cls.__module__}.{cls.__qualname__})")

    @property
    def key(self) -> Any:
        return self.cls

    def type_of(self, name: str) -> Any:
        field = self.cls.fields[name]
        item = getattr(types, field.dtype)
        return types.Array(item, field.ndim, "C") if field.ndim else item


@register_model(_StructType)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, struct: _StructType) -> None:
        super().__init__(manager, struct, _WORD.as_pointer())


@infer_getattr
class _Attributes(AttributeTemplate):
    key = _StructType

    def generic_resolve(self, struct: _StructType, name: str) -> Any:  # type: ignore[override]
        return struct.type_of(name) if name in struct.cls.fields else None


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    if isinstance(signature.args[0], types.Integer):
        return builder.inttoptr(values[0], _WORD.as_pointer())
    memory = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.bitcast(memory.data, _WORD.as_pointer())


def _item(context: Any, builder: Any, start: Any, index: Any, field: Field) -> Any:
    kind = context.get_data_type(getattr(types, field.dtype))
    return builder.bitcast(builder.gep(start, [index]), kind.as_pointer())


@lower_getattr_generic(_StructType)
def _get(context: Any, builder: Any, struct: _StructType, start: Any, name: str) -> Any:
    field = struct.cls.fields[name]
    if not field.ndim:
        return builder.load(_item(context, builder, start, _WORD(field.slot), field))
    offset, *shape = words = [
        builder.load(builder.gep(start, [_WORD(field.slot + k)])) for k in range(1 + field.ndim)
    ]
    for word in words:  # Offsets and shapes never change, so loops need not read them again.
        word.set_metadata("invariant.load", builder.module.add_metadata([]))
        word.set_metadata("range", builder.module.add_metadata([_WORD(0), _WORD(2**40)]))
    array = context.make_array(struct.type_of(name))(context, builder)
    strides = [*(builder.mul(size, _WORD(8)) for size in shape[1:]), _WORD(8)]
    data = _item(context, builder, start, offset, field)
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=8, meminfo=None)
    return array._getvalue()


@lower_setattr_generic(_StructType)
def _set(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    struct, given = signature.args
    field = struct.cls.fields[name]
    if field.ndim:
        raise TypeError(f"the array {name} cannot be replaced; write to its items")
    value = context.cast(builder, values[1], given, struct.type_of(name))
    builder.store(value, _item(context, builder, values[0], _WORD(field.slot), field))
