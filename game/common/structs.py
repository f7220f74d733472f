"""The base of every value that is stored or sent as JSON."""

import msgspec


class JsonStruct(msgspec.Struct, rename="camel", gc=False):
    """A typed record whose JSON field names are camelCase.

    JSON has no cycles, so `gc=False` saves the garbage collector from tracking the many instances on a busy site.
    """


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()
