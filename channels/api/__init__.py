"""The ways in for programs: REST and MCP, with API keys or OAuth."""

from channels.api import rest
from channels.api.mcp.endpoint import ROUTES as MCP_ROUTES
from channels.api.oauth.endpoints import ROUTES as OAUTH_ROUTES
from gateway.identity import credentials
from gateway.parts import Part

PART = Part("api", proofs=credentials.RESOLVERS, routes=[*rest.ROUTES, *MCP_ROUTES, *OAUTH_ROUTES])
