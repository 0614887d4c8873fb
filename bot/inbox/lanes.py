"""Which jobs wait for each other. Those in one lane run in order; lanes run side by side."""

from bot.inbox.jobs import Place

# A running conversation moves from case to case, so only its recent contacts count.
CASE_SECONDS = 1800


def thread_of(place: Place, *, direct: bool) -> str:
    # Every thread of a direct message hangs off the running conversation, so it continues that one.
    return place.channel if direct else f"{place.channel}:{place.thread_ts}"


def conversation_lane(place: Place, *, direct: bool, shared_history: bool) -> str:
    return thread_of(place, direct=direct or shared_history)


def is_running(conversation: str) -> bool:
    """True for a conversation that goes on from case to case, as opposed to one thread."""
    return ":" not in conversation


def card_lane(approval_id: str) -> str:
    """A lane of its own, so that a click never waits behind a model."""
    return f"card:{approval_id}"


def command_lane(channel: str, user: str) -> str:
    return f"command:{channel}:{user}"


def private_lane(channel: str, user: str) -> str:
    """The running conversation of a person's questions with the slash command."""
    return f"{channel}-{user}"


def api_lane(digest: str) -> str:
    """No Slack id starts like this, so the API can't reach a thread's conversation."""
    return f"api:{digest}"
