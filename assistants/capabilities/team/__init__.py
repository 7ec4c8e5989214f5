from assistants.capabilities.team.members import team_add, team_list, team_remove, team_update
from gateway.language import Phrase
from gateway.parts import Part

PART = Part(
    "team",
    capabilities=[team_list, team_add, team_update, team_remove],
    words={
        "guest": Phrase("Guest", "Visitante", "Visitante"),
        "staff": Phrase("Staff", "Personal", "Equipe"),
        "owner": Phrase("Owner", "Dueño", "Dono"),
        "team": Phrase("Team", "Equipo", "Equipe"),
        "members": Phrase("Members", "Integrantes", "Integrantes"),
        "role": Phrase("Role", "Rol", "Função"),
        "roles": Phrase("Roles", "Roles", "Funções"),
        "tier": Phrase("Tier", "Nivel", "Nível"),
        "site_id": Phrase("Id on the website", "Id en el sitio web", "Id no site"),
    },
)
