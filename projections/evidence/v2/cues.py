"""The phrases by which a source holds back from its own words. Most are English.

They are matched against `flat` text: folded words with a space on each side, and a comma for any punctuation.
"""

import re
from collections.abc import Iterable

from projections.evidence.v1.alignment import Word
from projections.evidence.v1.tokens import Break
from projections.evidence.v2.prose import sentence_words


def flat(words: Iterable[Word]) -> str:
    """A whole sentence begins and ends with a comma: " , it is not true , "."""
    parts = [
        ("," if each.before >= Break.CLAUSE else "", *each.negations, each.article, each.text)
        for each in words
    ]
    return " " + "".join(f"{part} " for each in parts for part in each if part)


def flat_sentence(sentence: str) -> str:
    return flat(sentence_words(sentence))


def _any(phrases: str) -> str:
    """A pattern for any of these, which are set apart by white space and have _ for a space."""
    return f"(?:{'|'.join(phrases.split()).replace('_', ' ')})"


def _anywhere(pattern: str) -> re.Pattern[str]:
    return re.compile(f" {pattern} ")


_CONFIRM = "(?:confirm|verif|replicat|reproduc|substantiat|corroborat)[a-z]*"
_UNTRUE = _any(
    """false untrue wrong incorrect inaccurate misleading unfounded baseless nonsense
    not_(?:[a-z]+_)?(?:true|correct|accurate|the_case)
    no_longer_(?:true|correct|accurate|valid|applies|holds|the_case)
    falsch stimmt_nicht faux fausse falso falsa неверно неправда ложь"""
)
_MYTH = _any(
    """myths? misconceptions? hoax(?:es)? fallac(?:y|ies) falsehoods? misinformation disinformation fake_news
    urban_legends? old_wives_tales? rumou?rs? mythos mythen mythes? mitos? мифы?"""
)
_REJECTED = _any(
    f"""debunk(?:s|ed)? disprove[sdn]? refute[sd]? retract(?:s|ed)? den(?:y|ies|ied) dispute[sd] unproven
    unconfirmed unverified unsubstantiated discredited overstated exaggerated outdated superseded
    no_(?:[a-z]+_)?(?:evidence|proof|basis|truth) not_(?:be_|been_)?(?:independently_)?{_CONFIRM}
    (?:unable|failed|not_able|not_been_able)_to_(?:independently_)?{_CONFIRM} never_happened"""
)
_DENIED = f"(?:{_UNTRUE}|{_MYTH}|{_REJECTED})"
# These take a statement back only when they are said of it.
_UNDONE = _any(
    """withdrawn withdrew revised corrected reversed overturned rescinded rejects? rejected dispute
    contradicts? contradicted mistake mistaken error typo misprint lie doubts? doubted questioned
    scrapped abandoned cancell?ed postponed"""
)
_STATEMENT = _any(
    """claim statement assertion figure number estimate finding result conclusion report story idea
    belief plan"""
)
_THAT_STATEMENT = f"(?:(?:this|that|these|those|such|the) (?:[a-z]+ )?{_STATEMENT}s?|the above)"
_THAT = f"(?:{_THAT_STATEMENT}|this|that|it|these|those)"
_LINK = _any(
    """is was are were has have had been be to turned turns out proved proven found shown later since now
    simply just completely entirely also in_fact however , a an common"""
)
_HOWEVER = _any(
    """however but yet nevertheless nonetheless although though even_so that_said still_, in_reality
    in_practice in_truth on_the_contrary on_the_other_hand (?:in|by)_contrast unfortunately except
    despite_(?:this|that) aber jedoch allerdings doch mais cependant toutefois pourtant pero sin_embargo
    tuttavia однако но 但 然_而 し_か_し た_だ_し"""
)
_OPENING = f"^ , (?:{_HOWEVER} (?:, )?)?"

