"""What is wrong with a value, in a user's words."""

from pydantic_core import ErrorDetails

_NUMBER = "must be a number"
_WHOLE = "must be a whole number"
_YES_OR_NO = "must be true or false"
_LIST = "must be a list"
_OBJECT = "must be an object, with names and values"
# By the type of pydantic's error, filled in from its context.
_WORDING = {
    "missing": "is needed",
    "extra_forbidden": "is not known here. Check its spelling",
    "less_than_equal": "must be at most {le}",
    "less_than": "must be less than {lt}",
    "greater_than_equal": "must be at least {ge}",
    "greater_than": "must be more than {gt}",
    "string_too_long": "is too long. Keep it to {max_length} characters",
    "string_too_short": "must have {min_length} or more characters",
    "too_long": "has {actual_length} entries, and can have {max_length}",
    "too_short": "needs {min_length} or more entries",
    "enum": "must be {expected}",
    "literal_error": "must be {expected}",
    "string_type": "must be text",
    "string_pattern_mismatch": "has characters that are not allowed",
    "int_parsing_size": "is too large",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), _WHOLE),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), _NUMBER),
    **dict.fromkeys(("bool_type", "bool_parsing"), _YES_OR_NO),
    **dict.fromkeys(("list_type", "tuple_type"), _LIST),
    **dict.fromkeys(("dict_type", "model_type", "model_attributes_type"), _OBJECT),
}


def plain_fault(fault: ErrorDetails, place: str) -> str:
    """`place` is what the user calls the value."""
    context = fault.get("ctx", {})
    if (wording := _WORDING.get(fault["type"])) is None:
        message = fault["msg"].removeprefix("Value error, ")
        return f"{place}: {message}" if place else message
    values = {name: _number(value) for name, value in context.items()}
    return f"{place or 'The value'} {wording.format(**values)}."


def _number(value: object) -> object:
    return f"{value:,}".removesuffix(".0") if isinstance(value, int | float) else value
