"""Between Python's field names and the vectors' keys."""

import re


def camel_keys(fields):
    return {re.sub("_(.)", lambda found: found[1].upper(), name): fields[name] for name in fields}


def snake_keys(keys):
    return {re.sub("[A-Z]", lambda found: f"_{found[0].lower()}", key): keys[key] for key in keys}
