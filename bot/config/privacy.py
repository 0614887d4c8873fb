"""What an operator can set under `[privacy]` in countersign.toml."""

import regex
from pydantic import BaseModel, Field, field_validator


class DetectionOptions(BaseModel, extra="forbid"):
    patterns: dict[str, str] = Field(
        default_factory=dict, description="More personal data: a name and a regex"
    )

    allow: list[str] = Field(default_factory=list, description="Values that are not personal, in any case")

    @field_validator("patterns")
    @classmethod
    def _check_patterns(cls, patterns: dict[str, str]) -> dict[str, str]:
        for name, pattern in patterns.items():
            if not regex.fullmatch(r"[A-Za-z]+(?:_[A-Za-z]+)*", name):
                raise ValueError(f"the name {name!r} must be letters and underscores, such as loyalty_card")
            try:
                compiled = regex.compile(pattern)
            except regex.error as error:
                raise ValueError(f"{name} is not a regular expression: {error}") from None
            if compiled.match(""):
                raise ValueError(f"{name} matches empty text; make it need at least one character")
        return patterns
