from ._review import Review as Review
from ._server import serve as serve
from ._session import Session as Session
