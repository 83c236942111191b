"""The word lists of version 2. They are English unless they say otherwise, and none belongs to one trade."""

from projections.values.v1 import units
from projections.values.v2.words import stem_set, stems

# --- Sentences

# They name nothing.
FUNCTION = stem_set(
    "a an the of in on at to for from by with and or but as is are was were be been being has have had it its"
    " this that these those you your we our i my me he his she her they their them there here will would can"
    " could may might should shall not no yes so if then than also each per into over under up down out about"
    " which who what when while do does did s t ve ll re d m all any some more most other such only just now"
)
# Between a field's name and its value: "a rating of 4.5".
LINKS = stem_set(
    "is are was were be will would of at stands stood currently now about around approximately roughly only"
    " just a an the"
)
# Between a value and the thing that it belongs to: "$42 for the lamp".
OWNED_BY = stem_set("for of on from in at with to per")
DETERMINERS = stem_set("the a an your each every this that which no other any")
# What follows is about something else.
TURNS = stem_set("while whereas but although though however compared versus vs than instead unlike except")
PRONOUNS = stem_set("he she his her it its they their")
# The statement is not about how things stand.
SUPPOSING = stem_set(
    "if whether would could might should must unless once until suppose want wish like please need either"
)
REPORTING = stem_set("said says mentioned noted described reported according complained praised")
# The value is one that the user or the agent means to set, and so is not the one on record.
PROPOSING = stem_set("new updated additional extra another add adding proposed requested instead after")
ASKS_TO_GO_AHEAD = r"\b(?:confirm|like|want|shall)\b[^.?\n]{0,60}\b(?:proceed|go ahead)\b"
# A bound with one of these is about only some of the rows, which the answer does not name.
PARTLY = stem_set(
    "morning afternoon evening night nighttime overnight daytime daylight midday noon midnight early late"
    " later generally mostly typically usually average averaging most some"
)

# The value is the gap between two figures.
GAP_BEFORE = (
    r"\b(?:by|rose|fell|grew|dropped|gained|climbed|slipped"
    r"|(?:increase|decrease|rise|drop|gap|difference) of)"
    r"(?: (?:about|around|roughly|nearly|almost|over|just|only))?"
)
GAP_AFTER = (
    r"[ *]++(?:(?!and |or |with |but )[a-z]++ ){0,2}?"
    r"(?:more|fewer|less|higher|lower|above|below|ahead|behind|cheaper|longer|shorter|[a-z]+er than)\b"
    r"(?! than [$€£]?[0-9])"
)
# With one of these, the first figure of "from 5 to 7" is an earlier row's.
CHANGE = stem_set(
    "rose risen rise fell fallen fall grew grown dropped climbed jumped slipped increased decreased declined"
    " improved doubled halved"
)

# Beside a figure, these say what a minus sign does. Version 1 has the commoner words.
DOWNWARD = r"[▼▾↓⬇📉🔻]|\b(?:dip(?:s|ped)?|slid(?:es?)?|sheds?|sank|plunged|tumbled|eased|is off)\b"
# The words of a label after one of these are what the value leaves out or takes in: "the price before tax".
QUALIFYING = stem_set("before after excluding including without plus less minus pre")

# --- Spellings

# Common words of languages that write 1.234,5.
DECIMAL_COMMA = stem_set(
    "der die das und ist sind ihr ihre beträgt mit für nicht le la les est sont votre avec pour une el los"
    " las del es por con su una il di che è het een van uw não são com seu och är på jest się и в на"
)
DECIMAL_POINT = stem_set("the and is are your you of to with for was has it that this")
# Names of measures and things that happen to hold a number.
EVERYDAY = (
    r"(?:52|fifty-two)[- ]weeks?|24[- ]?h(?:ours?|r)?(?= (?:change|high|low|volume|clock|format|time\b))"
    r"|(?:(?<=mid.)|(?<=low.)|(?<=high.)|(?<=upper.)|(?<=lower.))[1-9]0s"
    r"|(?:50|100|200)-day(?= (?:moving )?average)"
    r"|(?:utc|gmt)-[0-9]|(?:(?<=utc[-+])|(?<=gmt[-+]))[0-9]|(?:(?<=utc)|(?<=gmt))[-+][0-9]"
    r"|(?:50|75|90|95|99)th(?=[- ]percentile)|(?:[1-9]br|bd|beds?)/[1-9](?![0-9])"
    r"|web3|(?:720|1080|1440)p|(?:one|two|three)-(?:way|stop|time)"
    r"|(?:k-12|http/(?:1\.[01]|[23])|(?<=vitamin )[a-k][0-9]{1,2})(?![-./]?\w)"
)

