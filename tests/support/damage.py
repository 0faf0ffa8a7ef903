"""Seeded damage to JSON and to files."""

import copy


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


_ODD = [None, True, "", "a/../b", "\ud800", [], {}, [[]], [0, 0], {"url": "x"}, "crate.glb"]
_NUMBERS = [0, -1, 0.5, 1e-300, 1e-7, -1e9, 1e9, 1e300, 2**70]


def mutated(data, chance):
    """Changed in place."""
    for _ in range(chance.choice([1, 1, 2])):
        found = list(slots(data))
        numbers = [(held, key) for held, key in found if type(held[key]) in (int, float)]
        container, key = chance.choice(chance.choice([found, numbers]))
        held, roll = container[key], chance.random()
        if roll < 0.15:
            del container[key]
        elif roll < 0.3 and isinstance(container, list):
            container.append(copy.deepcopy(held))
        elif roll < 0.9 and type(held) in (int, float):
            container[key] = chance.choice(_NUMBERS)
        else:
            container[key] = copy.deepcopy(chance.choice(_ODD))
    return data


def spoiled(content, chance):
    """Cut off, added to, or with a few bytes overwritten, most often in its header."""
    roll, changed = chance.random(), bytearray(content)
    if roll < 0.3:
        return content[: chance.randrange(len(content))] if roll < 0.2 else content + bytes(7)
    at = chance.randrange(min(len(content), chance.choice([40, len(content)])))
    changed[at : at + 4] = chance.choice(
        [b"\xff" * 4, bytes(4), b"\0\0\xc0\x7f", chance.randbytes(4)]
    )
    return bytes(changed[: len(content)])
