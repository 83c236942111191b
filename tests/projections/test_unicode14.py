import re

from projections.unicode14 import DIGIT, LETTER, ascii_digits, fold, pin

KAWI_LETTER, KAWI_DIGIT = "\U00011f04", "\U00011f51"  # Both were added in Unicode 15.


def test_characters_of_later_versions_are_in_no_class_on_any_python():
    assert re.findall(f"[{LETTER}{DIGIT}]", f"я中٣-{KAWI_LETTER}{KAWI_DIGIT}") == ["я", "中", "٣"]
    assert pin(f"é{KAWI_LETTER}") == "é\ufffd"
    assert ascii_digits(f"٣５{KAWI_DIGIT}") == f"35{KAWI_DIGIT}"


def test_folding_joins_spellings_of_one_word():
    assert fold("Straße") == fold("ＳＴＲＡＳＳＥ") == "strasse"
    assert fold("e\u0301") == fold("É")