# --- Fields

# Words that name the same field.
SYNONYMS = (
    stem_set("price priced cost fare"),
    stem_set("quantity qty count"),
    stem_set("rating rated star"),
    stem_set("percent percentage pct"),
    stem_set("departure depart departs departing leave leaves"),
    stem_set("arrival arrive arrives arriving"),
)
# The name of a field that holds a measure of each dimension.
DIMENSIONS = {
    units.CELSIUS: "temperature",
    units.FAHRENHEIT: "temperature",
    "speed": "speed",
    "pascals": "pressure",
    "grams": "weight",
    "volts": "voltage",
    "hertz": "frequency",
}
# What programs give a measure in when its field does not say.
USUAL_UNITS = {
    **dict.fromkeys(("distance", "length", "visibility"), "metres"),
    **dict.fromkeys(("duration", "elapsed", "latency", "timeout", "ttl"), "s ms"),
}
MONEY_FIELDS = stem_set(
    "price cost fare fee amount total subtotal balance charge refund tax rate value payment paid due owed"
    " discount credit debit revenue income expense salary wage budget spend profit deposit premium rent tip"
    " net gross savings earnings proceeds funds winnings shipping surcharge penalty interest"
    " preis betrag prix montant precio importe"
)
# A unit after one of these is what the money is paid for: "price_kg".
PRICES = stem_set("price cost fare fee rate tariff rent pay wage salary revenue sales spend budget income")
# After one of these, "ms" is metres a second.
SPEEDS = stem_set("speed wind gust velocity")
# A field with such a name holds whatever its row is called.
ANY_FIELD = stem_set("value val text content data result name key label detail info")
# Over the first column, these say that each row is a field.
SIDEWAYS = stem_set("spec specification feature attribute property field metric measure parameter criteria")
# These count a list's pieces as well as its rows.
PIECES = stem_set("item product unit")
COUNT_FIELDS = stem_set("count quantity qty number num")
# Under these a number names something, and is no amount or measure.
NAMING_FIELDS = stem_set("id zip zipcode postcode postal phone sku isbn four pid port version release")
# As the end of a field's name these are not units: "temp_min", "retry_d".
NOT_UNITS = stem_set("min m g l d h w v degree cent foot mi gi ti ki pa ah pp try php")
CURRENCY_FIELDS = stem_set("currency ccy waehrung währung devise moneda valuta")
STATUS_FIELDS = stem_set("status state stage phase conclusion")
# These hold one of a few words too, which say nothing of how far a thing has come.
RANK_FIELDS = stem_set("health priority severity")

# --- Yes, no and statuses

