"""Links to the photos of a conversation, for its cards. A link holds a file's name, so it is kept sealed."""

from collections.abc import Collection

from pydantic import BaseModel

MAX_PHOTOS = 20


class Photo(BaseModel):
    source: str
    url: str
    order_id: str | None  # the order in hand when it was sent


class PhotoLinks(BaseModel):
    photos: list[Photo] = []

    def add(self, source: str, url: str, order_id: str | None) -> None:
        self.photos = [*self.photos, Photo(source=source, url=url, order_id=order_id)][-MAX_PHOTOS:]

    def for_card(self, order_id: str | None) -> tuple[str, ...]:
        """A photo that came before any order belongs to the first that gets a card."""
        for photo in self.photos:
            photo.order_id = photo.order_id or order_id
        return tuple(dict.fromkeys(each.url for each in self.photos if each.order_id == order_id))

    def keep_only(self, sources: Collection[str]) -> None:
        self.photos = [each for each in self.photos if each.source in sources]
