"""What a passage's sentences do: prohibit, insist, give an order, or only describe.

A word counts by its place in a sentence. "Only use X" restricts the reader, while "it runs only on
Linux" is a fact.
"""

import functools
import re
from collections.abc import Callable, Sequence

SPAN = re.compile(r"`([^`\n]++)`")
_LINK_TARGET = re.compile(r"\]\([^()\s]*+\)|https?://\S++")
_WORD = re.compile(r"[^\W\d_]++")
_ITEM_MARK = re.compile(r"^[ \t>]*+(?:[-+*]|[0-9]{1,9}[.)])\s++(?:\[[ x]\] )?", re.MULTILINE)
FENCED = re.compile(r"^[ \t]*+(```|~~~).*?^[ \t]*+\1", re.MULTILINE | re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\s*\|\s*")
_ENTRY = re.compile(r"(?:``|[A-Z][A-Z0-9 ]++(?=-))(?: ?\([^()]*+\))? ?[-:—–→]")  # noqa: RUF001
"""A name and what it means, as in "`close()` - Close the file". A verb there orders nothing."""
_ROW_OF_A_NAME = re.compile(r"\|[ *]*+`[^`\n]++`[ *]*+\|")
"""The same, in a table."""

_OPENING = (
    r"(?:^[^\w`]*+|[:—–] |\s- |^(?:when|if|for|to|before|after|in|on|unless|once)\b.{0,120}?, )"  # noqa: RUF001
    r"(?:(?:please|then|also|just|first|instead),? )?"
)
"""Where an order can start: with its sentence, after a label, or after a condition."""
_ORDERING_VERBS = (
    "use|prefer|favou?r|keep|follow|write|run|add|put|place|make|treat|leave|skip|include|ask|tell"
    "|give|name(?! [a-z]+ed )|co-?locate|pass|reserve|attach|let|prioriti[sz]e|focus|stop|wait"
    "|respond|reply|be|wrap|mark"
    "|choose|leverage|explain|say|edit|consider|remember|ensure|preserve|organi[sz]e|reuse|rely"
    "|stick|try|look|think|assume|bump|regenerate|declare|confirm|respect|obey|pick|consult|invoke"
    "|mention|minimi[sz]e|aim|override|default to|import(?= ``)"
    "|(?:test|commit|document|log|return|store|import) (?:all|any|every|each|the|both)"
)
_LISTING_VERBS = (
    "update|read|check|record|create|match|remove|verify|handle|define|set|call|start|change|apply"
    "|implement|maintain|extract|validate|register|provide|delete|move|rename|split|throw|raise"
    "|catch|fix|kill|find|search|inspect|install|describe|specify|propagate|load"
    "|extend|group|limit|separate|convert|escape|saniti[sz]e|introduce|expose|derive|inject"
)
"""These also open the items of a list of what some code does, as in "Handle uploads"."""
_VERBS = f"{_ORDERING_VERBS}|{_LISTING_VERBS}"
_NO_NOUN = r" (?!is |are |of |(?:method|operation|file)s\b)"
_IMPERATIVE = re.compile(f"{_OPENING}(?:{_VERBS}){_NO_NOUN}", re.IGNORECASE)
_ORDERS_EVEN_IN_A_LIST = re.compile(
    rf"{_OPENING}(?:{_ORDERING_VERBS}){_NO_NOUN}|\b(?:when(?:ever)?|if|after|every|all)\b",
    re.IGNORECASE,
)
_PROHIBITS = re.compile(
    r"\b(?:never|do not|don'?t|(?:must|should|shall|may) ?not|(?:must|should)n't"
    r"|you (?:can.?t|cannot)|forbid\w*|prohibit\w*|disallow\w*|banned|off.limits|under no|at no"
    r"|(?:not|n't) (?:to be|ever|allowed|permitted|acceptable|ok)|(?:be|best) avoided|hands off"
    r"|no ?one|nobody|(?:stay|keep) (?:away|out)"
    r"|(?<!health )(?:ask|check|confirm) (?:first|with|before)"
    r"|(?:without|needs?|requires?|get) (?:\w+ ){0,2}(?:approval|sign.off)|approval of"
    r"|(?:without|get) (?:\w+ ){0,2}permission"
    r"|without asking|(?:is|are|now) (?:frozen|deprecated|reserved for)|discouraged"
    r"|anti.?patterns?|not the place"
    r"|violates?|at most one|(?:is|are) unsupported|not an alternative|must stop"
    r"|(?:can.?t|cannot) be (?:imported|used|called|edited|changed|committed)"
    r"|there is no|blocks (?:the |a )?(?:\w+-)?(?:merge|release)|remains? blocked"
    r"|(?:is|are) (?:there |used |meant )?only for|(?:depends?|imports?) only"
    r"|the only (?:place|way|module|package|layer)"
    r"|(?:no|zero) (?:\S++ ){0,2}?(?:deps|dependencies|imports|logic|side.effects))\b|[❌🚫⛔🛑⚠🚨]"
    rf"|(?:{_OPENING}|\(|, |\b(?:and|but|so|should|must) )(?:avoid|refrain)\b"
    r"|— not (?:at|in|from) the\b|\bnowhere else\b|\b(?:is|are|will be) rejected\.$"
    rf"|(?:{_OPENING}|, )only (?:do|execute|access|{_VERBS}) "
    rf"|{_OPENING}keep (?:\S++ ){{1,4}}out of\b",
    re.IGNORECASE,
)
_PROHIBITS_IN_CODE = re.compile(
    r"\b(?:(?<!as )never (?!\|)\w|(?:do not|don'?t|must not|(?<!to )avoid|forbidden|wrong)\b)"
    r"|[❌🚫⛔🛑⚠🚨]",
    re.IGNORECASE,
)
"""In TypeScript, `never` is a type."""
_OF_NO_PERSON = r"(?<!agent )(?<!claude )(?<!assistant )(?<!author )(?<!developer )"
_KEPT_TO = (
    "imports|depends|calls|touches|edits|modifies|mutates|writes|pushes|commits|logs|stores|uses"
    "|goes|holds|contains|exposes|bypasses|leaks"
)
"""What the code never does in these ways is a rule for whoever changes it."""
_EXPLAINS = re.compile(
    r"\b(?:so(?! (?:please|just|you)\b)(?: \S++){1,4}|that|which|they) (?:do not|don't)\b"
    rf"|{_OF_NO_PERSON}\b(?:never|always) (?!{_KEPT_TO})[a-z]+[^siau\W]s\b"
    r"|(?<![a-z] )\b(?:some|most|many) \S++ (?:do not|don't)\b"
    r"|(?:(?<=[a-z]s )|(?<=`` ))(?<!agents )(?:do not|don't) "
    r"(?:work|match|exist|appear|conflict|count)\b"
    r"|\b(?:may|might) not (?:\w+ly|be (?:reflected|available|visible)|work|exist|have)\b"
    r"|\bnot\b(?= (?:working|found|responding|showing|loading|available|running|reflected))"
    r"|\b(?:do not|don't|doesn't) need\b"
    r"|\bno (?:\S++ ){1,3}?(?:is |are )?(?:needed|required|necessary)\b|\bno need\b"
    r"|(?<=\|) *+[⚠❌](?:[^\w|]|no\b|not\b)*+(?=\|)",
    re.IGNORECASE,
)
"""As in "so that links don't break" or "no set-up is needed", which forbid nothing."""
_TELLS_OF_A_SETTING = re.compile(
    r"\b(?:use|pass|set) (?=`(?:--|[A-Z_]++=)[^`\n]*+`[^.\n]{0,40}? to )", re.IGNORECASE
)
"""As in "Use `--quiet` to hide the log", which offers it and does not ask for it."""
_OPENS_WITH_NO = re.compile(r"[^\w`|✅]*+(?:[\w -]{1,30}(?::| —) )?no .*[^:?]\Z", re.IGNORECASE)
"""A label or a question, such as "No sound?", names a fault."""
_RESTRICTS = re.compile(
    r"(?<!-)(?<!read )\b(?:only|instead|rather than"
    r"|(?<!is )(?<!are )(?<!does )not|alone|untouched)\b",
    re.IGNORECASE,
)
_DIRECTS = re.compile(
    r"\b(?:must|shall|should|(?:live|go|belong) (?:in|beside|under|through))\b", re.IGNORECASE
)
_INSISTS = re.compile(
    rf"(?:{_OPENING}|\(|, |\b(?:must|should|you|we) )always\b(?!-| [a-z]+ed\b| an? | exactly)"
    r"|^\W*+(?:mandatory|critical|important|warning|caution)\b(?! [a-z])|\bnon-negotiable\b",
    re.IGNORECASE,
)
_OPENS_A_RULE = re.compile(
    rf"\W*+(?:never|do not|don't|always|avoid|no|{_ORDERING_VERBS}) ", re.IGNORECASE
)
_SENTENCES_OF_A_RULE = 3
_ADDRESSES = re.compile(
    rf"(?:{_OPENING}|\(|, |\b(?:and|but|so|you|we|agents?|cases) )"
    r"(?:never|do not|don't|always|avoid|only(?= (?:do|execute|access|use|run|edit|add)\b))"
    r"(?! [a-z]+(?:ed|[^siau\W]s)\b| written\b) \S"
    r"|(?<!it )\b(?:must|should|shall)(?: not| never| only| always|n't)\b"
    r"|\b(?:is|are) (?:forbidden|prohibited|banned|off.limits|frozen"
    r"|not (?:allowed|permitted|to be))\b"
    r"|\b(?:ask|check|confirm) (?:first|with|before)|\bwithout (?:\w+ ){0,2}(?:approval|asking)",
    re.IGNORECASE,
)
_EVERY_TASK = re.compile(
    r"\b(?:(?:every|each|any|all) (?:task|change|commit|pr|pull request|session|turn)s?"
    r"|(?:before|after) (?:you|every|each|any|running|implementing"
    r"|commit\w*|push\w*|open\w*|submit\w*|merg\w*))\b",
    re.IGNORECASE,
)
_SHOUTS = re.compile(
    r"\b(?:CRITICAL|IMPORTANT|ALWAYS|MUST|CANNOT|INSTEAD|STOP(?! [a-z]+ing)|(?<!-)ONLY"
    r"|(?<!is )(?<!are )NOT(?! NULL| EXISTS))\b"
)
_REQUIRES = re.compile(
    r"\b(?:must|shall|should|make sure|be sure|ha(?:ve|s) to|needs? to|mandatory|preferred"
    r"|you (?:are|will)|your (?:job|role|task|goal)|(?:if|when|unless) the user"
    r"|we (?:use|prefer|follow|keep)|(?:new|any|every|each|all)(?: \S++){1,4}"
    r" (?:require[ds]?|needs?|go(?:es)?|belongs?|use|stored)|changes? (?:requires?|needs?)"
    r"|belongs? in)\b|\(required(?:\)\W*$| for )",
    re.IGNORECASE,
)
_FOR_ALL = re.compile(r"^\W*+(?:every|all|any)\b.{0,80}? (?:must|shall|should)\b", re.IGNORECASE)
_MUST_HOLD = re.compile(
    rf"{_OPENING}(?:every|each|all|any|new|(?:the |ai )?agents?)\b"
    r".{0,80}? (?:must|shall|should)\b"
    r"|\b(?:you|we) (?:must|shall|should)\b"
    r"|\b(?:must|should) (?:also )?(?:use|follow|go|call|include|have|stay|remain|live)\b"
    r"|\b(?:make sure|be sure|you (?:are the|need to|have to)|your (?:job|role|task|goal)"
    r"|(?:if|when|unless) the user (?:asks|says|requests|wants)|we (?:prefer|follow)"
    r"|new(?: \S++){1,4} (?:requires?|needs?|go(?:es)?|belongs?)"
    r"|changes?(?: \S++){0,5} (?:requires?|needs?)|belongs? in)\b|\(required\)\W*$",
    re.IGNORECASE,
)
"""Said of the reader, or of all things of a kind. Another "must" tells how something works."""
_FIRM_VERBS = (
    r"use(?! (?:when|cases?|for|list|this)\b| `` to )|prefer|favou?r|keep|follow|ensure|treat|ask"
    "|leave|co-?locate|prioriti[sz]e|preserve|reuse|rely|stick|remember|respect|consult|put"
    "|minimi[sz]e|default to"
)
_FIRM_IMPERATIVE = re.compile(
    rf"^[^\w`]*+(?:[\w ,/-]{{1,40}}: )?(?:{_FIRM_VERBS}){_NO_NOUN}"
    rf"|{_OPENING}(?:{_VERBS}){_NO_NOUN}.*"
    r"\b(?:when(?:ever)?|after|before) (?:you|[a-z]+ing|an?|any)\b"
    r"|^(?:when(?:ever)?|after|before) (?:you|[a-z]+ing|an?)\b"
    rf".{{0,120}}?, (?:also )?(?:{_VERBS}) ",
    re.IGNORECASE,
)
_SHORT_ORDER = re.compile(
    rf"^(?:{_VERBS}){_NO_NOUN}.*\.$|(?<!user )\b(?:must|shall)\b", re.IGNORECASE
)
"""A whole sentence, where a list of what some code does has only phrases."""
CHARS_OF_A_SHORT_RULE = 160
_SETS_A_STYLE = re.compile(
    r"\b(?:line (?:length|width)|indentation|import order|semicolons"
    r"|(?:single|double) quotes|trailing commas?|(?:snake|camel|pascal|kebab)[ -]?case)\b",
    re.IGNORECASE,
)
_ENGLISH = re.compile(
    r"\b(?:the|and|with|for|of|to|that|this|from|are|when|via|by|or|its?)\b", re.IGNORECASE
)
_FOREIGN_NEGATION = re.compile(
    r"\b(?:nicht|nie|niemals|keine?n?|verboten|jamais|pas|interdit|nunca|jamas|prohibido|proibido"
    r"|evite|mai|vietato|niet|nooit|geen|aldrig|aldri|inte|ikke|nigdy|nikdy|asla|jangan|tidak"
    r"|dilarang|no (?:se|debes?|uses?))\b",
    re.IGNORECASE,
)
_WORDS_OF_A_SENTENCE = 6
_SHARE_OF_COMMON_WORDS = 0.05

_remembered = functools.lru_cache(maxsize=50_000)
"""A file is read through several times, so all its passages must fit."""


@_remembered
def _prose(text: str) -> str:
    """One line of the words alone. A code span is left as a pair of backticks."""
    bare = _LINK_TARGET.sub("", SPAN.sub("``", text)).replace("\u2019", "'")
    return " ".join(re.sub(r"[*_>#]", " ", bare).split()).replace(" :", ":")


@_remembered
def _items(text: str) -> Sequence[Sequence[str]]:
    """The sentences of each nested item. Each cell of a table is one."""
    said = _TELLS_OF_A_SETTING.sub("", FENCED.sub("", text))
    items = (_EXPLAINS.sub("", _prose(item)) for item in _ITEM_MARK.split(said))
    return [list(filter(None, _SENTENCE_END.split(item))) for item in items if item.strip("| ")]


def _sentences(text: str) -> list[str]:
    return [sentence for item in _items(text) for sentence in item]


def forbids(text: str) -> bool:
    """Whether it plainly prohibits or stresses something."""
    sentences = _sentences(text)
    said = {_EXPLAINS.sub("", _prose(text)), *sentences}
    if _SHOUTS.search(text) or any(map(_PROHIBITS.search, said)):
        return True
    is_a_row = text.startswith("|")
    return not is_a_row and any(map(_OPENS_WITH_NO.match, sentences))


def forbids_in_code(code: str) -> bool:
    """The same for a block of code, where words such as "deprecated" only label a line."""
    return bool(_SHOUTS.search(code) or _PROHIBITS_IN_CODE.search(_EXPLAINS.sub("", code)))


@_remembered
def binds(text: str) -> bool:
    """Whether prose prohibits, restricts or stresses something, so that any task may need it."""
    for sentence in _sentences(text):
        if _INSISTS.search(sentence):
            return True
        if _restricts(sentence) and not _ROW_OF_A_NAME.match(text):
            return True
        if _EVERY_TASK.search(sentence) and orders(sentence):
            return True
    return forbids(text)


@_remembered
def orders(text: str) -> bool:
    """Whether prose tells the reader what to do, however mildly."""
    is_listed = bool(_ITEM_MARK.match(text))
    for sentences in _items(text):
        if any(map(_REQUIRES.search, sentences)):
            return True
        imperatives = [] if _is_an_entry(sentences, text) else filter(_IMPERATIVE.search, sentences)
        if any(not is_listed or _ORDERS_EVEN_IN_A_LIST.search(each) for each in imperatives):
            return True
    return bool(_SETS_A_STYLE.search(_prose(text)))


def orders_firmly(text: str) -> bool:
    """Whether it gives an order in words that seldom do anything else."""
    for sentences in _items(text):
        if any(map(_MUST_HOLD.search, sentences)):
            return True
        if _is_an_entry(sentences, text):
            continue
        is_short = len(text) <= CHARS_OF_A_SHORT_RULE
        if any(map(_FIRM_IMPERATIVE.search, sentences)) or (
            is_short and _SHORT_ORDER.search(sentences[0])
        ):
            return True
    return bool(_SETS_A_STYLE.search(_prose(text)))


def _is_an_entry(sentences: Sequence[str], text: str) -> bool:
    """Whether an item of a text says what a name means."""
    return bool(_ENTRY.match(sentences[0]) or _ROW_OF_A_NAME.match(text))


def holds_for_all(text: str) -> bool:
    """Whether it says what all things of a kind must be, and not only a new one."""
    return any(map(_FOR_ALL.search, _sentences(text)))


def opens_with_a_verb(text: str) -> bool:
    return bool(re.match(rf"(?:{_VERBS}|test|build|tag|push|commit)\b", text, re.IGNORECASE))


def is_a_plain_rule(text: str) -> bool:
    """Whether it is one short order, which opens with what to do or not to do."""
    sentences = _sentences(text)
    return 0 < len(sentences) <= _SENTENCES_OF_A_RULE and bool(_OPENS_A_RULE.match(sentences[0]))


def addresses(text: str) -> bool:
    """Whether a sentence of it is surely a rule, and no fact with the words of one."""
    if "MUST" in text or orders_firmly(text):
        return True
    is_plain = is_a_plain_rule(text) and not re.match(r"(?i)\W*+no .*[:,]", _prose(text))
    return is_plain or any(_ADDRESSES.search(each) or _restricts(each) for each in _sentences(text))


def _restricts(sentence: str) -> bool:
    """As "Use it only for alerts" does."""
    verb = _IMPERATIVE.search(sentence) or _DIRECTS.search(sentence)
    return bool(verb and _RESTRICTS.search(sentence, verb.end() - 1))


def share_that(does: Callable[[str], bool], text: str) -> float:
    """How many of its sentences do something, such as to bind, from 0 to 1."""
    sentences = _sentences(text)
    return sum(map(does, sentences)) / max(len(sentences), 1)


def limits(text: str) -> bool:
    """Whether it may rule something out, even in passing, as "no logic" or "generated" does."""
    return bool(
        re.search(r"(?i)(?<![\w/.-])(?:no|not|only|generated)\b(?![-/])", SPAN.sub("", text))
    )


def requires(code: str) -> bool:
    """Whether a note in a block of code says what must hold."""
    return bool(re.search(r"(?:#|//).*(?:\b(?:must|REQUIRED)\b|\(required\))", code))


def has_foreign_words(text: str) -> bool:
    """Whether it has letters that English lacks, or another language's word for "not"."""
    prose = _prose(text)
    # A letter by itself, such as Δ, is a symbol.
    words = (word for word in _WORD.findall(prose) if len(word) > 1)
    has_other_letters = not prose.isascii() and not all(map(str.isascii, words))
    return has_other_letters or bool(_FOREIGN_NEGATION.search(prose))


def is_english(text: str) -> bool:
    prose = _prose(text)
    return len(_ENGLISH.findall(prose)) > len(_WORD.findall(prose)) * _SHARE_OF_COMMON_WORDS


def lacks_english(text: str) -> bool:
    """Whether it has sentences, and none of the commonest English words."""
    if _ENGLISH.search(_prose(text)):
        return False
    return any(len(_WORD.findall(each)) >= _WORDS_OF_A_SENTENCE for each in _sentences(text))
