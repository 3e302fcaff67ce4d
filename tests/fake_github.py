"""A local server that answers as GitHub's API does for the comments of pull request 7."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "ghs_madeUpForTheseTests"
ACTIONS_BOT = "github-actions[bot]"
COMMENTS = "/repos/acme/agents/issues/7/comments"
REFUSED = (403, {"message": "Resource not accessible by integration"}, {})
NOT_FOUND = (404, {"message": "Not Found"}, {})
_PAGE = 2


class FakeGitHub(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.login = ACTIONS_BOT
        self.writable = True
        self.comments = []
        self.requests = []
        self.scripted = {}
        """Replies that come before the usual ones: a list by method, or by `METHOD PATH`."""
        self.env = {
            "GITHUB_API_URL": self.url,
            "GITHUB_REPOSITORY": "acme/agents",
            "GITHUB_TOKEN": TOKEN,
            "no_proxy": "127.0.0.1",
        }

    def add(self, login, body):
        self.comments.append({"id": len(self.comments) + 1, "user": {"login": login}, "body": body})
        return self.comments[-1]

    @property
    def writes(self):
        return [x for x in self.requests if not x.startswith(("GET", "POST /graphql"))]

    def answer(self, method, url, headers, body):
        path = urlsplit(url).path
        self.requests.append(f"{method} {path}")
        if script := self.scripted.get(f"{method} {path}") or self.scripted.get(method):
            reply = script.pop(0)
            return reply(body) if callable(reply) else reply
        if headers["Authorization"] != f"Bearer {TOKEN}" or not headers["User-Agent"]:
            return 401, {"message": "Bad credentials"}, {}
        if path == "/user":
            return REFUSED if self.login.endswith("[bot]") else (200, {"login": self.login}, {})
        if path == "/graphql":
            return 200, {"data": {"viewer": {"login": self.login}}}, {}
        # A renamed repository is redirected to its number, and so are the later pages.
        path = path.replace("/repositories/1/", "/repos/acme/agents/")
        if method == "GET":
            return self._page(url) if path == COMMENTS else NOT_FOUND
        return self._write(method, path, body["body"]) if self.writable else REFUSED

    def _page(self, url):
        page = int(parse_qs(urlsplit(url).query).get("page", ["1"])[0])
        address = f"{self.url}/repositories/1/issues/7/comments?page="
        links = [f'<{address}1>; rel="first"']
        if page * _PAGE < len(self.comments):
            links.append(f'<{address}{page + 1}>; rel="next"')
        return 200, self.comments[(page - 1) * _PAGE : page * _PAGE], {"Link": ", ".join(links)}

    def _write(self, method, path, text):
        if len(text) > 65_536:
            return 422, {"message": "Validation Failed"}, {}
        if (method, path) == ("POST", COMMENTS):
            return 201, self.add(self.login, text), {}
        # As on GitHub, write access is enough to edit anyone's comment.
        for comment in self.comments:
            if (method, path) == ("PATCH", f"/repos/acme/agents/issues/comments/{comment['id']}"):
                comment["body"] = text
                return 200, comment, {}
        return NOT_FOUND


class _Handler(BaseHTTPRequestHandler):
    def _handle(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        reply = self.server.answer(self.command, self.path, self.headers, body)
        if reply is None:
            return  # The connection is dropped.
        status, value, headers = reply
        data = value if isinstance(value, bytes) else json.dumps(value).encode()
        self.send_response(status)
        for name, text in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, str(text))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = _handle  # noqa: N815

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def fake_github():
    with FakeGitHub() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.005,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
