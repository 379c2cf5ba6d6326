"""A program cut into pieces, for a compiler whose time grows faster than the size of a function.

Each piece becomes a function, and a value that another piece needs goes through a slot in scratch
memory.
"""

from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import count

from ..scalar.graph import LEAVES, Block
from .program import Program, blocks, flow_flags

_PIECE = 400  # operations


def _cut(block: Block, size: int, early: Container[int]) -> list[Block]:
    """The targets in `early` are stored by the piece that computes their value."""
    pieces = [Block(block.nodes[at : at + size]) for at in range(0, len(block.nodes), size)]
    home, last = {index: piece for piece in pieces for index in piece.nodes}, Block()
    for target, reference in block.stores:
        piece = home.get(abs(reference), last) if target in early else last
        piece.stores.append((target, reference))
    if pieces and len(last.stores) <= size:
        pieces[-1].stores += last.stores
    else:
        pieces.append(last)
    return [piece for piece in pieces if piece.nodes or piece.stores]


class Pieces:
    def __init__(self, program: Program, size: int = 0) -> None:
        self.program = program
        # Nothing reads a result, unless a caller's memory may overlap it.
        outputs = (index for index, node in enumerate(program.nodes) if node[0] == "output")
        self.early = set() if program.memories else set(outputs)
        self.of = {x: _cut(x, size or _PIECE, self.early) for x in blocks(program.steps)}
        self.numbers = {x: k for k, x in enumerate(x for cut in self.of.values() for x in cut)}
        # Memory changes only at a block's end, so each of its pieces loads for itself.
        self.loads = {
            piece: loads
            for block, cut in self.of.items()
            for loads in [{index for index in block.nodes if program.nodes[index][0] == "load"}]
            for piece in cut
        }
        self.slots = self._allot()
        self.size = max(self.slots.values(), default=program.local) + 1  # of the scratch memory

    def _allot(self) -> dict[int, int]:
        """A value that stays within its block gives up its slot after its last reader, which keeps
        the scratch of a large batch in the cache."""
        lasting, last_reader = dict.fromkeys(flow_flags(self.program.steps)), {}
        for block, cut in self.of.items():
            own = set(block.nodes)
            for piece in cut:
                read = dict.fromkeys(self._from_scratch(piece), piece)
                lasting.update(dict.fromkeys(index for index in read if index not in own))
                last_reader.update(read)
        fresh, free = count(self.program.local), list[int]()
        slots, expiring = dict(zip(lasting, fresh, strict=False)), defaultdict(list)
        for piece in self.numbers:
            for index in piece.nodes:
                if index in last_reader and index not in lasting:
                    slots[index] = free.pop() if free else next(fresh)
                    expiring[last_reader[index]].append(slots[index])
            free += expiring[piece]
        return slots

    def _from_scratch(self, piece: Block) -> Iterator[int]:
        nodes, own = self.program.nodes, set(piece.nodes)
        used = [r for index in piece.nodes for r in nodes[index][1:]]
        for index in map(abs, used + [r for store in piece.stores for r in store]):
            node = nodes[nodes[index][1] if index in self.loads[piece] else index]
            if node[0] == "cell":
                yield from filter(None, node[3:])
            elif node[0] == "variable" or (node[0] not in LEAVES and index not in own):
                yield index