DENIAL = _anywhere(_DENIED)
DENIAL_OF_THE_LAST = re.compile(
    # "That is false", and "We found that the claim was wrong".
    f"{_OPENING}{_THAT} (?:{_LINK} ){{0,6}}{_DENIED} (?!to |that |for )"
    f"| {_THAT_STATEMENT} (?:{_LINK} ){{1,6}}(?:{_DENIED}|{_UNDONE}) (?!to |that |for )"
    # "The port denies this."
    f"|(?<!not)(?<!never) (?:{_REJECTED}|{_UNDONE}) (?:for |of )?"
    f"(?:{_THAT_STATEMENT} (?!that |of )|(?:this|that|it) , )"
    # "It does not", and "Verdict: false".
    f"|{_OPENING}(?:it|they|this|that) (?:(?:is|are|was|were|does|do|did|has|can|will) )?not , $"
    f"|^ , (?:(?:verdict|rating|our verdict|fact check) , )?(?:mostly )?(?:{_UNTRUE}|not so) , "
    "|^ , (?:none|neither) of (?:this|that|these) (?:is|was|are) true "
)
# It may be said of the last sentence, or of something else: "This was later withdrawn", "Experts disagree".
DOUBT_OF_THE_LAST = re.compile(
    f"^ , {_THAT} (?:{_LINK} ){{1,6}}{_UNDONE} | {_THAT_STATEMENT} .*{_UNDONE} "
    "|^ , (?:no ,|nope|not (?:really|quite|exactly|so)|sorry|just kidding|or so|so (?:says?|goes|claims?)) "
    "| (?:disagrees?|(?:found|finds?|show(?:s|ed|n)?) (?:no|otherwise|the opposite)|from the truth) "
    "| (?:not statistically significant|with caution|not believe (?:it|this)|is the theory) "
    "|^ , (?:in )?our (?:own )?(?:tests?|testing|trials?|measurements) "
)
# Within the sentence, a remark on the statement itself: ", a result that needs confirming".
REMARK = _anywhere(f"(?:{_UNDONE}|, an? (?:[a-z]+ )?{_STATEMENT})")
CONTRAST = _anywhere(f"(?:{_HOWEVER}|whereas|while|despite|instead)")
OPENS_IN_CONTRAST = re.compile(
    f"^ , (?:{_HOWEVER}|in fact|(?:it |they )?actually|fact ,|reality ,) | , (?:however|though) , "
)
# With another figure: "It has since been raised to 12."
REVISION = _anywhere(
    _any("(?:has|have)_since revised meant turned_out (?:is|are)_now later_(?:[a-z]+_)?(?:found|showed|put)")
)
# "However, this includes a one-off gain."
CONTRAST_WITH_THE_LAST = re.compile(
    f"^ , {_HOWEVER} (?:, )?(?:{_THAT_STATEMENT}|this|that) (?:only |not )?"
    "(?:(?:in|ex)clude[sd]?|ignores?|omits?|assumes?|applies|apply|holds?|counts?|(?:is|was) only) "
)
# "This excludes VAT", and "Without the sale, it fell".
LIMIT_ON_THE_LAST = re.compile(
    f"^ , (?:{_THAT_STATEMENT}|this|that|these) (?:(?:is|was|are|were) )?"
    "(?:only|not (?:include|apply|count|hold)|exclude[sd]?|assumes?"
    "|provisional|preliminary|depends?|subject to) "
    f"|^ , (?:{_THAT_STATEMENT}|this|that) (?:applies|holds|(?:is|was) (?:true|valid|for)) .*only "
    "|^ , (?:excluding|without|adjusted|(?:after|once) (?:adjusting|allowing)|stripping out|net of) "
)
SOURCE_OF_THE_LAST = re.compile(
    "^ , (?:at least (?:, )?)?(?:this|that) (?:, at least , )?(?:is|was) (?:at least )?(?:according to|what) "
)
LIMIT = _anywhere(
    _any(
        """(?<!not_)only except excluding unless if provided_that assuming in_theory on_paper in_vitro at_best
        in_(?:the_|a_)?(?:lab|laboratory|mice|rats|animals|simulations?)
        under_(?:ideal|laboratory|test|certain)"""
    )
)
ATTRIBUTION = _anywhere(
    _any(
        """according_to says? said states_, stated told tells? wrote writes reported reports claims? claimed
        alleges? alleged insists? insisted asserts? asserted maintains contends? boasts? argues? argued
        believes? believed estimates? estimated announce[sd] predicts? predicted expects? suggests? suggested
        laut zufolge selon según по_словам"""
    )
)
# The source keeps its distance, or the speaker has something to gain.
INTERESTED = _anywhere(
    _any(
        """claims claimed alleges? alleged allegedly insists? insisted manufacturers? makers? vendors?
        sellers? suppliers? promoters? supporters critics opponents advertis[a-z]+ marketing"""
    )
)

_NOTICE = "correction corrected erratum errata corrigendum clarification update updated retraction korrektur"
# The words to search for, and the patterns of which a sentence must then have one.
CORRECTION_WORDS = f"{_NOTICE} retracted withdrawn superseded editor version misstated incorrectly"
CORRECTION = re.compile(
    f"^ , (?:{_any(_NOTICE)}s?|editor 's note) (?:, |(?:on )?(?:[a-z]+ )?[0-9])"
    "| (?:earlier|previous|original) version of (?:this|the) "
    "| (?:misstated|incorrectly (?:stated|said|reported|gave)) "
)
RETRACTION = re.compile(
    "^ , retracted (?:article )?, "
    "| this (?:article|paper|study|report|story|page|post|guidance|notice|publication|document) "
    "(?:has been|was|is) (?:now )?(?:retracted|withdrawn|superseded) "
)
# A mere "Update:" often adds news.
ERROR = _anywhere(
    _any(
        """corrections? erratum corrigendum korrektur misstated incorrect(?:ly)? wrong(?:ly)? error withdrawn
        retracted"""
    )
)

# What stands over a statement: a heading, a label, a table's first row, or the sentence that leads into it.
DENYING_HEAD = _anywhere(
    f"(?:{_MYTH}|{_UNTRUE}|fiction|debunk[a-z]*|retracted|withdrawn|superseded|outdated)"
)
ONLY_MYTHS = re.compile(
    f"^ , (?:(?:the|some|top|most|common|popular|[0-9]+) ){{0,4}}(?:{_MYTH}|false (?:claims?|statements?))"
    f" (?:[0-9]+ |about [^,]*)?, $| following (?:[a-z]+ )?(?:is|are) (?:all )?(?:{_UNTRUE}|{_MYTH}) "
)
QUALIFYING_HEAD = _anywhere(
    _any(
        """forecasts? projections? predictions? scenarios? hypothes[ie]s hypothetical assumptions? proposals?
        proposed draft viral tweets? what_.*(?:says?|believe|think)
        targets? allegations? claims? claimed suppose imagine"""
    )
)
POINTS_AHEAD = re.compile(
    " (?:the following|as follows|below ,|here (?:is|are)|consider (?:this|these)) "
    f"| (?:a|an|another) (?:[a-z]+ ){{0,2}}(?:claim|{_MYTH}) , $| often (?:said|claimed) , "
)
IN_TRUTH = re.compile("^ , (?:the )?(?:facts?|reality|truth|in fact|in reality|in truth|actually) (?:, |is )")
NEXT_MYTH = re.compile(f"^ , {_MYTH} (?:, )?(?:[0-9]+ )?, ")
