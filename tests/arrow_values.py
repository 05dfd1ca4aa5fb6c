"""Every Arrow type that Parquet stores, with its extreme values and any others."""

from decimal import Decimal

import pyarrow as pa
from hypothesis import strategies as st

ROWS = 6
_DAY = 86_400
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_MOMENTS = [
    253_402_300_799,  # the last second of 9999
    -62_135_596_800,  # the first of the year 1
    1_698_539_400,  # 02:30 in Oslo, on a night when clocks went back
    1_698_543_000,  # 02:30 again
]


def _integers(low, high):
    return [low, high, 0, 1, low + 1, high - 1], st.integers(low, high)


def _signed(bits):
    return _integers(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


def _floats(bits, largest, smallest):
    return [largest, smallest, -0.0, float("nan"), float("inf")], st.floats(width=bits)


def _decimals(digits, scale):
    extremes, any_other = _integers(1 - 10**digits, 10**digits - 1)

    def scaled(number):
        return Decimal(f"{number}e{-scale}")

    return list(map(scaled, extremes)), any_other.map(scaled)


def _moments(unit):
    extremes, any_other = _signed(64)
    moments = [second * _PER_SECOND[unit] for second in _MOMENTS]
    return extremes + [moment for moment in moments if abs(moment) < 2**63], any_other


_TEXTS = ["", " ", "\0", "=1+1", "null", "é火😀" * 9], st.text()
_BYTES = [b"", b"\xff\0", bytes(range(256))], st.binary()
_SIXTEEN = [b"\xff" * 16, bytes(16)], st.binary(min_size=16, max_size=16)
_ZONES = None, "UTC", "Europe/Oslo", "-09:30"

LEAVES = {
    pa.null(): ([None], st.none()),
    pa.bool_(): ([True, False], st.booleans()),
    **{getattr(pa, f"int{bits}")(): _signed(bits) for bits in (8, 16, 32, 64)},
    **{getattr(pa, f"uint{bits}")(): _integers(0, 2**bits - 1) for bits in (8, 16, 32, 64)},
    pa.float16(): _floats(16, 65504.0, 2.0**-24),
    pa.float32(): _floats(32, 3.4028234663852886e38, 2.0**-149),
    pa.float64(): _floats(64, 1.7976931348623157e308, 5e-324),
    pa.decimal32(9, 2): _decimals(9, 2),
    pa.decimal64(18, 0): _decimals(18, 0),
    pa.decimal128(38, 38): _decimals(38, 38),
    pa.decimal256(76, 10): _decimals(76, 10),
    pa.date32(): _signed(32),
    pa.time32("ms"): _integers(0, _DAY * 10**3 - 1),
    **{pa.time64(unit): _integers(0, _DAY * _PER_SECOND[unit] - 1) for unit in ("us", "ns")},
    **{pa.duration(unit): _signed(64) for unit in _PER_SECOND},
    **{pa.timestamp(u, zone): _moments(u) for u in ("ms", "us", "ns") for zone in _ZONES},
    **dict.fromkeys([pa.string(), pa.large_string(), pa.string_view()], _TEXTS),
    **dict.fromkeys([pa.binary(), pa.large_binary(), pa.binary_view()], _BYTES),
    pa.binary(16): _SIXTEEN,
}


def extreme_columns():
    """As many tables' worth of leaves as it takes to show each extreme value once."""
    for start in (0, ROWS - 1):
        yield {
            kind: [*(values * ROWS * 2)[start : start + ROWS - 1], None]
            for kind, (values, _) in LEAVES.items()
        }


def any_columns():
    cells = {
        kind: st.lists(st.none() | values, min_size=ROWS, max_size=ROWS)
        for kind, (_, values) in LEAVES.items()
    }
    return st.fixed_dictionaries(cells)


def table_of(columns):
    """Each leaf alone, and inside every kind of container."""
    leaves = {str(kind): pa.array(cells, kind) for kind, cells in columns.items()}
    arrays, ends = dict(leaves), [0, 2, 2, None, 3, 5, ROWS]
    for name, leaf in leaves.items():
        arrays[f"list of {name}"] = pa.ListArray.from_arrays(ends, leaf)
    texts, moments = leaves["string"], leaves["timestamp[us, tz=Europe/Oslo]"]
    record = pa.StructArray.from_arrays([moments, leaves["double"], texts], ["at", "x", "text"])
    pairs = pa.FixedSizeListArray.from_arrays(pa.concat_arrays([leaves["float"]] * 2), 2)
    arrays |= {
        "struct": record,
        "repeated names": pa.StructArray.from_arrays([texts, leaves["int64"]], ["a", "a"]),
        "large list": pa.LargeListArray.from_arrays(ends, record),
        "list view": pa.ListViewArray.from_arrays([3, 0, 0, 1, 5, 2], [1, 2, 0, 3, 1, 1], moments),
        "fixed list": pairs,
        "map": pa.MapArray.from_arrays(ends, pa.array([*"aabcde"]), leaves["time64[ns]"]),
        "dictionary": texts.dictionary_encode(),
        "list of categories": pa.ListArray.from_arrays(ends, texts.dictionary_encode()),
        "random key": pa.ExtensionArray.from_storage(pa.uuid(), leaves["fixed_size_binary[16]"]),
        "json": pa.ExtensionArray.from_storage(pa.json_(), texts),
        "bool8": pa.ExtensionArray.from_storage(pa.bool8(), leaves["int8"]),
        "tensor": pa.ExtensionArray.from_storage(pa.fixed_shape_tensor(pa.float32(), [2]), pairs),
    }
    return pa.table(arrays)


def raw(scalar):
    """A cell in a form that compares exactly, with no date or float of Python's in between."""
    if not scalar.is_valid:
        return None
    if isinstance(scalar, pa.ExtensionScalar | pa.DictionaryScalar):
        return raw(scalar.value)
    if pa.types.is_struct(scalar.type):
        return [raw(scalar[at]) for at in range(scalar.type.num_fields)]
    if pa.types.is_nested(scalar.type):
        return list(map(raw, scalar.values))
    return scalar.value if pa.types.is_temporal(scalar.type) else repr(scalar.as_py())
