"""The capabilities that are about the panel itself. No model sees them."""

from channels.panel.capabilities import account, audiences, chat, team_access

CAPABILITIES = [
    *account.CAPABILITIES,
    *chat.CAPABILITIES,
    *team_access.CAPABILITIES,
    audiences.settings_audiences,
]
