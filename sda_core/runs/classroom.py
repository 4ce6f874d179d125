"""What `sda app --teach --votes` tells the dashboard, through its environment."""

import json
import os
import secrets
from dataclasses import asdict, dataclass, field
from typing import Self

VARIABLE = "SDA_CLASSROOM"
BALLOT_PATH, LECTURER_PATH = "/vote", "/lecturer"


@dataclass(frozen=True)
class Classroom:
    """`origin` is the server as phones reach it. The lecturer's `key` is new at every start."""

    votes: str
    origin: str
    key: str = field(default_factory=lambda: secrets.token_urlsafe(24), repr=False)

    def announce(self) -> None:
        os.environ[VARIABLE] = json.dumps(asdict(self))

    @classmethod
    def announced(cls) -> Self | None:
        return cls(**json.loads(os.environ[VARIABLE])) if VARIABLE in os.environ else None

    def admits(self, key: str) -> bool:
        return secrets.compare_digest(key.encode(errors="replace"), self.key.encode())
