"""Findings that must not follow the interpreter, or the program that hosts the rules."""

import decimal
import pkgutil
import re
from importlib import import_module

import pytest

from projections.values import v2
from projections.values.v2.words import is_digits, is_small_letters
from tests.support.conversation import served


def test_no_pattern_follows_the_interpreters_unicode_tables():
    for module in pkgutil.iter_modules(v2.__path__):
        for name, each in vars(import_module(f"{v2.__name__}.{module.name}")).items():
            if isinstance(each, re.Pattern) and not each.flags & re.ASCII:
                assert not (each.flags & re.IGNORECASE or re.search(r"\\[bBdDsSwW]", each.pattern)), name


def test_digits_and_small_letters_are_those_of_unicode_14():
    assert [is_digits(each) for each in ("12", "٣", "\U00011f51")] == [True, True, False]
    assert [is_small_letters(each) for each in ("é_1", "Ab", "\u10fc", "\U0001df25")] == [
        True,
        False,
        False,
        False,
    ]


@pytest.mark.parametrize("traps", [[], [decimal.Inexact]])
def test_the_hosts_decimal_context_changes_no_finding(traps):
    with decimal.localcontext(decimal.Context(prec=4, traps=traps)):
        assert served({"net": 1412.41, "due": {"tax": 268.36}}).flags("The total is $1,680.77.") == []
        assert served({"size": 108074182400}).flags("It is 100 GiB.") == []
