"""Decides what the latest message asks for. The chooser names it; rules stop a change nobody asked for."""

from collections.abc import Sequence
from itertools import combinations

from bot.guided.action import Action, Utterance
from bot.guided.actions import ACTIONS, LEAVE, NOTED, ORDER, POLICY, TRACK
from bot.guided.answers import as_answer
from bot.guided.chooser import Chooser, Verdict
from bot.guided.follow_ups import follow_up
from bot.guided.pasted import adopted, gives_orders, is_handed_over, speaks_for_itself
from bot.guided.reasons import DISLIKE, FAULT
from bot.guided.request import Request, Task
from bot.guided.shares import prevailing, share_of, stand_apart
from bot.guided.thread import Turn
from bot.guided.words import NEGATION, PEOPLE, Stance, Words, pattern

# With no word that names the change, these mean that it may be over already, or not be wanted.
_DOUBT = pattern(r"already|been|cancell?ed|changed(?! \w+ mind)|leave|keep\w*|yesterday|might|maybe")
_UNWANTED = pattern(
    r"no longer (?:want|need)s?|(?:doesn't|does not|don't) (?:want|need) (?:\S+ ){1,3}any ?more"
)
_NO_OBSTACLE = pattern(
    r"(?:has|is)(?:n't| not) (?:been )?(?:shipped|gone out|left|moved)|not (?:yet )?shipped|not needed"
    r"|(?:doesn't|don't|does not) (?:want|need) (?:it|them|this|the)|not (?:happy|as described)"
)
_CONTRAST = pattern(r"(?<=\w )not(?= (?:the |an? )?\w+\W*$)|instead of|rather than")
_REMEDY = pattern(r"send|ship|money|pay|credit|new one|instead")
_ABOUT_A_CASE = pattern(r"she|he|her|his|my|their|customer|order|parcel|package|it|this|that|refund|delivery")
_REFERS_BACK = pattern(r"it|this|that|them|these|those|she|he|her|his|the|still")


async def understand(
    turns: Sequence[Turn], chooser: Chooser, in_hand: bool
) -> tuple[Request, Verdict | None]:
    """`in_hand` tells whether the thread is about an order or a customer already."""
    words = turns[-1].words
    if request := as_answer(turns):
        return request, None
    if action := follow_up(words, turns[:-1]):
        return Request.to(action, [Utterance(words)]), None
    if not speaks_for_itself(words) and gives_orders(words):
        return Request.to(ORDER if words.order_ids else NOTED, [Utterance(words)]), None
    verdict = await chooser.choose(asked := adopted(words))
    request = _Reading(verdict, asked, in_hand).request()
    if not speaks_for_itself(words):
        allowed = ("read", "talk", "declined", *(["write"] if is_handed_over(words) else []))
        if held := [task.action for task in request.tasks if task.action.kind not in allowed]:
            request = Request([Task(ORDER, [Utterance(asked)])] if asked.order_ids else [], held)
    return request, verdict


