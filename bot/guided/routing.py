"""Decides what the latest message asks for. The chooser names it; rules stop a change nobody asked for."""

from collections.abc import Sequence
from dataclasses import replace

from bot.guided.action import Action, Utterance
from bot.guided.actions import ACTIONS, FIND, LEAVE, NOTED, ORDER, POLICY, REPORT, TRACK
from bot.guided.actions.policy import is_general
from bot.guided.answers import as_answer
from bot.guided.chooser import Chooser, Verdict
from bot.guided.follow_ups import follow_up
from bot.guided.pasted import adopted, gives_orders, is_handed_over, speaks_for_itself
from bot.guided.reasons import FAULT
from bot.guided.request import Request, Task
from bot.guided.shares import Share, pieces_of, prevailing
from bot.guided.subject import ANOTHER_ORDER
from bot.guided.thread import Turn
from bot.guided.words import NEGATION, PEOPLE, Stance, Words, pattern, without_order_ids
from tools.lookups.tracking import possible_tracking_numbers

# With no word that names the change, these mean that it may be over already, or not be wanted.
_DOUBT = pattern(r"already|been|cancell?ed|changed(?! \w+ mind)|leave|keep\w*|yesterday|might|maybe")
_NO_OBSTACLE = pattern(
    r"(?:has|is)(?:n't| not) (?:been )?(?:shipped|gone out|left|moved)|not (?:yet )?shipped|not needed"
    r"|(?:doesn't|don't|does not) (?:want|need) (?:it|them|this|the)|not (?:happy|as described)"
)
_REMEDY = pattern(r"send|ship|money|pay|credit|new one|instead")
_ABOUT_A_CASE = pattern(r"she|he|her|his|my|their|customer|order|parcel|package|it|this|that|refund|delivery")
_CONDITION = pattern(
    r"if(?! (?:\w+ )?(?:possible|can|could|not)\b)|unless|otherwise|or|provided|as long as|in case"
)
_CLOSE = 0.25  # in score, to the likeliest
_MOST_DOUBTS = 5  # the order's state rules out some more
_REFERS_BACK = pattern(r"it|this|that|them|these|those|she|he|her|his|the|still")


async def understand(
    turns: Sequence[Turn], chooser: Chooser, in_hand: bool, *, divide: bool = True
) -> tuple[Request, Verdict | None]:
    """`in_hand` tells whether the thread is about an order or a customer already."""
    words = turns[-1].words
    if request := as_answer(turns):
        return request, None
    if action := follow_up(words, turns[:-1]):
        return Request.to(action, [Utterance(words)]), None
    if not speaks_for_itself(words) and gives_orders(words):
        return Request.to(ORDER if words.order_ids else NOTED, [Utterance(words)]), None
    if not words.order_ids and len(words.own.split()) < 9 and possible_tracking_numbers(words.own):
        return Request.to(FIND, [Utterance(words)]), None
    asked = adopted(words)
    may_change = speaks_for_itself(words) or is_handed_over(words)
    if (
        may_change
        and divide
        and (in_hand or not _is_one_question(words))
        and (pieces := await pieces_of(asked, chooser))
    ):
        return Request([Task(ORDER, [Utterance(asked)])], pieces=pieces), None
    # "don't cancel it, hold it" is like a cancellation, until what it rules out is taken away.
    rest = [c.text for c in asked.clauses() if all(c.stance(a.cue) is not Stance.RULED_OUT for a in ACTIONS)]
    is_partly = rest and len(rest) < len(asked.clauses())
    verdict = await chooser.choose(Words(", ".join([*rest, *asked.order_ids])) if is_partly else asked)
    request = _Reading(verdict, asked, in_hand).request()
    if not speaks_for_itself(words):
        allowed = ("read", "talk", "declined", *(["write"] if may_change else []))
        if held := [task.action for task in request.tasks if task.action.kind not in allowed]:
            request = Request([Task(ORDER, [Utterance(asked)])] if asked.order_ids else [], held)
    return request, verdict


