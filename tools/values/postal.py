"""A postal address."""

import re

from pydantic import BaseModel


def has_chinese(text: str) -> bool:
    return re.search(r"[\u4e00-\u9fff]", text) is not None


class Address(BaseModel, frozen=True):
    address1: str
    address2: str = ""
    city: str
    state: str = ""
    zip: str = ""
    country: str

    def __str__(self) -> str:
        if has_chinese(self.city):
            province = "" if self.state == self.city else self.state
            parts = [province + self.city + self.address1, self.address2, self.zip, self.country]
        else:
            parts = [
                self.address1,
                self.address2,
                self.city,
                f"{self.state} {self.zip}".strip(),
                self.country,
            ]
        return ", ".join(part for part in parts if part)