class _Reading:
    """The chooser's verdict, held against the message's own words."""

    def __init__(self, verdict: Verdict, words: Words, in_hand: bool) -> None:
        self._verdict, self._words, self._said = verdict, words, [Utterance(words)]
        self._stances = {action: words.stance(action.cue) for action in ACTIONS}
        self._names_a_case = bool(words.order_ids or words.placeholders(*PEOPLE))
        self._has_a_case = self._names_a_case or (in_hand and bool(_REFERS_BACK.search(words.own)))
        self._chosen = verdict.action
        # Between close candidates, one that the message names outright needs no second opinion.
        named = [action for action in verdict.shortlist if self._is_named(action)]
        if named and self._chosen not in named and not (verdict.is_agreed and self._chosen is POLICY):
            self._chosen = named[0]

    def request(self) -> Request:
        chosen, wanted = self._chosen, self._wanted()
        about_rules = self._is_named(POLICY) or not (wanted and self._has_a_case)
        if errands := [a for a in ACTIONS if a.kind == "errand" and self._stances[a] is Stance.CONSIDERED]:
            return self._changes(wanted) if wanted else Request(unsure_of=errands)
        if chosen is POLICY and not self._names_a_case and about_rules:
            return Request.to(POLICY, self._said)
        declined = self._named("declined")
        only_asks = chosen.kind == "read" and not wanted and (self._named("read") or chosen is POLICY)
        if declined and not only_asks and not any(action.kind == "errand" for action in wanted):
            return Request.to(declined[0], self._said)
        if chosen.kind == "declined":
            wanted = [action for action in wanted if action.name not in chosen.covers]
        return self._changes(wanted) if wanted else self._no_change()

    def _wanted(self) -> list[Action]:
        """The changes and errands that the message asks for."""
        chosen, stances = self._chosen, self._stances
        wanted = [a for a in ACTIONS if a.has_effect and stances[a] is Stance.REQUESTED]
        if chosen.has_effect and chosen not in wanted:
            is_implied = not stances[chosen] and self._verdict.is_agreed and not self._is_in_doubt()
            if is_implied and wanted:
                is_implied = self._verdict.is_clear and all(a.name in chosen.covers for a in wanted)
            elif is_implied and chosen.kind == "errand":  # no card stands between it and its effect
                is_implied = self._verdict.is_clear
            if is_implied or stances[chosen] is Stance.MENTIONED:
                wanted.append(chosen)
        return prevailing(wanted, self._words)

    def _changes(self, wanted: Sequence[Action]) -> Request:
        about_goods = [action for action in wanted if action.fate or action.name == "cancel"]
        if not all(stand_apart(*pair, self._words) for pair in combinations(about_goods, 2)):
            return Request(unsure_of=wanted)
        tasks = [Task(action, [Utterance(share_of(action, self._words))]) for action in wanted]
        is_tracked = self._is_named(TRACK) and not any(TRACK.name in action.covers for action in wanted)
        return Request([Task(TRACK, self._said), *tasks] if is_tracked else tasks)

    def _no_change(self) -> Request:
        chosen, words, reads = self._chosen, self._words, self._named("read")
        weighed = [a for a in ACTIONS if a.has_effect and self._stances[a] >= Stance.CONSIDERED]
        weighed = prevailing(weighed, words)[:1]
        rules_out = any(a.has_effect and self._stances[a] is Stance.RULED_OUT for a in ACTIONS)
        if rules_out and not (weighed or reads or words.is_question):
            return Request.to(NOTED if chosen is NOTED or self._is_named(NOTED) else LEAVE, self._said)
        if chosen.has_effect:
            return self._instead_of(chosen, weighed)
        is_general = not (self._has_a_case or reads or _ABOUT_A_CASE.search(words.own))
        if chosen in (ORDER, TRACK) and is_general and not self._verdict.is_clear:
            return Request.to(POLICY, self._said)
        if chosen.kind == "read":
            if (likeliest := self._verdict.shortlist[0]).has_effect and not (reads or words.is_question):
                weighed = weighed or [likeliest]
            if chosen is POLICY and words.order_ids:
                return Request([Task(ORDER, self._said), Task(POLICY, self._said)], weighed)
            both = [ORDER, TRACK] if {ORDER, TRACK} <= set(reads) and " and " in words.own else [chosen]
            return Request([Task(read, self._said) for read in both], weighed if self._has_a_case else ())
        if (
            chosen.kind == "talk"
            and not (chosen.asks or chosen in (NOTED, LEAVE))
            and (reads or words.order_ids)
        ):
            return Request.to(reads[0] if reads else ORDER, self._said, weighed)
        return Request.to(chosen, self._said)

    def _instead_of(self, change: Action, weighed: Sequence[Action]) -> Request:
        """The message is like a request for a change, but does not plainly make one."""
        words, reads = self._words, self._named("read")
        is_a_guess = words.order_ids and not self._verdict.is_familiar
        if words.is_question or reads or self._stances[change] or is_a_guess:
            about_rules = words.is_question and not self._has_a_case and change.kind == "write"
            read = reads[0] if reads else POLICY if about_rules else ORDER
            offered = weighed or ([] if self._stances[change] or reads else [change])
            if change.kind == "errand" and offered and not is_a_guess:
                return Request(unsure_of=offered)
            return Request.to(read, self._said, () if read is POLICY else offered)
        if (likeliest := self._verdict.shortlist[0]).kind == "read":  # it costs nothing, so do it and offer
            return Request.to(likeliest, self._said, [change] if self._has_a_case else ())
        candidates = [action for action in self._verdict.shortlist if action.has_effect]
        is_plain = all(a.kind == "write" for a in self._verdict.shortlist) and not self._is_in_doubt()
        return Request(unsure_of=candidates, is_plain=is_plain and not words.pasted)

    def _is_named(self, action: Action) -> bool:
        return self._stances[action] >= (Stance.MENTIONED if action.has_effect else Stance.ASKED_ABOUT)

    def _named(self, kind: str) -> list[Action]:
        return [action for action in ACTIONS if action.kind == kind and self._is_named(action)]

    def _is_in_doubt(self) -> bool:
        text = self._words.own
        if not self._verdict.is_familiar:
            return True
        if FAULT.search(text) and self._chosen.fate and not _REMEDY.search(text):  # there are several
            return True
        for harmless in (_UNWANTED, _NO_OBSTACLE, DISLIKE, FAULT, _CONTRAST):
            text = harmless.sub("", text)
        return bool(self._words.is_question or NEGATION.search(text) or _DOUBT.search(text))