async def tasks_of(share: Share, chooser: Chooser) -> list[Task]:
    """For one of several requests. It gets a card only if its words and its likeness agree."""
    words = share.words
    asked = list(dict.fromkeys(head.action for head in share.heads if head.action))
    changes = prevailing([action for action in asked if action.has_effect], words)
    (likeliest, best, _), *_ = ranked = await chooser.rank(words)
    action = changes[0] if changes else REPORT if REPORT in asked else asked[-1]
    is_named = words.stance(action.cue) >= Stance.MENTIONED
    likely = [(a, score) for a, score, _ in ranked if a.kind == "write"][:_MOST_DOUBTS]
    close = [a for a, score in likely if score > best - _CLOSE or not (is_named or action.kind != "write")]
    is_likely = likeliest is action or likeliest.name in action.covers or not likeliest.has_effect
    is_sure = is_named and is_likely and len(changes) == 1 and not any(a.opens_form for a in close)
    is_sure = is_sure and share.is_plain and not _is_conditional(words)
    doubts = [] if is_sure else list(dict.fromkeys([*changes, *close]))
    own = without_order_ids(words.own, "it")
    said = [[Utterance(replace(words, own=f"{own}. {each}"))] for each in share.order_ids]
    if ANOTHER_ORDER.search(words.own) and not words.order_ids:
        said = []
    return [Task(action, each, doubts) for each in said or [[Utterance(words)]]]


def _is_one_question(words: Words) -> bool:
    """What comes before it only describes a case in general."""
    story = words.clauses()[:-1]
    asks = (c.in_question or c.stance(a.cue) is Stance.REQUESTED for c in story for a in ACTIONS)
    return is_general(words) and not (words.pasted or any(asks))


def _is_conditional(words: Words) -> bool:
    return bool(_CONDITION.search(words.own)) and not _NO_OBSTACLE.search(words.own)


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
        stands = verdict.is_agreed and self._chosen is POLICY
        if named and not (stands or self._chosen in (*named, FIND) or self._chosen.opens_form):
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
        # A form changes nothing, so likeness is enough. It keeps "cancel the return" from a card.
        forms = [a for a in self._verdict.shortlist if a.opens_form and (a is chosen or wanted)]
        if forms and (not wanted or any(action.name in forms[0].covers for action in wanted)):
            return Request([Task(forms[0], self._said, () if self._verdict.is_clear else [*forms, *wanted])])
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
        if len([a for a in wanted if a.kind == "write"]) > 1 or (
            _is_conditional(self._words) and not self._words.order_ids[1:]
        ):
            return Request(unsure_of=wanted)
        tasks = [Task(action, self._said) for action in wanted]
        is_tracked = self._is_named(TRACK) and not any(TRACK.name in action.covers for action in wanted)
        return Request([Task(TRACK, self._said), *tasks] if is_tracked else tasks)

    def _no_change(self) -> Request:
        chosen, words, reads = self._chosen, self._words, self._named("read")
        weighed = [a for a in ACTIONS if a.has_effect and self._stances[a] >= Stance.CONSIDERED]
        weighed = prevailing(weighed, words)[:1]
        rules_out = any(a.has_effect and self._stances[a] is Stance.RULED_OUT for a in ACTIONS)
        asks_else = chosen.has_effect and not self._stances[chosen] and words.clauses()[1:]
        if rules_out and not (weighed or reads or words.is_question or asks_else):
            return Request.to(NOTED if chosen is NOTED or self._is_named(NOTED) else LEAVE, self._said)
        if chosen.has_effect:
            return self._instead_of(chosen, weighed)
        is_particular = self._has_a_case or reads or _ABOUT_A_CASE.search(words.own)
        if chosen in (ORDER, TRACK) and not (is_particular or self._verdict.is_clear):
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
        return Request(unsure_of=[action for action in self._verdict.shortlist if action.has_effect])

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
        text = FAULT.sub("", _NO_OBSTACLE.sub("", text))
        return bool(self._words.is_question or NEGATION.search(text) or _DOUBT.search(text))
