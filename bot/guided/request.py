"""What a message was understood to ask for."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.guided.action import Action, Utterance
from bot.guided.shares import Piece


@dataclass(frozen=True)
class Task:
    action: Action
    said: Sequence[Utterance]
    doubts: Sequence[Action] = ()  # see `Case`


@dataclass(frozen=True)
class Request:
    tasks: Sequence[Task] = ()
    unsure_of: Sequence[Action] = ()  # to offer as buttons, not to do
    turns: int = 1  # how many of the latest turns it spans
    pieces: Sequence[Piece] = ()  # if it may hold several requests

    @classmethod
    def to(cls, action: Action, said: Sequence[Utterance], unsure_of: Sequence[Action] = ()) -> "Request":
        return cls([Task(action, said)], unsure_of, len(said))
