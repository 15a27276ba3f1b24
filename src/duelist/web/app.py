"""The application: its routes, and what becomes of their errors."""

import logging

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

import duelist
from duelist.errors import DuelistError
from duelist.study.storage import StorageError
from duelist.web import messages, owner_routes, pages, voting
from duelist.web.expiry import expiring
from duelist.web.guard import Guard, problem
from duelist.web.refusal import STATUSES, Refusal
from duelist.web.site import Site

_log = logging.getLogger("duelist")


def create_app(site: Site) -> FastAPI:
    app = FastAPI(
        title="duelist",
        version=duelist.__version__,
        summary="Ask for pairs, report outcomes and read the verdict.",
        responses={"4XX": {"model": messages.Problem, "description": "Refused"}},
        # Both of these viewers load scripts from outside.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lambda app: expiring(site),
    )

    @app.get("/health")
    @app.get("/api/health", include_in_schema=False)
    async def health() -> dict[str, str]:
        """Whether the server is up. It needs no token."""
        return {"status": "ok"}

    app.include_router(voting.routes(site))
    app.include_router(owner_routes.routes(site))
    app.mount("/static", StaticFiles(packages=[("duelist.web", "static")]))
    for kind in (DuelistError, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(Guard)
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    refusal = _refusal(error)
    if request.scope["path"] in ("/", "/owner"):
        return pages.respond(pages.render("refused.html", message=str(refusal)), STATUSES[refusal.reason])
    return problem(refusal)


def _refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, StorageError):
        _log.error("%s", error)
        return Refusal("unavailable", "The study's storage failed, and this is not acknowledged: try again.")
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return Refusal("invalid", f"{first['loc'][-1]}: {first['msg']}.")
    return Refusal("invalid", str(error))
