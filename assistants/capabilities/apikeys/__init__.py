from assistants.capabilities.apikeys.apps import apps_connect, apps_disconnect, apps_list
from assistants.capabilities.apikeys.keys import (
    apikeys_collect,
    apikeys_create,
    apikeys_get,
    apikeys_list,
    apikeys_revoke,
)
from assistants.capabilities.apikeys.shown import label
from gateway.language import Phrase
from gateway.parts import Part

PART = Part(
    "apikeys",
    capabilities=[
        apikeys_list,
        apikeys_get,
        apikeys_create,
        apikeys_collect,
        apikeys_revoke,
        apps_list,
        apps_connect,
        apps_disconnect,
    ],
    labels={"crd": label},
    words={
        "apikeys": Phrase("API keys", "Claves de API", "Chaves de API"),
        "audit": Phrase("Audit log", "Auditoría", "Auditoria"),
        "knowledge_base": Phrase("Knowledge base", "Base de conocimiento", "Base de conhecimento"),
        "settings": Phrase("Settings", "Configuración", "Configurações"),
        "apps": Phrase("Apps", "Aplicaciones", "Aplicativos"),
        "app": Phrase("App", "Aplicación", "Aplicativo"),
        "key": Phrase("Key", "Clave", "Chave"),
        "credentials": Phrase("Keys and apps", "Claves y aplicaciones", "Chaves e aplicativos"),
        "tools": Phrase("Tools", "Herramientas", "Ferramentas"),
        "ask_before_running": Phrase(
            "Ask before running", "Preguntar antes de ejecutar", "Perguntar antes de executar"
        ),
        "scopes": Phrase("Scopes", "Permisos", "Permissões"),
        "preset": Phrase("Preset", "Conjunto predefinido", "Conjunto predefinido"),
        "read_only": Phrase("Read only", "Solo lectura", "Somente leitura"),
        "daily_work": Phrase("Daily work", "Trabajo diario", "Trabalho diário"),
        "catalog": Phrase("Catalog", "Catálogo", "Catálogo"),
        "grantor": Phrase("Granted by", "Otorgada por", "Concedida por"),
        "as_owner": Phrase("Acts as an owner", "Actúa como dueño", "Age como dono"),
        "unattended": Phrase("Runs without asking", "Actúa sin preguntar", "Age sem perguntar"),
        "active": Phrase("Active", "Activo", "Ativo"),
        "uncollected": Phrase("To be collected", "Por retirar", "A retirar"),
        "ending": Phrase("Ends in", "Termina en", "Termina em"),
        "collect_at": Phrase("Collect it at", "Se retira en", "Retire em"),
        "expires_in_days": Phrase("Days until it expires", "Días hasta que venza", "Dias até expirar"),
        "last_used_at": Phrase("Last used", "Último uso", "Último uso"),
    },
)
