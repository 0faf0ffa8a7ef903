import re

import pytest

from tests.conformance.harness import Missing, adapters, differences, vector_files, with_numbers
from tests.support.outside import ROOT

ADAPTERS = adapters()
CASES = [
    pytest.param(vectors["rule"], case, id=f"{stem}-{case['name']}")
    for stem, vectors in vector_files().items()
    for case in vectors["cases"] or [{"name": "no cases"}]
]


@pytest.mark.parametrize(("rule", "case"), CASES)
def test_a_rule_gives_what_its_vector_expects(rule, case):
    assert rule in ADAPTERS, f"no adapter in tests/conformance/rules knows the rule {rule!r}"
    adapter, tolerance = ADAPTERS[rule]
    given = with_numbers(case["input"])
    factor = tolerance(given) if callable(tolerance) else tolerance
    result = adapter(given)
    if isinstance(result, Missing):
        pytest.skip(f"{result.value}: not implemented; see docs/rules.md")
    found = list(differences(result, case["expected"], factor))
    assert not found, "\n".join(found[:10])


def test_the_manual_lists_just_what_is_not_implemented():
    page = (ROOT / "docs" / "rules.md").read_text("utf-8")
    section = page.split("## What is not implemented")[1].split("\n## ")[0]
    _heading, *listed = re.findall(r"^\| (.*?) \|", section, re.M)
    assert sorted(listed) == sorted(part.value for part in Missing)
