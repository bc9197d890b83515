"""From the short string that a primitive declares to a tree. docs/drawing.md has the syntax.

>>> parse("{grad} · (1 − s²), where s = tanh({x})")[1].keys()
dict_keys(['s'])
"""

import functools
import math
import re
from collections.abc import Callable

from tinygrad_edu.explain.formulas.tree import Apply, Constant, Formula, Slot, apply, words

COMPARISONS = ("=", "≠", "<", ">", "≤", "≥")
OVER_INDICES = {"Σ": "sum over", "max": "max over", "at": "at each"}
_LEVELS = [("+", "−"), ("·", "/", "@", "⊗", "⋆", "mod")]
_SPELLINGS = {"*": "·", "-": "−", "**": "^", "×": "·"}
_CONSTANTS = {"π": math.pi, "½": 0.5, "...": ..., "None": None}
_POWERS = {"²": 2, "³": 3}
_TOKEN = r"\{\w+\}|\d+\.?\d*(?:e-?\d+)?|\.\.\.|\*\*|⁻[¹ᵀ]|[^\W\d²³ᵀ½](?:[^\W²³ᵀ]|\u0302|\.\w)*|\S"


@functools.lru_cache(512)
def parse(text: str) -> tuple[Formula, dict[str, Formula]]:
    """The formula, and the definitions that follow its "where". Other text is kept as words."""
    main, _, rest = text.partition(", where ")
    pairs = [definition.partition(" = ")[::2] for definition in rest.split("; ") if rest]
    names = sorted((name for name, _ in pairs), key=len, reverse=True)
    try:
        definitions = {name: _Parser(body, names).whole() for name, body in pairs}
        return _Parser(main, names).whole(), definitions
    except SyntaxError:
        parts = re.split(r"\{(\w+)\}", text)
        return words(*(Slot(part) if i % 2 else part for i, part in enumerate(parts))), {}


class _Parser:
    def __init__(self, text: str, names: list[str]) -> None:
        known = "".join(rf"{re.escape(name)}(?![^\W²³ᵀ]|[(\u0302])|" for name in names)
        self.tokens = [_SPELLINGS.get(token, token) for token in re.findall(known + _TOKEN, text)]
        self.names = names

    def whole(self) -> Formula:
        formula = self.expression()
        self.expect("")
        return formula

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[ahead] if len(self.tokens) > ahead else ""

    def take(self, *wanted: str) -> str:
        """The next token if it is one of those wanted, and otherwise ""."""
        return self.tokens.pop(0) if self.tokens and self.tokens[0] in wanted else ""

    def expect(self, token: str) -> None:
        if self.peek() != token:
            raise SyntaxError(token)
        self.take(token)

    def expression(self, level: int = 0) -> Formula:
        if level == len(_LEVELS):
            sign = self.take("−", "√", "not")
            return (
                apply({"−": "neg"}.get(sign, sign), self.expression(level))
                if sign
                else self.postfix()
            )
        left = self.expression(level + 1)
        while operator := self.take(*_LEVELS[level]):
            left = apply(operator, left, self.expression(level + 1))
        return left

    def postfix(self) -> Formula:
        base = self.atom()
        while mark := self.take("²", "³", "^", "ᵀ", "⁻¹", "⁻ᵀ", "["):
            if mark == "[":
                base = apply("index", base, Apply("key", self.listed(self.key_item, "]")))
            elif mark == "^":
                base = apply(
                    "^", base, apply("neg", self.atom()) if self.take("−") else self.atom()
                )
            elif mark in _POWERS:
                base = apply("^", base, Constant(str(_POWERS[mark]), _POWERS[mark]))
            else:
                base = apply(mark, base)
        return base

    def atom(self) -> Formula:
        token = self.take(self.peek())
        if token in ("(", "|", "⌊", "["):
            return self.bracketed(token)
        if token in _CONSTANTS and token not in self.names:
            return Constant(token, _CONSTANTS[token])
        if token[:1].isdecimal():
            return Constant(token, int(token) if token.isdecimal() else float(token))
        if len(token) > 2 and token[0] == "{":
            return Slot(token[1:-1])
        if not token[:1].isalpha():
            raise SyntaxError(token)
        if token in OVER_INDICES and self.take("["):
            ranges = self.listed(self.comparison, "]")
            return apply(OVER_INDICES[token], self.atom(), *ranges)
        if self.take("("):
            return Apply(f"{token}()", self.listed(self.argument, ")"))
        return Slot(token) if token in self.names else Constant(token)

    def bracketed(self, opening: str) -> Formula:
        inner = self.comparison() if opening == "[" else self.expression()
        self.expect({"(": ")", "⌊": "⌋", "[": "]"}.get(opening, opening))
        return inner if opening == "(" else apply(opening, inner)

    def comparison(self) -> Formula:
        parts = [self.expression()]
        while sign := self.take(*COMPARISONS):
            parts += [sign, self.expression()]
        return Apply("compare", tuple(parts)) if len(parts) > 1 else parts[0]

    def listed(self, item: Callable[[], Formula], closing: str) -> tuple[Formula, ...]:
        items = [item()]
        while self.take(","):
            items.append(item())
        self.expect(closing)
        return tuple(items)

    def argument(self) -> Formula:
        if self.peek(1) != "=":
            return self.expression()
        name, _ = self.take(self.peek()), self.take("=")
        return apply("keyword", name, self.expression())

    def key_item(self) -> Formula:
        if ":" not in (self.peek(), self.peek(1)):
            return self.expression()
        start = "" if self.peek() == ":" else self.take(self.peek())
        self.expect(":")
        stop = self.take(self.peek()) if self.peek().isdecimal() else ""
        if not (start or "0").isdecimal():
            raise SyntaxError(start)
        return Constant(f"{start}:{stop}", slice(*(int(n) if n else None for n in (start, stop))))
