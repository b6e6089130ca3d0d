"""A FastMCP server that verifies the forwarded token and keeps notes for each user."""

import os
import sys

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.auth.providers.jwt import JWTVerifier
from fastmcp.server.dependencies import get_access_token
from pydantic import BaseModel

app = FastMCP("notes", auth=JWTVerifier(public_key=os.environ["JWT_SECRET"], algorithm="HS256"), list_page_size=2)
notes: dict[str, list[dict]] = {}


class Note(BaseModel):
    id: int
    text: str
    replies: list["Note"] = []


def mine() -> list[dict]:
    return notes.setdefault(get_access_token().claims["sub"], [])


@app.tool(annotations={"readOnlyHint": True})
def list_notes() -> list[dict]:
    """Lists the user's notes."""
    return mine()


@app.tool(annotations={"readOnlyHint": True})
def get_note(id: int) -> dict:
    """Gets one note."""
    for note in mine():
        if note["id"] == id:
            return note
    raise ToolError(f"No note {id}")


@app.tool
def add_note(note: Note, team: str) -> str:
    """Adds a note."""
    mine().append(note.model_dump() | {"team": team})
    return "Added"


app.run(transport=sys.argv[1], host="127.0.0.1", port=int(sys.argv[2]), show_banner=False)
