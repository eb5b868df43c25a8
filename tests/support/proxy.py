"""A proxy on loopback, to slow down or freeze a connection to one of the tests' own servers."""

import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


def _relay(source, target, send):
    with suppress(OSError):
        while data := source.recv(2**14):
            send(target, data)
        target.shutdown(socket.SHUT_WR)


@contextmanager
def proxy(address, send):
    """Yield a port that leads to `address`. `send(socket, data)` forwards, in both directions."""

    class Handler(BaseRequestHandler):
        def handle(self):
            with socket.create_connection(address) as server:
                for each in server, self.request:
                    each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                back = threading.Thread(target=_relay, args=(server, self.request, send))
                back.start()
                _relay(self.request, server, send)
                back.join()

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
