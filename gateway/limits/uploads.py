"""How much room customers' files may take: each sender's in a day, and all of them on the disk."""

from collections.abc import Sequence

import sqlalchemy as sa

from gateway.conversations.attachments import Upload, attachments
from gateway.db import Db, lookup
from gateway.errors import TooLarge
from gateway.language import Phrase
from gateway.limits import counters
from gateway.limits.counters import Limit, key_of
from gateway.limits.rates import DAY
from gateway.notices import Notice
from gateway.policy import Tier

MEGABYTE = 1024 * 1024
NEARLY_FULL = 0.8

_STORED = lookup(attachments, "crowd").with_only_columns(sa.func.coalesce(sa.func.sum(attachments.c.room), 0))

_ENOUGH_FOR_TODAY = Phrase(
    "No more files can be sent today: the limit is {most} MB a day. You can still write.",
    "Hoy no se pueden enviar más archivos: el límite es de {most} MB por día. Puedes seguir escribiendo.",
    "Não é possível enviar mais arquivos hoje: o limite é de {most} MB por dia. Você ainda pode escrever.",
)
_NO_ROOM = Phrase(
    "We cannot receive files right now. Please write instead.",
    "Ahora no podemos recibir archivos. Por favor, escribe tu mensaje.",
    "Não podemos receber arquivos agora. Por favor, escreva sua mensagem.",
)
_FILLING_UP = Phrase(
    "Files from {whom} take {used} of their {most} MB. Past that, new ones are refused. Raise "
    "`limits.stored_megabytes`, or delete old ones with `retention`.",
    "Los archivos de {whom} ocupan {used} de sus {most} MB. Al llegar al límite se rechazan los nuevos. Sube "
    "`limits.stored_megabytes` o borra los antiguos con `retention`.",
    "Os arquivos de {whom} ocupam {used} dos seus {most} MB. Depois disso, os novos são recusados. Aumente "
    "`limits.stored_megabytes` ou apague os antigos com `retention`.",
)
_WHOM = {
    Tier.GUEST: Phrase("guests", "visitantes", "visitantes"),
    Tier.CONTACT: Phrase("contacts", "contactos", "contatos"),
}


def make_room(db: Db, crowd: Tier | None, sender: str, uploads: Sequence[Upload]) -> None:
    """Call it before storing them. The team, which is in no crowd, has no limit.

    `sender` is the network that they came from, where it is known: a guest can open many conversations.
    """
    if crowd is None or not uploads:
        return
    limits, needed = db.assistant.settings.limits, sum(each.room for each in uploads)
    db.lock(f"uploads of {crowd}")
    today = Limit(key_of(db, "uploads", crowd, sender), limits.upload_megabytes_per_day * MEGABYTE, DAY)
    if counters.used(db, today.key) + needed > today.most:
        raise TooLarge(_ENOUGH_FOR_TODAY.format(most=limits.upload_megabytes_per_day))
    stored, most = db.run(_STORED, crowd=crowd).scalar_one() + needed, limits.stored_megabytes * MEGABYTE
    if stored > most:
        raise TooLarge(_NO_ROOM)
    counters.count(db, today, amount=needed)
    if stored >= most * NEARLY_FULL and counters.is_first(db, key_of(db, "uploads told", crowd), DAY):
        text = _FILLING_UP.format(
            whom=_WHOM[crowd], used=round(stored / MEGABYTE), most=limits.stored_megabytes
        )
        db.notify(Notice(text, floor=Tier.OWNER))
