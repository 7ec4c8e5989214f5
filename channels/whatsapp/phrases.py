"""What the channel itself says."""

from gateway.language import Phrase

CHOOSE = Phrase("Choose", "Elegir", "Escolher")
REPLY_WITH_NUMBER = Phrase("Reply with a number.", "Responde con un número.", "Responda com um número.")
REPLY_WITH_CODE = Phrase(
    "To confirm, reply {code}. To decline, reply NO {code}.",
    "Para confirmar, responde {code}. Para rechazar, responde NO {code}.",
    "Para confirmar, responda {code}. Para recusar, responda NÃO {code}.",
)
A_FILE = Phrase(
    "A file is waiting for you.", "Tienes un archivo en espera.", "Há um arquivo esperando por você."
)

OPTED_OUT = Phrase(
    "Done: we will send you no more reminders or notices. To get them again, write START.",
    "Listo: no te enviaremos más recordatorios ni avisos. Para volver a recibirlos, escribe ALTA.",
    "Pronto: não enviaremos mais lembretes nem avisos. Para voltar a recebê-los, escreva ATIVAR.",
)
OPTED_IN = Phrase(
    "Done: you will get reminders and notices again.",
    "Listo: volverás a recibir recordatorios y avisos.",
    "Pronto: você voltará a receber lembretes e avisos.",
)
ENROLLED = Phrase(
    "This phone is now linked to {name}.",
    "Este teléfono quedó vinculado a {name}.",
    "Este telefone agora está vinculado a {name}.",
)
HANDSET_ENROLLED = Phrase(
    "{name} enrolled the WhatsApp handset {handset}.",
    "{name} registró el teléfono de WhatsApp {handset}.",
    "{name} cadastrou o aparelho de WhatsApp {handset}.",
)
BAD_CODE = Phrase(
    "That code is wrong, used or expired. Get a new one in the panel.",
    "Ese código es incorrecto, ya se usó o venció. Pide uno nuevo en el panel.",
    "Esse código está incorreto, já foi usado ou expirou. Gere outro no painel.",
)
MEMBER_SUSPENDED = Phrase(
    "WhatsApp reports that {name} no longer has {handset}. It counts as a guest until they enrol it in the panel.",
    "WhatsApp informa que {name} ya no tiene {handset}. Cuenta como visitante hasta que lo registre en el panel.",
    "O WhatsApp informa que {name} não tem mais {handset}. Ele conta como visitante até ser cadastrado no painel.",
)
CONTACT_SUSPENDED = Phrase(
    "WhatsApp reports that a customer no longer has {handset}. That number does not open their records any more.",
    "WhatsApp informa que un cliente ya no tiene {handset}. Ese número ya no da acceso a sus datos.",
    "O WhatsApp informa que um cliente não tem mais {handset}. Esse número não dá mais acesso aos dados dele.",
)

GOES_AS_TEMPLATE = Phrase(
    "This person has not written in the last 24 hours, so a reply goes inside a template. "
    "Files and long texts follow when they answer.",
    "Esta persona no escribió en las últimas 24 horas, así que la respuesta va en una plantilla. "
    "Los archivos y los textos largos se envían cuando conteste.",
    "Esta pessoa não escreveu nas últimas 24 horas, então a resposta vai em um modelo. "
    "Arquivos e textos longos seguem quando ela responder.",
)

# By the reason that a message could not be read.
UNREADABLE = {
    "voice": Phrase(
        "I could not listen to that voice note. Could you type it?",
        "No pude escuchar esa nota de voz. ¿Podrías escribirlo?",
        "Não consegui ouvir esse áudio. Você poderia escrever?",
    ),
    "unsupported": Phrase(
        "I cannot open that kind of message. Please send text, a photo or a PDF.",
        "No puedo abrir ese tipo de mensaje. Por favor, envía texto, una foto o un PDF.",
        "Não consigo abrir esse tipo de mensagem. Por favor, envie texto, uma foto ou um PDF.",
    ),
    "too_large": Phrase(
        "That file is too large. Please send one under 10 MB.",
        "Ese archivo es demasiado grande. Por favor, envía uno de menos de 10 MB.",
        "Esse arquivo é grande demais. Por favor, envie um com menos de 10 MB.",
    ),
    "no_room": Phrase(
        "We cannot receive more files right now. Please write instead.",
        "Ahora no podemos recibir más archivos. Por favor, escribe tu mensaje.",
        "Não podemos receber mais arquivos agora. Por favor, escreva sua mensagem.",
    ),
    "unavailable": Phrase(
        "That file did not arrive. Could you send it again?",
        "Ese archivo no llegó. ¿Podrías enviarlo de nuevo?",
        "Esse arquivo não chegou. Você poderia enviar de novo?",
    ),
    "too_long": Phrase(
        "That message is too long. Could you send a shorter one?",
        "Ese mensaje es demasiado largo. ¿Podrías enviar uno más corto?",
        "Essa mensagem é longa demais. Você poderia enviar uma mais curta?",
    ),
}

# By kind of message: how it is labelled in the transcript.
LABELS = {
    "location": Phrase("Location", "Ubicación", "Localização"),
    "contacts": Phrase("Contact card", "Tarjeta de contacto", "Cartão de contato"),
    "order": Phrase("Cart", "Carrito", "Carrinho"),
    "sticker": Phrase("Sticker", "Sticker", "Figurinha"),
    "reaction": Phrase("Reaction", "Reacción", "Reação"),
    "edit": Phrase("Edited", "Editado", "Editada"),
    "unsupported": Phrase("Unsupported message", "Mensaje no compatible", "Mensagem não compatível"),
    "file": Phrase("File", "Archivo", "Arquivo"),
}
PANEL_LINK = Phrase(
    "This link signs you in to the panel, once, within 30 minutes. Do not pass it on.",
    "Este enlace te deja entrar al panel, una sola vez, durante 30 minutos. No lo compartas.",
    "Este link dá acesso ao painel, uma única vez, por 30 minutos. Não o compartilhe.",
)
