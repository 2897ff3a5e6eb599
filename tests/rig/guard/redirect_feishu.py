"""Points lark_oapi at the rig's Feishu. Its WebSocket follows, since it asks the API for the URL."""

from redirect_slack import after_import


def apply(url):
    def repoint(constants):
        constants.FEISHU_DOMAIN = constants.LARK_DOMAIN = url

    after_import("lark_oapi.core.const", repoint)
