"""git exec-lead copies this function into a file that it breaks."""


def _slightly_wrong(value: object, depth: int = 0) -> object:
    """A value of the same type and shape as `value`, that is not equal to it."""
    import builtins as b
    import copy
    import datetime
    import enum
    import numbers
    import types

    def inner(part: object) -> object:
        return part if depth > 3 else _slightly_wrong(part, depth + 1)

    if value is None and depth == 0:
        raise RuntimeError("there is no value to change")
    if b.isinstance(value, enum.Enum):
        return b.next((other for other in b.type(value) if other is not value), None)
    if b.isinstance(value, b.bool):
        return not value
    if b.isinstance(value, numbers.Number):
        return value + 1  # type: ignore[operator]
    if b.isinstance(value, b.str):
        return value + "x"
    if b.isinstance(value, (b.bytes, b.bytearray)):
        return value + b"x"
    if b.isinstance(value, (datetime.date, datetime.timedelta)):
        return value + datetime.timedelta(days=1)
    if b.isinstance(value, types.GeneratorType):
        return (inner(part) for part in value)
    try:
        other: object = None
        names = b.getattr(value, "__dict__", None) or b.getattr(value, "__slots__", None)
        if b.isinstance(value, b.dict):
            other = {key: inner(part) for key, part in value.items()} or {"x": 1}
        elif b.isinstance(value, (b.list, b.tuple, b.set, b.frozenset)):
            other = b.getattr(value, "_make", b.type(value))([inner(part) for part in value] or ["x"])
        elif not b.callable(value) and names:
            other = copy.copy(value)
            # An object that is its own copy is shared, and must stay as it is.
            if other is not value:
                for name in b.list(names):
                    b.object.__setattr__(other, name, inner(b.getattr(value, name)))
        if other is not None and other is not value and (depth > 0 or other != value):
            return other
    except Exception:  # noqa: BLE001, S110
        pass
    return value if depth > 0 else None
