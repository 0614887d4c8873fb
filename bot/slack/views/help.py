"""What the slash command says about itself, under whatever name the admin gave it."""

from bot.locale import say, worded
from bot.slack.command_words import form_asked_for
from bot.slack.views.blocks import Content, actions, content, notice, sections
from bot.slack.views.buttons import look_button, operation_button
from bot.slack.views.markup import escape, mention
from tools.values.text import _

USAGE = {
    "order ID": _("an order, with a button for each thing that can be done now"),
    "customer WHO": _("a customer's orders, by email, phone, name or order id"),
    "track ID": _("where an order's parcels are"),
    "return ID": _("a form for a return"),
    "cancel ID": _("a form to cancel an order"),
    "address ID": _("a form for an order's address; with an email, for a customer's"),
    "policy QUESTION": _("what the shop's rules and documents say"),
    "queue": _("the team's open cards, hand-offs and tickets"),
    "report PERIOD": _("what was refunded, charged, credited and given free (approvers only)"),
    "memory": _("my notes for this channel; add an email for a customer's"),
    "forget": _("clears your latest conversation here; add a message's link for another thread"),
    "forget customer EMAIL": _("erases a customer from the bot (approvers only)"),
}


def overview(name: str, bot_user_id: str) -> Content:
    lines = [
        say(
            "*Ask in plain words.* Mention {bot}, send it a direct message, or put a question after "
            "`{name}`. Nothing changes until someone clicks Approve on a card.",
            bot=mention(bot_user_id),
            name=escape(name),
        ),
        *(f"• `{escape(name)} {words}`: {worded(meaning)}" for words, meaning in USAGE.items()),
    ]
    return notice("\n".join(lines), say("Only you see a command's answer, until you share it."))


def what_is_missing(name: str, verb: str) -> Content:
    if verb == "customer":
        question = say("Which customer? Add an email, a phone number, a name or an order id:")
        return notice(f"{question} `{escape(name)} customer WHO`")
    return notice(f"{say('Which order? Add its id:')} `{escape(name)} {verb} ID`")


def suggestion(name: str, verb: str, rest: str) -> Content:
    text = say("I don't know that command. Did you mean `{command}`?", command=f"{escape(name)} {verb}")
    blocks = sections(text)
    if form := form_asked_for(f"{verb} {rest}"):
        blocks.append(actions(operation_button(*form.split(" ", 1))))
    elif verb in ("queue", "policy", "report") or (rest and verb in ("order", "track", "customer")):
        blocks.append(actions(look_button(f"{name} {verb} {rest}".strip(), verb, rest)))
    return content(text, blocks)
