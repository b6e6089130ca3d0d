"""A billing API that trusts nothing but the bearer token, which it verifies itself."""

import os
from enum import Enum
from typing import Annotated

import jwt
from fastapi import Depends, FastAPI, HTTPException, Query
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, Field

app = FastAPI(title="Billing")


class Status(str, Enum):
    open = "open"
    paid = "paid"


class Line(BaseModel):
    text: str
    cents: int = Field(gt=0)


class Draft(BaseModel):
    lines: list[Line] = Field(min_length=1)
    note: str | None = None


class Invoice(Draft):
    id: int
    owner: str
    status: Status = Status.open


invoices = [
    Invoice(id=1, owner="alice", lines=[Line(text="Hosting", cents=1200)]),
    Invoice(id=2, owner="alice", lines=[Line(text="Support", cents=500)], status=Status.paid),
    Invoice(id=3, owner="bob", lines=[Line(text="Storage", cents=9900)]),
]


def verify(bearer: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> str:
    try:
        return jwt.decode(bearer.credentials, os.environ["JWT_SECRET"], ["HS256"], options={"require": ["exp", "sub"]})["sub"]
    except jwt.InvalidTokenError as error:
        raise HTTPException(401, str(error)) from error


User = Annotated[str, Depends(verify)]


@app.get("/invoices")
def list_invoices(user: User, status: Annotated[list[Status] | None, Query()] = None) -> list[Invoice]:
    """Lists the user's invoices."""
    return [invoice for invoice in invoices if invoice.owner == user and invoice.status in (status or list(Status))]


@app.get("/invoices/{number}")
def get_invoice(user: User, number: int) -> Invoice:
    """Reads one of the user's invoices."""
    for invoice in list_invoices(user):
        if invoice.id == number:
            return invoice
    raise HTTPException(404, "No such invoice")


@app.post("/invoices", status_code=201)
def create_invoice(user: User, draft: Draft) -> Invoice:
    """Makes an invoice for the user."""
    invoices.append(Invoice(id=len(invoices) + 1, owner=user, **draft.model_dump()))
    return invoices[-1]
