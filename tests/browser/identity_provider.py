"""The least of OpenID Connect that Streamlit's real login needs. It signs in whoever is typed."""

import json
import threading
import time
from contextlib import contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        if address.path == "/keys":
            self._send_json({"keys": [self.server.key.as_dict(private=False)]})
        elif address.path == "/authorize":
            self._authorize(dict(parse_qsl(address.query)))
        else:
            self._describe_endpoints()

    def do_POST(self):
        """Trades a code for a token. The code is the sign-in form's fields, as JSON."""
        body = self.rfile.read(int(self.headers["content-length"]))
        code = dict(parse_qsl(body.decode()))["code"]
        asked = json.loads(code)
        email, _, remark = asked["email"].partition(" ")
        now = int(time.time())
        claims = {
            "iss": self.server.issuer,
            "aud": asked["client_id"],
            "nonce": asked["nonce"],
            "iat": now,
            "exp": now + 600,
            "sub": email,
            "email": email,
            "email_verified": remark != "unverified",
        }
        token = jwt.encode({"alg": "RS256", "kid": self.server.key.kid}, claims, self.server.key)
        self._send_json({"access_token": "made-up", "token_type": "Bearer", "id_token": token})

    def _describe_endpoints(self):
        issuer = self.server.issuer
        endpoints = {
            "authorization_endpoint": f"{issuer}/authorize",
            "token_endpoint": f"{issuer}/token",
            "jwks_uri": f"{issuer}/keys",
            "issuer": issuer,
        }
        self._send_json(endpoints)

    def _authorize(self, asked):
        if "email" in asked:
            query = urlencode({"code": json.dumps(asked), "state": asked["state"]})
            self._send(302, {"Location": f"{asked['redirect_uri']}?{query}"})
            return
        fields = ""
        for name, value in asked.items():
            fields += f'<input type="hidden" name="{name}" value="{escape(value)}">'
        form = f'<form>{fields}<input name="email"><button>Authorize</button></form>'
        self._send(200, {"Content-Type": "text/html"}, form)

    def _send_json(self, content):
        self._send(200, {"Content-Type": "application/json"}, json.dumps(content))

    def _send(self, status, headers, body=""):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())


@contextmanager
def identity_provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.issuer = f"http://localhost:{server.server_port}"
        server.key = RSAKey.generate_key(auto_kid=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.issuer
        server.shutdown()
