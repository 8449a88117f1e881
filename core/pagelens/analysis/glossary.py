"""Named measures and the line items that they are made of. The user's file adds to ours."""

import functools
import graphlib
import re
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal, get_args

from pagelens import home
from pagelens.analysis import formulas
from pagelens.errors import InputError
from pagelens_resources import FOLDER

StatementKind = Literal["income", "balance", "cash flow"]
Section = Literal["current assets", "current liabilities", "non-current liabilities"]
FUNCTIONS = ("average", "previous", "change", "optional")

_SHIPPED = FOLDER / "glossary.toml"
_TEMPLATE = FOLDER / "glossary_template.toml"


class GlossaryError(InputError):
    """The user's glossary cannot be used."""


@dataclass(frozen=True)
class Item:
    """A line of a financial statement. docs/analysis.md describes the fields."""

    names: tuple[str, ...]
    statement: StatementKind
    labels: tuple[str, ...]
    unsure: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    section: Section | None = None
    is_cost: bool = False
    add_up: bool = False
    otherwise: str | None = None


@dataclass(frozen=True)
class Measure:
    names: tuple[str, ...]
    formula: str
    kind: Literal["amount", "ratio", "percent", "days"] = "ratio"


Entry = Item | Measure
Glossary = dict[str, Entry]

_CHOICES = {
    "statement": get_args(StatementKind),
    "section": get_args(Section),
    "kind": ("amount", "ratio", "percent", "days"),
}


def user_file() -> Path:
    """The file to edit. It is made, with an example in comments, if it is not there."""
    path = home.data_folder() / _SHIPPED.name
    if not path.exists():
        path.write_bytes(_TEMPLATE.read_bytes())
    return path


def load() -> Glossary:
    """Read afresh, so that an edit counts from the next question. Raises GlossaryError."""
    path = home.data_folder() / _SHIPPED.name
    try:
        return _with_own(path.read_text("utf-8-sig") if path.exists() else "")
    except UnicodeDecodeError as error:
        raise GlossaryError(f"The glossary {path} must be saved as UTF-8.") from error
    except (OSError, ValueError) as error:
        raise GlossaryError(f"The glossary {path} cannot be used: {error}.") from error


def check(text: str) -> None:
    """Raises GlossaryError unless the text would do as the user's file."""
    try:
        _with_own(text)
    except ValueError as error:
        raise GlossaryError(f"The glossary cannot be used: {error}.") from error


def shipped() -> Glossary:
    return _with_own("")


@functools.lru_cache(2)
def _with_own(text: str) -> Glossary:
    """The user's entries come first, so that their names win."""
    own = _entries(text)
    glossary = own | {
        k: v for k, v in _entries(_SHIPPED.read_text("utf-8")).items() if k not in own
    }
    needs = {key: _needs(key, entry, glossary) for key, entry in glossary.items()}
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        raise ValueError(f"{error.args[1][0]} is defined by way of itself") from error
    return glossary


def _needs(key: str, entry: Entry, glossary: Glossary) -> list[str]:
    formula = entry.formula if isinstance(entry, Measure) else entry.otherwise
    try:
        names = [] if formula is None else formulas.names_in(formulas.parse(formula, FUNCTIONS))
    except ValueError as error:
        raise ValueError(f"the formula of {key} {error}") from error
    if unknown := [name for name in names if name not in glossary]:
        raise ValueError(f"the formula of {key} uses {unknown[0]}, which is not defined")
    return names


def _entries(text: str) -> Glossary:
    entries: Glossary = {}
    for group, tables in tomllib.loads(text).items():
        if group not in ("item", "measure") or not isinstance(tables, dict):
            raise ValueError(f"{group} must be under [item.NAME] or [measure.NAME]")
        for key, table in tables.items():
            if not re.fullmatch(r"[^\W\d]\w*", key) or not isinstance(table, dict):
                raise ValueError(f"{key} must be one word in a heading, as in [{group}.net_debt]")
            entries[key] = _entry(key, table, Item if group == "item" else Measure)
    return entries


def _entry(key: str, table: dict[str, Any], kind: type[Entry]) -> Entry:
    types = {field.name: field.type for field in fields(kind)}
    values: dict[str, Any] = {"names": (key.replace("_", " "),)}
    for name, value in table.items():
        if name not in types:
            raise ValueError(f"{key} has {name}, which is none of {', '.join(types)}")
        values[name] = _checked(value, name, types[name], f"{name} of {key}")
    required = ("statement", "labels") if kind is Item else ("formula",)
    if missing := [name for name in required if name not in values]:
        raise ValueError(f"{key} needs its {missing[0]}")
    return kind(**values)


def _checked(value: Any, name: str, expected: object, whose: str) -> Any:
    if expected == tuple[str, ...]:
        texts = value if isinstance(value, list) else [value]
        if not texts or not all(isinstance(text, str) and text.strip() for text in texts):
            raise ValueError(f"the {whose} must be a list of texts in quotation marks")
        return tuple(texts)
    if name in _CHOICES and value not in _CHOICES[name]:
        raise ValueError(f"the {whose} must be one of {', '.join(_CHOICES[name])}")
    if not isinstance(value, bool if expected is bool else str):
        form = "true or false" if expected is bool else "text in quotation marks"
        raise ValueError(f"the {whose} must be {form}")
    return value
