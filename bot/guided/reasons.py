"""Why goods go back or are claimed for, as staff put it."""

from bot.guided.words import pattern

_LOST = (
    r"lost|stolen|went missing|never (?:arrived|came|showed(?: up)?|turned up|got \w+|received|delivered)"
    r"|(?:didn't|did not|hasn't|has not) (?:arrived?|come)"
)
LOST = pattern(_LOST)
FAULT = pattern(
    r"(?:arrived |came )?(?:broken|damaged|smashed|cracked|torn|ripped|defective|faulty|dented|scratched"
    r"|chipped"
    r"|shattered|crushed|bent|stained|busted|dead(?: on arrival)?|in pieces)|doa|broke|leak(?:s|ing|y)"
    r"|missing"
    r"|(?:doesn't|does not|don't|didn't|won't|not|isn't|wasn't) (?:work(?:ing)?|turn on|charge|in the box)"
    rf"|stopped working|wrong (?:item|product|thing)|{_LOST}"
)
DISLIKE = pattern(
    r"(?:doesn't|does not|don't|do not|didn't) (?:fit|like)|too (?:big|small|large|tight|loose|loud|heavy)"
    r"|wrong (?:size|colou?r)|changed \w+ mind"
)
