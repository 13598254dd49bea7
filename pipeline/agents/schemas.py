"""Answer schemas as a model sees them, and validation errors as it can act on them."""

from functools import cache
from typing import Any, cast

from pydantic import BaseModel, ValidationError


@cache
def plain_schema(shape: type[BaseModel], *, all_required: bool = False) -> dict[str, Any]:
    """The JSON schema without references or titles. Callers must not change it."""
    schema = shape.model_json_schema()
    definitions: dict[str, Any] = schema.pop("$defs", {})

    def simplify(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            node = {**definitions[node["$ref"].rpartition("/")[2]], **node}
        plain = {key: value for key, value in node.items() if key not in ("$ref", "title", "default")}
        if "properties" in plain:
            plain["properties"] = {name: simplify(field) for name, field in plain["properties"].items()}
            if all_required:
                plain["required"] = list(plain["properties"])
        if "items" in plain:
            plain["items"] = simplify(cast("dict[str, Any]", plain["items"]))
        return plain

    return simplify(schema)


def explain(error: ValidationError) -> str:
    problems = [
        f"{'.'.join(map(str, problem['loc'])) or 'the answer'}: {problem['msg']}" for problem in error.errors()[:8]
    ]
    return "; ".join(problems)
