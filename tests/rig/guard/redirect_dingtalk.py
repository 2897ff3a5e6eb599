"""Points what DINGTALK_OPENAPI_ENDPOINT misses at the rig's DingTalk: the robot SDK and session webhooks."""

from redirect_slack import after_import


def apply(url):
    def stream(module):
        # The SDK finds its own address by connecting a socket to a public one.
        module.DingTalkStreamClient.get_host_ip = lambda self: "127.0.0.1"

    def open_api(module):
        construct = module.Client.__init__

        def __init__(self, config):
            config.protocol, config.endpoint = url.split("://")
            construct(self, config)

        module.Client.__init__ = __init__

    def webhooks(httpx):
        # Hermes checks a webhook's host and posts with httpx, so the address changes only at the transport.
        send, ours = httpx.AsyncHTTPTransport.handle_async_request, httpx.URL(url)

        async def handle_async_request(self, request):
            if request.url.host == "oapi.dingtalk.com":
                request.url = request.url.copy_with(scheme=ours.scheme, host=ours.host, port=ours.port)
            return await send(self, request)

        httpx.AsyncHTTPTransport.handle_async_request = handle_async_request

    after_import("dingtalk_stream", stream)
    after_import("alibabacloud_tea_openapi.client", open_api)
    after_import("httpx", webhooks)
