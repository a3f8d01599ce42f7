"""What a label's own wording says."""

import re

_WORD_BOUNDARY = re.compile(r"_+|(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CATCH_ALL = re.compile(
    r"(all )?others?|misc(ellaneous)?|unknown|general|various|none|n/?a|un(specified|classified|categori[sz]ed)"
    r"|other .*|.*\b(n\.?e\.?[cs]|not elsewhere (classified|specified))"
    r"|autres?|divers|inconnu|sonstiges?|andere|unbekannt|otr[oa]s|varios|altr[oi]|overige?|muut|övrigt",
    re.IGNORECASE,
)


def as_words(label: str) -> str:
    """Splits an identifier such as SportsTeam or bottle_feeding. A label with spaces is left alone."""
    return label if " " in label else " ".join(_WORD_BOUNDARY.sub(" ", label).split()) or label


def is_catch_all(label: str) -> bool:
    """Whether the label, like "Other", means only what its siblings leave over."""
    return _CATCH_ALL.fullmatch(as_words(label).strip(" .()")) is not None
