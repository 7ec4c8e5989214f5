"""Asking for a person, and the inbox where the team answers."""

from assistants.capabilities.conversations import answering, reading, searching, watching
from assistants.capabilities.conversations.handoff import HANDOFF_REQUESTED, handoff_request
from assistants.capabilities.conversations.naming import label
from gateway.conversations.handoff import INBOX, WATCH_IDLE
from gateway.language import Phrase
from gateway.parts import Part

PART = Part(
    "conversations",
    capabilities=[
        handoff_request,
        reading.conversations_list,
        reading.conversations_get,
        reading.conversations_file,
        watching.conversations_version,
        answering.conversations_reply,
        answering.conversations_note,
        answering.conversations_take_over,
        answering.conversations_hand_back,
        answering.conversations_resend,
        answering.conversations_reinstate,
    ],
    sections=[INBOX],
    jobs=[WATCH_IDLE, searching.INDEX],
    events=[HANDOFF_REQUESTED],
    labels={"cnv": label},
    words={
        "user": Phrase("Customer", "Cliente", "Cliente"),
        "system": Phrase("System", "Sistema", "Sistema"),
        "by": Phrase("By", "Por", "Por"),
        "calls": Phrase("Calls", "Acciones", "Ações"),
        "step": Phrase("Step", "Paso", "Etapa"),
        "taken_over": Phrase("Taken over", "Tomada por el equipo", "Assumida pela equipe"),
        "handed_back": Phrase("Handed back", "Devuelta al asistente", "Devolvida ao assistente"),
        "went_idle": Phrase("Went idle", "Quedó inactiva", "Ficou inativa"),
        "delivery": Phrase("Delivery", "Envío", "Envio"),
        "can_resend": Phrase("Can be sent again", "Se puede reenviar", "Pode ser reenviada"),
        "has_failed": Phrase("Got no answer", "Quedó sin respuesta", "Ficou sem resposta"),
        "caution": Phrase("Caution", "Atención", "Atenção"),
        "is_mine": Phrase("Mine", "Mía", "Minha"),
        "is_closed": Phrase("Closed", "Cerrada", "Encerrada"),
        "is_suspended": Phrase("Suspended", "Suspendida", "Suspensa"),
        "window_closes_at": Phrase(
            "WhatsApp's window closes", "La ventana de WhatsApp se cierra", "A janela do WhatsApp fecha"
        ),
        "message": Phrase("Message", "Mensaje", "Mensagem"),
        "messages": Phrase("Messages", "Mensajes", "Mensagens"),
        "content": Phrase("Content", "Contenido", "Conteúdo"),
        "file_id": Phrase("File", "Archivo", "Arquivo"),
        "media_type": Phrase("Kind of file", "Tipo de archivo", "Tipo de arquivo"),
        "message_id": Phrase("Message", "Mensaje", "Mensagem"),
        "conversations": Phrase("Conversations", "Conversaciones", "Conversas"),
        "conversation": Phrase("Conversation", "Conversación", "Conversa"),
        "view": Phrase("Which", "Cuáles", "Quais"),
        "all": Phrase("All", "Todas", "Todas"),
        "mine": Phrase("Mine", "Mías", "Minhas"),
        "unassigned": Phrase("Unassigned", "Sin asignar", "Sem dono"),
        "channel": Phrase("Channel", "Canal", "Canal"),
        "mode": Phrase("Who answers", "Quién responde", "Quem responde"),
        "assistant": Phrase("Assistant", "Asistente", "Assistente"),
        "requested": Phrase("Wants a person", "Pide una persona", "Quer uma pessoa"),
        "human": Phrase("A person", "Una persona", "Uma pessoa"),
        "assignee": Phrase("Assigned to", "A cargo de", "Responsável"),
        "author": Phrase("Author", "Autor", "Autor"),
        "before": Phrase("Before", "Antes de", "Antes de"),
        "files": Phrase("Files", "Archivos", "Arquivos"),
        "last_message": Phrase("Last message", "Último mensaje", "Última mensagem"),
        "is_waiting": Phrase("Waiting", "En espera", "Aguardando"),
        "is_private": Phrase("Private", "Privado", "Privada"),
    },
)
