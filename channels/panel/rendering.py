"""Templates, drawn in the reader's language."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from channels.panel.forms import Form
from channels.panel.showing import Show
from gateway import phones
from gateway.executor.wording import word_for
from gateway.language import Language, Phrase, said

if TYPE_CHECKING:
    from channels.panel.visit import Arrival

STATIC = "/static/panel"


def render(template: str, visit: "Arrival", values: dict[str, Any]) -> str:
    language = visit.language

    def translate(en: str, es: str, pt: str, /, **fill: object) -> str:
        text = Phrase(en, es, pt)[language]
        return text.format(**{name: said(each, language) for name, each in fill.items()}) if fill else text

    return (
        _environment(language)
        .get_template(template)
        .render(
            visit=visit,
            url=visit.url,
            t=translate,
            show=Show(visit),
            word=lambda name: said(word_for(visit.assistant, name), language),
            asset=f"{STATIC}/{{}}".format,
            Form=Form,
            **values,
        )
    )


class _Environment(jinja2.Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """Results are dicts, and a field called `items` or `values` must win over the method."""
        if type(obj) is dict and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


@cache
def _environment(language: Language) -> jinja2.Environment:
    environment = _Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: (
            value[language] if isinstance(value, Phrase) else "" if value is None else value
        ),
    )
    environment.filters["zip"] = lambda first, second: list(zip(first, second, strict=True))
    environment.filters["spaced"] = lambda key: key and phones.spaced(key)
    return environment
