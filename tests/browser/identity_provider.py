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
        issuer, address = self.server.issuer, urlsplit(self.path)
        asked = dict(parse_qsl(address.query))
        if address.path == "/keys":
            self._send({"keys": [self.server.key.as_dict(private=False)]})
        elif address.path != "/authorize":
            endpoints = {
                "authorization_endpoint": "/authorize",
                "token_endpoint": "/token",
                "jwks_uri": "/keys",
                "issuer": "",
            }
            self._send({name: issuer + path for name, path in endpoints.items()})
        elif "email" in asked:
            back = urlencode({"code": json.dumps(asked), "state": asked["state"]})
            self._send("", 302, Location=f"{asked['redirect_uri']}?{back}")
        else:
            kept = "".join(
                f'<input type="hidden" name="{name}" value="{escape(value)}">' for name, value in asked.items()
            )
            self._send(f'<form>{kept}<input name="email"><button>Authorize</button></form>')

    def do_POST(self):
        asked = json.loads(dict(parse_qsl(self.rfile.read(int(self.headers["content-length"])).decode()))["code"])
        claims = {
            "iss": self.server.issuer,
            "aud": asked["client_id"],
            "nonce": asked["nonce"],
            "iat": int(time.time()),
        }
        email, _, remark = asked["email"].partition(" ")
        claims |= {"exp": claims["iat"] + 600, "sub": email, "email": email, "email_verified": remark != "unverified"}
        token = jwt.encode({"alg": "RS256", "kid": self.server.key.kid}, claims, self.server.key)
        self._send({"access_token": "made-up", "token_type": "Bearer", "id_token": token})

    def _send(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in (
            headers | {"Content-Type": "text/html" if isinstance(body, str) else "application/json"}
        ).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())


@contextmanager
def identity_provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.issuer, server.key = f"http://localhost:{server.server_port}", RSAKey.generate_key(auto_kid=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.issuer
        server.shutdown()
