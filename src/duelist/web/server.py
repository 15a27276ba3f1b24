"""Run the application on a socket."""

import socket
from urllib.parse import quote

import uvicorn

from duelist.errors import DuelistError
from duelist.web.access import Access
from duelist.web.app import create_app
from duelist.web.site import Site


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        raise DuelistError(
            f"cannot listen on {host!r}, port {port}: {error}; change --host or --port"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def links(listener: socket.socket, access: Access) -> dict[str, str]:
    host, port = listener.getsockname()[:2]
    host = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return {
        "voter": f"http://{host}:{port}/?token={quote(access.voter_token, safe='')}",
        "owner": f"http://{host}:{port}/owner?token={quote(access.owner_token, safe='')}",
    }


def http_server(site: Site) -> uvicorn.Server:
    """A server with all loaded and compiled, so that its first voter does not wait."""
    config = uvicorn.Config(
        create_app(site),
        access_log=False,  # It would record the tokens in links.
        log_level="warning",
        server_header=False,
        lifespan="on",
        ws="none",
        timeout_graceful_shutdown=5,
    )
    config.load()
    site.study.prepare()
    return uvicorn.Server(config)
