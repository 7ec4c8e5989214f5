"""The parameters that this domain's capabilities share."""

from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from gateway.executor.wording import one_line
from gateway.settings import must

MOST_TAGS = 30

_ON_ONE_LINE = AfterValidator(lambda text: " ".join(text.split()))
_VISIBLE = must(lambda text: one_line(text).strip(), "it is empty")

PersonName = Annotated[str, Field(max_length=100), _ON_ONE_LINE, _VISIBLE]
TypedPhone = Annotated[str, StringConstraints(strip_whitespace=True, max_length=40)]
NoteText = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]
Tag = Annotated[str, StringConstraints(to_lower=True, max_length=60), _ON_ONE_LINE, _VISIBLE]
Tags = Annotated[list[Tag], Field(max_length=MOST_TAGS)]
