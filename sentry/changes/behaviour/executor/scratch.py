"""Memory as assembly sees it, for the search for an example: an address is a known start plus an offset."""

from sentry.changes.behaviour.executor import abi, data
from sentry.changes.behaviour.executor.conversions import word
from sentry.changes.behaviour.executor.machine import Machine
from sentry.changes.behaviour.executor.types import BYTES, Type
from sentry.changes.behaviour.executor.values import CONTENT, COUNT, ITEM, Ref, Space, Word
from sentry.changes.behaviour.terms.integers import add, div, mod, sub, wrap
from sentry.changes.behaviour.terms.logic import at_most, both, equal, is_set, less
from sentry.changes.behaviour.terms.strings import EMPTY, as_bytes, join, part_of, size, text, value_of, word_at
from sentry.changes.behaviour.terms.term import ZERO, Label, Op, Term, number, symbol

_ROOM = 1024  # bytes of scratch space that are followed
_WORD, _FREE_POINTER = number(32), number(0x40)
_OUTSIDE = "assembly that reaches outside the memory that it names"


def from_stack(kind: Type, raw: Term) -> Word:
    plain = kind.plain
    if plain.kind == "fixed_bytes":
        return Word(kind, div(raw, number(2 ** (256 - plain.bits))))
    if plain.kind == "bool":
        return Word(kind, is_set(raw))
    return Word(kind, raw if plain.kind == "enum" else wrap(raw, kind.low, kind.high))


class Scratch:
    """Of one block."""

    def __init__(self, run: Machine) -> None:
        self.run = run
        self._objects: dict[Term, Ref] = {}
        self._free = symbol("free memory", (), 0x80, 2**32, Label("", usual=0x80))

    def address_of(self, ref: Ref) -> Term:
        self._allowed()
        known = next((address for address, each in self._objects.items() if each == ref), None)
        serial = len(self._objects)
        address = known or symbol("address", (number(serial),), 2**32, 2**64, Label("", usual=2**32 * (serial + 1)))
        self._objects[address] = ref
        return address

    def load(self, address: Term) -> Term:
        self._allowed()
        if address is _FREE_POINTER:
            return self._free
        ref, offset = self._split(address)
        if ref is None or ref.type.kind == "bytes":
            if ref and offset is ZERO and ref.space is Space.MEMORY:
                return data.length(self.run, ref)
            string, start = self._string(address)
            if string.op is Op.SYMBOL and start.op is Op.NUMBER and start.low % 32 == 0:
                self.run.stop_unless(at_most(add(start, _WORD), size(string)), _OUTSIDE)
                return word_at(string, start.low)
            return value_of(part_of(string, start, _WORD))
        place = self._item(ref, offset)
        return abi.as_word(word(self.run, data.load(self.run.state, place)))

    def store(self, address: Term, value: Term) -> None:
        self._allowed()
        ref, offset = self._split(address)
        if ref is None or ref.type.kind == "bytes":
            if ref and offset is ZERO:
                self._replace(ref, part_of(data.content(self.run, ref), ZERO, value))
            elif address is not _FREE_POINTER:
                self.write(address, as_bytes(value))
            return
        place = self._item(ref, offset)
        data.put(
            self.run, place, from_stack(place.type, value) if place.path.step != COUNT else Word(place.type, value)
        )

    def read(self, address: Term, length: Term) -> Term:
        if length is ZERO:
            return EMPTY
        self._allowed()
        string, start = self._string(address)
        self.run.stop_unless(at_most(add(start, length), size(string)), _OUTSIDE)
        return part_of(string, start, length)

    def write(self, address: Term, string: Term) -> None:
        if string is EMPTY:
            return
        self._allowed()
        ref, start = self._holder(address)
        whole, end = data.content(self.run, ref), add(start, size(string))
        self.run.stop_unless(at_most(start if ref in self._objects.values() else end, size(whole)), _OUTSIDE)
        spliced = join((part_of(whole, ZERO, start), string, part_of(whole, end, sub(size(whole), end))))
        self._replace(ref, part_of(spliced, ZERO, size(whole)))

    def is_calldata(self, address: Term) -> bool:
        return self._split(address)[0] is not None

    def _allowed(self) -> None:
        if self.run.proves:
            self.run.stop("assembly that uses memory")

    def _replace(self, ref: Ref, string: Term) -> None:
        data.put(self.run, ref.part(CONTENT), Word(BYTES, string))

    def _start(self, address: Term) -> tuple[Term, Term] | None:
        if address in self._objects or address is self._free:
            return address, ZERO
        if address.op is Op.WRAP:
            return self._start(address.args[0])
        for own, other in (address.args, address.args[::-1]) if address.op is Op.ADD else ():
            if found := self._start(own):
                return found[0], add(found[1], other)
        return None

    def _split(self, address: Term) -> tuple[Ref | None, Term]:
        start, offset = self._start(address) or (ZERO, address)
        return self._objects.get(start), offset

    def _holder(self, address: Term) -> tuple[Ref, Term]:
        """The string that lies there, and the offset into it."""
        start, offset = self._start(address) or (ZERO, address)
        if ref := self._objects.get(start):
            offset = offset if ref.space is Space.CALLDATA else sub(offset, _WORD)
            if ref.type.kind != "bytes":
                self.run.stop("assembly that copies an array or a struct")
            self.run.stop_unless(at_most(ZERO, offset), _OUTSIDE)
            return ref, offset
        if start is ZERO and not (offset.op is Op.NUMBER and offset.low < 0x100):
            self.run.stop("assembly that uses an address from elsewhere")
        if start not in self.run.variables:  # what one block leaves there, the next finds
            self.run.variables[start] = data.new_bytes(self.run, text(bytes(_ROOM)))
        blank = self.run.variables[start]
        assert isinstance(blank, Ref)
        return blank, offset

    def _string(self, address: Term) -> tuple[Term, Term]:
        ref, offset = self._holder(address)
        return data.content(self.run, ref), offset

    def _item(self, ref: Ref, offset: Term) -> Ref:
        run, kind = self.run, ref.type
        if (
            kind.kind == "struct"
            and offset.op is Op.NUMBER
            and offset.low % 32 == 0
            and offset.low // 32 < len(kind.fields)
        ):
            place = ref.part(offset.low // 32)
        elif kind.kind == "array":
            if kind.length is None and ref.space is Space.MEMORY:
                if offset is ZERO:
                    return ref.part(COUNT)
                offset = sub(offset, _WORD)
            index = div(offset, _WORD)
            run.stop_unless(
                both(equal(mod(offset, _WORD), ZERO), at_most(ZERO, index), less(index, data.length(run, ref))),
                _OUTSIDE,
            )
            place = ref.part(ITEM, index)
        else:
            run.stop(_OUTSIDE)
        if place.type.is_reference:
            run.stop("assembly that follows a pointer")
        return place
