"""YAML files read into typed records that refuse unknown keys."""

from __future__ import annotations

from typing import TypeVar

import yaml
from pydantic import TypeAdapter, ValidationError

from mln import InputError
from mln.files import PathArgument, read_text

Record = TypeVar("Record")


def read_yaml(path: PathArgument, record: type[Record]) -> Record:
    text = read_text(path)
    try:
        return TypeAdapter(record).validate_python(yaml.safe_load(text) or {})
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = (mark.line + 1, mark.column + 1) if mark else ()
        raise InputError(f"{error.problem}; correct the YAML", path, *place) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(
            "is not readable as YAML; remove control characters and deep nesting", path
        ) from error
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        raise InputError(f"{key}: {fault['msg']}; correct or remove that entry", path) from error
