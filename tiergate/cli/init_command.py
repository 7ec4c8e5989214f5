import shlex
import sys
from collections.abc import Callable
from pathlib import Path

import click


@click.command("init")
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path, file_okay=False), default=".")
@click.option("--name", help="The business's name.")
@click.option("--country", help="Its two-letter code, such as MX.")
@click.option("--language", help="en, es or pt.")
@click.option("--currency", help="Such as MXN.")
@click.option("--timezone", help="Such as America/Mexico_City, or Mexico City.")
@click.option("--owner", help="The owner's name.")
@click.option("--email", help="The owner's email.")
@click.option("--phone", help="The owner's WhatsApp number.")
@click.option("--site", help="The website that will embed the widget, such as https://example.com.")
def command(folder: Path, **given: str | None) -> None:
    """Start a business: a config, fresh secrets and an example capability. In a terminal it asks what you left out."""
    from tiergate import starter
    from tiergate.starter import answers

    if (folder / "tiergate.yaml").exists():
        raise click.ClickException(f"{folder / 'tiergate.yaml'} exists already. Choose another folder.")

    def ask(key: str, question: str, default: str | None, read: Callable[[str], str] = str) -> str:
        return _answer(key, question, given[key], default, lambda text: answers.checked(key, read(text)))

    name = ask("name", "Business name", "My business")
    country = ask("country", "Country (two letters)", "", str.upper)
    business = answers.Answers(
        name,
        ask("language", "Language (en, es, pt)", answers.usual_language(country), str.lower),
        country,
        ask("currency", "Currency", answers.usual_currency(country), str.upper),
        ask(
            "timezone",
            f"Time zone ({', '.join(sorted(answers.timezones_of(country))) or 'such as America/Lima'})",
            answers.usual_timezone(country),
            lambda text: answers.read_timezone(text, country),
        ),
        ask("owner", "Owner's name", "Owner"),
        ask("email", "Owner's email", ""),
        ask("phone", "Owner's WhatsApp number", "", lambda text: answers.read_phone(text, country)),
        ask("site", "Website address", "", answers.read_site),
    )
    _write(folder, starter.contents(business))
    steps = [
        *([] if folder == Path() else [f"cd {shlex.quote(str(folder))}"]),
        f"tiergate chat {business.id} --as owner",
        "tiergate test",
        "tiergate serve",
        f"tiergate login {business.id}",
    ]
    click.echo(f"Wrote {folder / 'tiergate.yaml'}. Next:" + "".join(f"\n  {each}" for each in steps))


def _answer(
    key: str, question: str, given: str | None, default: str | None, check: Callable[[str], str]
) -> str:
    """With a default of "" it may be left out, and with None it may not."""

    def checked(text: str) -> str:
        try:
            return check(text.strip()) if text.strip() or default != "" else ""
        except ValueError as error:
            raise click.BadParameter(str(error), param_hint=f"--{key}") from None

    if given is not None:
        return checked(given)
    if sys.stdin.isatty():
        answer: str = click.prompt(question, default, value_proc=checked, show_default=bool(default))
        return answer
    if default is None:
        raise click.UsageError(f"That country has several time zones: give --{key}.")
    return checked(default)


def _write(folder: Path, contents: dict[str, str]) -> None:
    """Nothing that is there is lost: the two dot files are added to, and any other stops the command."""
    if taken := [name for name in contents if (folder / name).exists() and not name.startswith(".")]:
        raise click.ClickException(f"{folder / taken[0]} exists already. Choose another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in contents.items():
            path = folder / name
            path.touch(0o600 if name == ".env" else 0o666)
            present = path.read_bytes()
            keys = {line.partition(b"=")[0].strip() for line in present.splitlines()}
            new = [
                line
                for line in text.encode().splitlines(keepends=True)
                if line.partition(b"=")[0].strip() not in keys
            ]
            line_break = b"\n" if present and not present.endswith(b"\n") else b""
            path.write_bytes(present + line_break + b"".join(new))
    except OSError as error:
        raise click.FileError(str(error.filename), error.strerror) from None
