"""Merge flags, the environment and `tickertone.toml`, in that order of precedence."""

import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from tickertone.errors import TickertoneError
from tickertone.settings.model import Settings

PREFIX = "TICKERTONE_"
DEFAULT_FILE = Path("tickertone.toml")


def load_settings(flags: Mapping[str, object] | None = None, file: Path | None = None) -> Settings:
    """Build the settings. `flags` has dotted keys, such as `kafka.topic`."""
    shape = inspect.type_info(Settings)
    leaves = dict(_leaves(shape))
    values = _read_file(file)
    _refuse_unknown(values, shape)
    for key, value in {**_from_environment(leaves), **(flags or {})}.items():
        if isinstance(leaves[key], inspect.VarTupleType):
            value = _split(value)
        *sections, name = key.split(".")
        table = values
        for section in sections:
            table = table.setdefault(section, {})
        table[name] = value
    try:
        return msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise TickertoneError(f"bad setting: {error}".replace("`$.", "`")) from error


def _read_file(file: Path | None) -> dict[str, Any]:
    if file is None and not DEFAULT_FILE.exists():
        return {}
    file = file or DEFAULT_FILE
    try:
        return tomllib.loads(file.read_text("utf-8-sig"))
    except ValueError as error:
        raise TickertoneError(f"{file} is not valid TOML: {error}") from error


def _split(value: Any) -> list[str]:
    """Lists are comma-separated outside the file, and their flags can be repeated."""
    given = [value] if isinstance(value, str) else value
    return [item.strip() for part in given for item in part.split(",") if item.strip()]


def _leaves(shape: inspect.Type, path: str = "") -> Iterator[tuple[str, inspect.Type]]:
    shape = _bare(shape)
    if isinstance(shape, inspect.StructType):
        for field in shape.fields:
            yield from _leaves(field.type, f"{path}{field.name}.")
    else:
        yield path.rstrip("."), shape


def _bare(shape: inspect.Type) -> inspect.Type:
    """Return a type without its description, and without the None of an optional setting."""
    if isinstance(shape, inspect.UnionType) and len(shape.types) == 2 and shape.includes_none:
        return _bare(shape.types[0])
    return shape.type if isinstance(shape, inspect.Metadata) else shape


def _from_environment(keys: Iterable[str]) -> dict[str, object]:
    known = {key.upper().replace(".", "_"): key for key in keys}
    found: dict[str, object] = {}
    for variable, value in os.environ.items():
        name = variable.removeprefix(PREFIX)
        if name == variable or not value:
            continue
        if name in known:
            found[known[name]] = value
        elif near := _meant(name, list(known)):
            raise TickertoneError(f"unknown setting {variable}: did you mean {PREFIX}{near[0]}?")
    return found


def _meant(name: str, known: list[str]) -> list[str]:
    """Only near misses count, for Kubernetes adds variables named after a service."""
    unsectioned = [each for each in known if each.endswith(f"_{name}") and name != "PORT"]
    return unsectioned or get_close_matches(name, known, 1, cutoff=0.85)


def _refuse_unknown(value: object, shape: inspect.Type, path: str = "") -> None:
    shape = _bare(shape)
    if isinstance(shape, inspect.StructType):
        if not isinstance(value, dict):
            raise TickertoneError(f"bad setting: {path.rstrip('.')} must be a table")
        fields = {field.name: field.type for field in shape.fields}
        for name, inner in value.items():
            if name not in fields:
                if name in Settings.__struct_fields__:
                    raise TickertoneError(
                        f"unknown setting {path}{name}: put {name} above the first [table]"
                    )
                names = [*fields, *(key for key, _ in _leaves(shape))]
                nearest = get_close_matches(name, names, 1, cutoff=0)
                hint = f": did you mean {path}{nearest[0]}?" if nearest else ""
                raise TickertoneError(f"unknown setting {path}{name}{hint}")
            _refuse_unknown(inner, fields[name], f"{path}{name}.")
    elif isinstance(shape, inspect.DictType) and isinstance(value, dict):
        for name, inner in value.items():
            _refuse_unknown(inner, shape.value_type, f"{path}{name}.")
    elif isinstance(shape, inspect.VarTupleType) and isinstance(value, list):
        for inner in value:
            _refuse_unknown(inner, shape.item_type, path)
