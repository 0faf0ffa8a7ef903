import pytest

from tests.conformance.harness import adapters, differences, vector_files, with_numbers

ADAPTERS = adapters()
CASES = [
    pytest.param(vectors["rule"], case, id=f"{stem}-{case['name']}")
    for stem, vectors in vector_files().items()
    for case in vectors["cases"] or [{"name": "no cases"}]
]


@pytest.mark.parametrize(("rule", "case"), CASES)
def test_vector(rule, case):
    assert rule in ADAPTERS, f"no adapter in tests/conformance/rules knows the rule {rule!r}"
    adapter, tolerance = ADAPTERS[rule]
    given = with_numbers(case["input"])
    factor = tolerance(given) if callable(tolerance) else tolerance
    found = list(differences(adapter(given), case["expected"], factor))
    assert not found, "\n".join(found[:10])
