"""Talks to a running server as one browser would, without the browser."""

import socket
from contextlib import contextmanager
from urllib.parse import urlsplit

import requests


class Visitor(requests.Session):
    """Keeps its own cookies, and takes addresses relative to the server's."""

    def __init__(self, base_url):
        super().__init__()
        self.base_url = base_url
        self.trust_env = False  # no proxy between us and loopback

    def request(self, method, url, **options):
        address = url if "://" in url else self.base_url + url
        return super().request(method, address, **{"timeout": 60, **options})

    def upload(self, content, name="table.csv", **options):
        return self.post("upload", params={"name": name}, data=content, **options)


@contextmanager
def unfinished_upload(base_url, declared, sent):
    """A connection that has promised `declared` bytes and so far sent fewer."""
    address = urlsplit(base_url)
    head = (
        f"POST {address.path}upload?name=large.csv HTTP/1.1\r\n"
        f"Host: {address.netloc}\r\nContent-Length: {declared}\r\n\r\n"
    )
    with socket.create_connection((address.hostname, address.port), timeout=30) as connection:
        connection.sendall(head.encode() + b"1" * sent)
        yield connection