TRUE = frozenset(("true", "yes"))
FALSE = frozenset(("false", "no"))
NULL = frozenset(("null", "none", "nil"))
# They open or end the name of a yes-or-no field without adding to it.
FLAG_PREFIXES = stem_set("is has have was can allow allows accepts offers supports")
FLAG_SUFFIXES = stem_set("flag enabled allowed available included accepted supported required")
# Fields of a protocol, and words too common to stand for a field.
NO_FLAGS = FUNCTION | stem_set(
    "error success successful ok result data value meta annotation content type next previous default id name"
    " status required note message description text title"
)
IDIOMS = frozenset(("a lot",))
NEGATIONS = stem_set(
    "no not nothing t never without lack lacks lacking neither nor non none cannot absence exclude excluding"
)
# After the thing that they deny: "backups are disabled".
DENIALS = stem_set("unavailable disabled lacking absent missing prohibited")
# Before the name of a yes-or-no field, these make it something to get, change or ask about.
SOUGHT = (
    r"(?:\b(?:to|can|may|will|'ll|by|for|before|after|about) |\A\W*+|[,:;] )"
    r"(?:get|add|buy|purchas|enabl|disabl|activat|remov|select|choos|request|book|set|turn|switch|sign|opt)"
    r"(?:e|t?ing)?(?: (?:up|on|off|in|out))?(?: (?:for|to|of))?"
    r"|\b(?:recommend|suggest|advise|consider)(?: [a-z]++ing(?: up| on| off)?)?"
    r"|\b(?:ask|asked|asking|question|questions) (?:about|for)|\b(?:regarding|as for)"
)
# And these make it something to come, or what is not the case.
UNSAID = (
    r"\b(?:to be|being|rather than|instead of|next|earliest|nearest"
    r"|(?:after|before|when) (?:it|they|(?:the|your) [a-z]++)(?: is| are|'s| has been| have been))"
)
AFFIRMING = stem_set("offer offering provide has have accept allow feature")
# With one of these before it, or one of the next after it, a field is said to hold and is not merely named.
HOLDING = AFFIRMING | stem_set(
    "is are was were been being remains s with include including providing having accepting allowing"
    " featuring boast come get take serve support require find option amenity"
)
HELD = stem_set(
    "available included on enabled allowed offered provided accepted required supported welcome yes true"
)
# Just before its name, these make it a verb or a condition.
UNHELD = stem_set("to can may when where it")
# The statement says that the record is silent.
UNKNOWN = stem_set(
    "information info unknown unspecified unclear specified specify mentioned mention listed stated indicated"
    " details data null"
)
# Statuses of different groups exclude each other. Those of one group may be ways of saying the same.
UNDER_WAY = stem_set(
    "pending open processing queued waiting scheduled running ongoing unpaid overdue draft review progress"
)
# It excludes only what has stopped.
LIVE = stem_set("active")
SENT = stem_set("shipped dispatched transit")
DONE = stem_set(
    "delivered completed complete finished resolved closed paid settled approved succeeded successful success"
    " passed merged fulfilled done"
)
STOPPED = stem_set(
    "cancelled canceled voided rejected declined denied failed failure expired suspended terminated inactive"
)
# These are statuses only of what is paid, and the next befall a thing that stays active.
PAYING = stem_set("paid unpaid overdue")
SETBACKS = stem_set("declined denied rejected failed")
PAYABLE = stem_set("payment invoice bill charge refund payout transaction")
# What is done about a thing has a status of its own.
DEALINGS = stem_set("request cancellation creation submission check")
NOT_YET = stem_set("not t never will can cannot may to be once when after before only")

# --- The calendar

CALENDAR = stem_set("second minute hour day week month year")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = stems("january february march april may june july august september october november december")
DAY_GROUPS = {"weekday": WEEKDAYS[:5], "weekend": WEEKDAYS[5:], "daily": WEEKDAYS, "everyday": WEEKDAYS}
RELATIVE_DAYS = stem_set("today tonight tomorrow yesterday")
# A timetable with one of these has exceptions that the sentence does not spell out.
VARYING = stem_set("except extended extending vary varying varies most some certain shorter longer later")
# How many of a shorter period make each of these, or of it make a longer one.
PERIODS = {
    "day": (7, 30),
    "week": (7, 52),
    "fortnight": (14,),
    "month": (30, 12),
    "quarter": (3,),
    "year": (12, 52, 365),
}
YEARLY = stem_set("year yearly annual annually")
# How many times a year a field with this word in its name falls due.
TIMES_A_YEAR = {"month": 12, "monthly": 12, "week": 52, "weekly": 52}

# --- Deeds

