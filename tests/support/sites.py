"""A web site on a loopback address, and PDFs, for the tests of capturing."""

from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.server_thread import running


class Site(ThreadingHTTPServer):
    def __init__(self, host, tls=None):
        super().__init__((host, 0), _Handler, bind_and_activate=False)
        # HTTPServer's own binding would look the address up.
        self.socket.bind((host, 0))
        self.server_activate()
        self.port = self.socket.getsockname()[1]
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}"
        self.routes = {}
        self.requests = []

    def page(self, path, body="", content_type="text/html", status=200, **headers):
        """Serve a body at a path, and give its URL."""
        data = body.encode() if isinstance(body, str) else body

        def respond(handler):
            handler.send_response(status)
            for name, value in {"content_type": content_type, "content_length": len(data), **headers}.items():
                handler.send_header(name.replace("_", "-"), value)
            handler.end_headers()
            handler.wfile.write(data)

        return self.route(path, respond)

    def route(self, path, respond):
        self.routes[path] = respond
        return self.url + path


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        with suppress(OSError):
            self.server.routes.get(self.path, lambda handler: handler.send_error(404))(self)

    def log_message(self, *_):
        pass


def serving(host="127.0.0.1", tls=None):
    return running(Site(host, tls))


def pdf(*pages):
    """Each page is a list of lines."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for n, lines in enumerate(pages):
        content = "BT /F1 10 Tf 14 TL 50 750 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {5 + 2 * n} 0 R"
            " /Resources << /Font << /F1 3 0 R >> >> >>",
            f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        ]
    text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(text)}\n%%EOF\n"
    return (text + table + trailer).encode()
