"""A loopback server for the chat services that push their events down a WebSocket."""

import asyncio
import contextlib
import socket
import threading

from aiohttp import WSMsgType, web


class WebSocketServer:
    """HTTP and WebSocket on a free 127.0.0.1 port, served by an event loop on a thread of its own.

    Subclasses define the coroutines serve(request), opened(connection) and received(connection, data).
    Their state belongs to that loop: a test's thread changes it through run(), so nothing needs a lock.
    """

    def __init__(self):
        listener = socket.create_server(("127.0.0.1", 0))
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.socket_url = f"ws://127.0.0.1:{self.port}/socket"
        self._open = []
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.run(self._start(listener))

    def run(self, coroutine):
        """Run a coroutine on the server's loop, from another thread, and return its result."""
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(10)

    async def push(self, data):
        """Send JSON down the newest connection. With the gateway down, the event is lost."""
        if self._open:
            with contextlib.suppress(ConnectionError):
                await self._open[-1].send_json(data)

    def close(self):
        if not self._loop.is_closed():
            self.run(self._runner.cleanup())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    async def _start(self, listener):
        app = web.Application(client_max_size=100 * 2**20)  # the default would refuse a 1 MB upload
        app.router.add_get("/socket", self._converse)
        app.router.add_route("*", "/{path:.*}", self.serve)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.SockSite(self._runner, listener).start()

    async def _converse(self, request):
        connection = web.WebSocketResponse()
        await connection.prepare(request)
        self._open.append(connection)
        try:
            with contextlib.suppress(ConnectionError):  # the gateway was stopped or killed
                await self.opened(connection)
                async for frame in connection:
                    if frame.type is WSMsgType.TEXT:
                        await self.received(connection, frame.json())
        finally:
            self._open.remove(connection)
        return connection
