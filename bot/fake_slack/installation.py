"""How the app is installed: its secrets, its scopes, and where each side finds the other."""

import secrets
from dataclasses import dataclass, field

from bot.fake_slack.directory import APP_ID, Json
from bot.fake_slack.errors import NotPossible, Refused


@dataclass(eq=False)
class Installation:
    request_url: str | None = None
    scopes: set[str] | None = None  # None: all of them
    events: set[str] | None = None  # None: all of them
    commands: dict[str, str] | None = None  # their usage hints, by name. None: any
    shortcuts: dict[str, str] | None = None  # their names, by callback id. None: any
    has_home_tab: bool = True
    is_agent: bool = False
    # The workspace's address as the bot knows it, learnt from its calls: it follows links to no other.
    origin: str | None = None
    ack_seconds: float = 3.0
    trigger_seconds: float = 3.0
    response_url_seconds: float = 30 * 60.0
    stream_seconds: float = 5 * 60.0
    status_seconds: float = 2 * 60.0
    retry_delays: tuple[float, ...] = (0.0, 0.5, 2.0)
    bot_token: str = field(default_factory=lambda: f"xoxb-{secrets.token_hex(16)}", repr=False)
    app_token: str = field(default_factory=lambda: f"xapp-1-{APP_ID}-{secrets.token_hex(16)}", repr=False)
    signing_secret: str = field(default_factory=lambda: secrets.token_hex(16), repr=False)

    def install(self, manifest: Json) -> None:
        """From now on the app has what this manifest asks for, and nothing else."""
        features = manifest["features"]
        self.scopes = set(manifest["oauth_config"]["scopes"]["bot"])
        self.events = set(manifest["settings"]["event_subscriptions"]["bot_events"])
        self.commands = {
            each["command"]: each.get("usage_hint", "") for each in features.get("slash_commands", ())
        }
        self.shortcuts = {each["callback_id"]: each["name"] for each in features.get("shortcuts", ())}
        self.is_agent = "agent_view" in features
        self.has_home_tab = features["app_home"]["home_tab_enabled"]

    def hears(self, event: str) -> bool:
        return self.events is None or event in self.events

    def allows(self, scope: str) -> bool:
        return self.scopes is None or scope in self.scopes

    def require(self, scope: str) -> None:
        if not self.allows(scope):
            raise Refused("missing_scope", scope)

    def url(self, path: str) -> str:
        if self.origin is None:
            raise NotPossible("The bot has not connected to the workspace yet.")
        return f"{self.origin}{path}"
