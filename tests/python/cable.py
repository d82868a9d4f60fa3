"""A TCP connection to a simulator that a test can cut."""

import contextlib
import select
import socket
import socketserver
import threading


class Forward(socketserver.BaseRequestHandler):
    def handle(self):
        cuts = self.server.cuts
        with contextlib.suppress(OSError), socket.create_connection(self.server.target) as target:
            other_end = {self.request: target, target: self.request}
            while self.server.cuts == cuts:
                for end in select.select(list(other_end), [], [], 0.01)[0]:
                    if not (data := end.recv(65536)):
                        return
                    other_end[end].sendall(data)


class Cable(socketserver.ThreadingTCPServer):
    def __init__(self, endpoint):
        super().__init__(("127.0.0.1", 0), Forward)
        self.target = "127.0.0.1", int(endpoint.rpartition(":")[2])
        self.endpoint = f"tcp://127.0.0.1:{self.server_address[1]}"
        self.cuts = 0
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def __exit__(self, *exception):
        self.cut()
        self.shutdown()
        self.server_close()

    def cut(self):
        self.cuts += 1
