"""The tokens whose keys and values are at hand, as a tree: texts that begin alike share a path."""

from collections import OrderedDict
from dataclasses import dataclass, field


@dataclass(eq=False, slots=True)
class Node:
    token: int
    slot: int
    parent: "Node | None"
    children: dict[int, "Node"] = field(default_factory=dict)
    users: int = 0


class Prefixes:
    """Holds a fixed number of tokens, and forgets those that have gone unused for longest."""

    def __init__(self, slots: int) -> None:
        self._root = Node(-1, -1, None)
        self._free = list(range(slots))[::-1]
        # A node falls idle after its children, so the oldest is always a leaf.
        self._idle: OrderedDict[Node, None] = OrderedDict()

    def follow(self, path: list[Node], tokens: list[int]) -> None:
        """Lengthens the path along the tokens, for as far as they are held."""
        while len(path) < len(tokens) and (node := self._tip(path).children.get(tokens[len(path)])):
            self._idle.pop(node, None)
            node.users += 1
            path.append(node)

    def grow(self, path: list[Node], token: int) -> bool:
        """Gives the token a slot, which the caller must fill. False if every slot is in use."""
        if not self._free:
            if not self._idle:
                return False
            oldest, _ = self._idle.popitem(last=False)
            assert oldest.parent is not None
            del oldest.parent.children[oldest.token]
            self._free.append(oldest.slot)
        tip = self._tip(path)
        tip.children[token] = Node(token, self._free.pop(), tip, users=1)
        path.append(tip.children[token])
        return True

    def release(self, path: list[Node]) -> None:
        while path:
            node = path.pop()
            node.users -= 1
            if not node.users:
                self._idle[node] = None

    def _tip(self, path: list[Node]) -> Node:
        return path[-1] if path else self._root
