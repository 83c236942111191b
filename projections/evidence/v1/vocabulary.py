"""The words that attesting knows, folded. Apart from negations and a few doubts, they are English."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATIONS = word_set(
    """not no never none nobody nothing nowhere neither nor without non
    не нет ни никогда без нельзя ні немає nicht kein keine keinen keinem keiner nie niemals ohne niet geen
    nooit pas jamais aucun aucune sans nunca jamás ningún ninguna não nenhum nenhuma senza ikke inte değil
    δεν לא אין لا لم لن ليس नहीं không tidak bukan 不 没 沒 未 无 無 非 勿 否 않 못 없"""
)
# Negations of several letters, in scripts whose words are otherwise read a letter at a time.
UNSPACED_NEGATIONS = ("ません", "なかった", "ない", "なく", "아니", "아닙", "아닌", "ไม่")
CONTRACTIONS = {
    "can't": ("can", "not"),
    "cannot": ("can", "not"),
    "won't": ("will", "not"),
    "shan't": ("shall", "not"),
    "ain't": ("is", "not"),
    **{f"{word}'s": (word, "is") for word in ("it", "he", "she", "that", "there", "what", "who")},
    **{
        f"{verb}nt": (verb, "not")
        for verb in ("is", "are", "was", "were", "do", "does", "did", "has", "have", "had")
    },
    "&": ("and",),
}
CLITICS = {"re": "are", "ve": "have", "ll": "will", "m": "am"}

SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12, "万": 4, "亿": 8, "億": 8}
# Only after a currency sign: "5m" may be metres.
SHORT_SCALES = {"k": 3, "m": 6, "b": 9, "bn": 9}
_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: str(n) for n, word in enumerate(_UNITS.split())} | {
    word: f"{n}0" for n, word in enumerate(_TENS.split(), 2)
}

ABBREVIATIONS = word_set("mr mrs ms dr prof st mt gen col lt sgt gov sen rep rev vs no approx")
ARTICLES = word_set("a an the")
COPULAS = word_set("is are was were")
USE = word_set("use uses used")
RELATIONS = COPULAS | USE
DO = word_set("do does did")
# Words that can be left out of a statement without making it say more.
FILLERS = word_set("also currently now still already indeed actually always really")
PREPOSITIONS = word_set(
    """about above across after against among around as at before behind below between by during for from in
    inside instead into like near of off on outside over per since than through to toward towards under unlike
    upon versus via with within"""
)
CONJUNCTIONS = word_set("and or but that which who whose whom where when while because although though")
# A line that ends in one of these goes on in the next.
HANGING = ARTICLES | COPULAS | PREPOSITIONS | CONJUNCTIONS

# Anywhere in a sentence, these keep it from plainly asserting a part of itself.
DOUBTS = word_set(
    """if unless whether suppose supposing assume assuming imagine hypothetically allegedly supposedly
    reportedly purportedly false falsely untrue wrong wrongly incorrect incorrectly mistaken mistakenly
    erroneously myth hoax misconception rumor rumors rumour rumours debunked disproved disproven refuted
    unproven unconfirmed unfounded baseless retracted unlikely unclear doubtful except
    critics opponents skeptics sceptics deniers
    если якобы ложь неверно миф ли wenn falls angeblich falsch faux falso 谣 謠 假 若"""
)
# Before the words in question, these do too.
HEDGES = word_set(
    """may might could would should perhaps maybe possibly possible probably likely few hardly rarely seldom
    barely scarcely almost nearly some claim claims claimed allege alleges alleged deny denies denied denying
    doubt doubts doubted dispute disputes disputed reject rejects rejected refute refutes believe believes
    believed think thinks thought hope hopes hoped fear fears feared wish wishes expect expects expected
    predict predicts predicted suggest suggests suggested argue argues argued pretend pretends pretended lie
    lied fail fails failed refuse refuses refused until either возможно 如 可"""
)
# After the words in question, as in "..., he claims", these make them somebody's opinion.
ATTRIBUTIONS = word_set(
    "claim claims claimed allege alleges alleged believe believes believed argue argues argued"
)
# A statement can begin straight after one of these, as in "the port said revenue rose".
REPORTS = word_set(
    """say says said state states stated report reports reported note notes noted find finds found show shows
    showed shown announce announces announced confirm confirms confirmed add adds added"""
)
# In the same clause after the words in question, these narrow them.
LIMITS = word_set("only or until provided")
# A "former president" is not a president.
PRIVATIVES = word_set(
    """former formerly ex fake false alleged supposed purported so would pseudo quasi anti mock counterfeit
    imaginary fictional fictitious future potential possible prospective aspiring failed self toy retired
    once previously less least far half semi un vice deputy"""
)
# Before a figure, these make it a bound or an estimate.
BOUNDS = word_set(
    "than over under above below least most about around approximately roughly nearly almost < > ≤ ≥ ≈"
)
BOUND_PAIRS = frozenset(
    [("up", "to"), ("close", "to"), *((w, "as") for w in word_set("many much high low little"))]
)
# Those that do not end in -ed, and often follow a noun.
PARTICIPLES = word_set("known built written made born found held run sold")
