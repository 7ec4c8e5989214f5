"""Leads and contacts: finding, editing, accepting, merging, exporting and erasing them."""

from assistants.capabilities.contacts import accepting, editing, events, finding, merging, messaging, privacy
from assistants.capabilities.contacts.labels import claim_label, contact_label
from gateway.language import Phrase
from gateway.parts import Part

PART = Part(
    "contacts",
    capabilities=[
        editing.contacts_upsert,
        finding.contacts_search,
        finding.contacts_list,
        finding.contacts_get,
        finding.contacts_notes,
        finding.contacts_tags,
        editing.contacts_update,
        editing.contacts_remove_note,
        editing.contacts_remove_identity,
        accepting.contacts_accept,
        accepting.contacts_accept_claim,
        accepting.contacts_remove_claim,
        merging.contacts_duplicates,
        merging.contacts_merge,
        messaging.contacts_send_message,
        privacy.contacts_export,
        privacy.contacts_erase,
    ],
    events=[events.CONTACT_UPDATED, events.CONTACT_MERGED, events.CONTACT_ERASED],
    labels={"ct": contact_label, "clm": claim_label},
    words={
        "terminal": Phrase("Terminal", "Terminal", "Terminal"),
        "my": Phrase("My account", "Mi cuenta", "Minha conta"),
        "add_tags": Phrase("Add tags", "Agregar etiquetas", "Adicionar etiquetas"),
        "claim_id": Phrase("Claim", "Dato declarado", "Dado declarado"),
        "claimed_by": Phrase("Also claimed by", "También declarado por", "Também declarado por"),
        "claimed_email": Phrase("Claimed email", "Correo declarado", "E-mail declarado"),
        "claimed_phone": Phrase("Claimed phone", "Teléfono declarado", "Telefone declarado"),
        "claims": Phrase("Claims", "Datos declarados", "Dados declarados"),
        "contact": Phrase("Contact", "Contacto", "Contato"),
        "contacts": Phrase("Contacts", "Contactos", "Contatos"),
        "groups": Phrase("Groups", "Grupos", "Grupos"),
        "identities": Phrase("Identities", "Identidades", "Identidades"),
        "into_id": Phrase("Into", "Con", "Com"),
        "is_lead": Phrase("Lead", "Interesado", "Interessado"),
        "is_mobile": Phrase("It is a mobile", "Es un celular", "É um celular"),
        "notes": Phrase("Notes", "Notas", "Notas"),
        "opens": Phrase("If accepted", "Si se acepta", "Se for aceito"),
        "remove_tags": Phrase("Remove tags", "Quitar etiquetas", "Remover etiquetas"),
        "same": Phrase("They share", "Comparten", "Em comum"),
        "tag": Phrase("Tag", "Etiqueta", "Etiqueta"),
        "tags": Phrase("Tags", "Etiquetas", "Etiquetas"),
        "value": Phrase("Value", "Dato", "Dado"),
        "whatsapp": Phrase("WhatsApp", "WhatsApp", "WhatsApp"),
        "whatsapp_held": Phrase(
            "WhatsApp, when they next write",
            "WhatsApp, cuando vuelva a escribir",
            "WhatsApp, quando escrever de novo",
        ),
        "whatsapp_id": Phrase("WhatsApp id", "Id de WhatsApp", "Id do WhatsApp"),
        "widget": Phrase("Website chat", "Chat del sitio web", "Chat do site"),
    },
)