# What an answer says was done, and the words in the name of a tool that does it.
ACTIONS = {
    "cancelled canceled voided": "cancel void revoke abort terminate delete remove close",
    "booked reserved scheduled rescheduled": "book reserve schedule reschedule create add insert calendar",
    "sent emailed messaged notified forwarded": "send email mail message notify forward reply post invite",
    "deleted erased": "delete erase remove drop purge clear destroy rm trash",
    "transferred escalated": "transfer escalate handoff move send pay",
    "deployed published pushed committed merged": "deploy publish push commit merge release post git",
    "restarted rebooted": "restart reboot start reset rollout",
}
# A tool with one of these words does the deed as well, though it is not named for it.
ALONG_THE_WAY = {
    "sent": "transfer pay payment refund invitation reset ticket",
    "emailed": "invitation reset",
    "transferred": "payment",
    "escalated forwarded": "ticket case incident",
    "deployed": "deployment",
    "scheduled": "pay payment",
    "rescheduled": "move",
}
# That a record of the thing exists is enough to say that these have been done.
ON_RECORD = stem_set(
    "created placed submitted filed booked reserved scheduled issued processed registered assigned"
)
# Any tool that changes something can have done these, if only along the way.
ANY_ACTION = (
    "updated changed modified created added removed saved submitted processed issued refunded credited"
    " charged applied placed ordered filed exchanged upgraded downgraded reset renamed installed uploaded"
    " activated deactivated enabled disabled blocked unblocked frozen locked unlocked approved paid waived"
    " moved closed assigned sold bought purchased unfrozen patched archived renewed reopened revoked granted"
    " suspended paused resumed subscribed unsubscribed registered deposited redeemed reversed restored"
)
# These are as often said of the answer's own text: "I've added a summary below".
WRITING = stem_set(
    "updated changed modified created added removed applied placed ordered renamed processed moved closed"
    " assigned paused resumed registered reversed restored"
)
IN_THE_REPLY = stem_set("below above following here summary list table answer response version code example")
# A tool whose name opens with one of these, or has one and no word of change, only reads.
READING = stem_set(
    "get list search find lookup look read fetch retrieve query check show describe view browse count think"
    " calculate calculator compute grep glob ls cat inspect status details info"
)
# These can do anything.
CHANGING = stem_set("update modify edit set change patch put manage run exec execute call request write")

# --- Asides

# The sentence gives advice or an example.
ADVICE = (
    r"\b(?:i|we)(?:'d| would)? (?:also |strongly )?(?:recommend|suggest|advise)\b"
    r"|\byou (?:could|might|may want|may wish|can (?:also |then )?(?:try|run|set|use|increase|reduce))\b"
    r"|(?:^|[,:;] )[-*_ ]*(?:consider|try|tip|suggestion|recommendation)\b"
    r"|\b(?:would you like|do you want|if you(?:'d| would) like)\b|\b(?:shall|should) i\b|\bwant me to\b"
    r"|\b(?:suppose|imagine|hypothetical|let's say|as an example|for (?:example|instance),? (?:if|say|you))"
)
ADVICE_HEADINGS = stem_set("recommendation suggestion suggested tip advice example")
EXAMPLE = r"\(\s*+(?:e\.g\.|for example|for instance|such as|like|say|z\. ?b\.)([^()\n]{0,200}+)"
RUN_THIS = stem_set("run try use command example snippet execute add paste type query script")
# What stands in a fence with one of these labels is shown as a fact.
OUTPUT_FENCES = frozenset(("text", "txt", "plaintext", "output", "json", "csv", "markdown", "md", "log"))
SOURCE_FILES = "py js ts tsx jsx java go rs rb php c cc cpp h cs swift kt sh sql css"
DEADLINES = stem_set(
    "within by until till before deadline due expire expiry take allow arrive latest wait expect valid"
)

# --- A call's arguments

# These hold what the model is writing, and no identifier that it must have been given.
WRITTEN_FIELDS = stem_set(
    "patch diff string str replacement pattern regex glob thought style css html svg color colour fill stroke"
    " background font format encoding"
)
# So do these, unless they are one word, as a `booking_code` is.
CODE_FIELDS = stem_set("content code script source")
COMMAND_FIELDS = stem_set("command cmd shell argv")
