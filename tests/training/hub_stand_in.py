"""As much of the Hub's API, on loopback, as the real client needs to push and to load."""

import base64
import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

COMMIT = "0" * 40
REPO = r"(?P<repo>[\w-]+/[\w-]+)"


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.private, self.blobs = {}, {}, {}


class _Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        routes = {
            "/api/repos/create": self.create,
            "/api/validate-yaml": lambda: self.reply({}),
            f"/api/models/{REPO}/preupload/main": self.preupload,
            f"/{REPO}.git/info/lfs/objects/batch": self.large_files,
            "/blobs/(?P<oid>.+)": self.store,
            f"/api/models/{REPO}/commit/main": self.commit,
            f"/api/models/{REPO}/tree/[^/]+": self.tree,
            f"/api/models/{REPO}(?:/revision/[^/]+)?": self.info,
            f"/{REPO}/resolve/[^/]+/(?P<name>.+)": self.resolve,
        }
        for pattern, handler in routes.items():
            if match := re.fullmatch(pattern, unquote(urlsplit(self.path).path)):
                return handler(**match.groupdict())
        return self.missing()

    do_GET = do_HEAD = do_POST = do_PUT = handle_any

    def log_message(self, *arguments):
        pass

    def reply(self, content, status=200, headers=None):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def missing(self):
        self.reply({}, 404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": COMMIT})

    def create(self):
        request = json.loads(self.body)
        repo = f"{request['organization']}/{request['name']}"
        status = 409 if repo in self.server.files else 200
        self.server.files.setdefault(repo, {})
        is_private = request.get("private") or request.get("visibility") == "private"
        self.server.private.setdefault(repo, is_private)
        self.reply({"url": f"{self.server.url}/{repo}"}, status)

    def preupload(self, repo):
        def answer(path):
            mode = "lfs" if path.endswith(".safetensors") else "regular"
            return {"path": path, "uploadMode": mode, "shouldIgnore": False}

        self.reply({"files": [answer(file["path"]) for file in json.loads(self.body)["files"]]})

    def large_files(self, repo):
        objects = [
            blob | {"actions": {"upload": {"href": f"{self.server.url}/blobs/{blob['oid']}"}}}
            for blob in json.loads(self.body)["objects"]
        ]
        self.reply({"objects": objects})

    def store(self, oid):
        self.server.blobs[oid] = self.body
        self.reply({})

    def commit(self, repo):
        for line in map(json.loads, self.body.splitlines()):
            file = line["value"]
            if line["key"] == "file":
                self.server.files[repo][file["path"]] = base64.b64decode(file["content"])
            elif line["key"] == "lfsFile":
                self.server.files[repo][file["path"]] = self.server.blobs[file["oid"]]
        self.reply({"commitUrl": f"{self.server.url}/{repo}/commit/{COMMIT}", "commitOid": COMMIT})

    def tree(self, repo):
        self.reply(
            [
                {"type": "file", "path": name, "size": len(content), "oid": _checksum(content)}
                for name, content in self.server.files[repo].items()
            ]
        )

    def info(self, repo):
        siblings = [{"rfilename": name} for name in self.server.files[repo]]
        private = self.server.private[repo]
        self.reply({"id": repo, "sha": COMMIT, "private": private, "siblings": siblings})

    def resolve(self, repo, name):
        if (content := self.server.files[repo].get(name)) is None:
            return self.missing()
        return self.reply(content, headers={"ETag": _checksum(content), "X-Repo-Commit": COMMIT})


def _checksum(content):
    return hashlib.sha1(content).hexdigest()
