"""Points discord.py's REST client and gateway at the rig's Discord."""

from redirect_slack import after_import


def apply(url):
    def repoint(discord):
        import yarl

        discord.http.Route.BASE = url + "/api/v10"
        discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(url).with_scheme("ws") / "socket"

    after_import("discord", repoint)
