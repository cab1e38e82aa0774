"""A web server on the loopback interface, which answers what a test tells it to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.sources.helpers import PATIENCE_SECONDS


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.tokens.append(self.headers["Authorization"])
        self.server.asked.append(self.path)
        self.server.on_request(self.path)
        status, headers, body = self.server.answers.get(self.path, (404, {}, b""))
        if self.headers["If-None-Match"] and self.headers["If-None-Match"] == headers.get("ETag"):
            status, body = 304, b""
            self.server.unchanged += 1
        self.send_response(status)
        for header in {"Content-Length": len(body), **headers}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)
        self.server.may_hang_up.wait(PATIENCE_SECONDS)

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers, self.tokens, self.asked, self.unchanged = {}, [], [], 0
        self.on_request = lambda path: None
        self.may_hang_up = threading.Event()
        self.may_hang_up.set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def answer(self, path, body=b"", status=200, headers=()):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.answers[path] = status, dict(headers), body
        return self.url + path

    def redirect(self, path, url, status=302):
        return self.answer(path, status=status, headers={"Location": url})
