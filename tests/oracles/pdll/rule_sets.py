"""Random PDLL. Each pattern is made by blurring a piece of the program, so that it matches there.

A rule removes its root and builds only ops that rank above it, so every set terminates. Rules compete
and feed each other, but no two that can meet have the same benefit: MLIR's order for those is arbitrary.
No function returns an op that it has named with `let`, which LLVM evaluates twice.
"""

from __future__ import annotations

import re
from collections import defaultdict
from random import Random

from programs import ATTR_TYPES, ATTRS, KEYS, REAL, TYPES, UNDECLARED, Op, Program, Value

INCLUDES = [f'#include "mlir/Dialect/{name}/IR/{name}Ops.td"' for name in ("Arith", "Math", "Tensor")]
# The others call theirs `result`.
RESULT_NAMES = {"arith.sitofp": "out"}


def literal(kind: str, text: str) -> str:
    return kind + '<"' + text.replace('"', '\\"') + '">'


class RuleSet:
    def __init__(self, random: Random, program: Program) -> None:
        self.random = random
        self.has_td = random.random() < 0.3
        self.ranks = random.sample([*REAL, *UNDECLARED], len(REAL) + len(UNDECLARED)) + ["new.x", "new.y"]
        self.items = list(INCLUDES) if self.has_td else []
        self.count = 0
        roots = [op for op in program.ops() if op.name != "ex.end"]
        # Rules for a few neighbours overlap, so the order of visits decides between them.
        roots = roots[random.randrange(len(roots)) :][: random.choice([3, 6, 100])]
        benefits = random.sample(range(8), random.randint(1, 6))
        for benefit in benefits:
            self.items.append(Pattern(self, random.choice(roots)).text(benefit))

    def text(self) -> str:
        return "\n".join(self.items) + "\n"

    def fresh(self, stem: str) -> str:
        self.count += 1
        return f"{stem}{self.count}"


class Pattern:
    def __init__(self, rules: RuleSet, root: Op) -> None:
        self.rules, self.random, self.root = rules, rules.random, root
        self.statements: list[str] = []
        self.values: dict[Value, str] = {}
        # Those whose type is the same wherever the pattern matches.
        self.typed: dict[str, list[str]] = defaultdict(list)
        self.ranges: list[str] = []
        self.type_ranges: list[str] = []
        self.types: dict[str, str] = {}
        self.attrs: dict[str, str] = {}
        self.ops: dict[Op, str] = {}
        self.root_types: list[str] = []
        self.is_anonymous = bool(root.attrs.keys() & set(KEYS)) and self.chance(0.08)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def text(self, benefit: int) -> str:
        metadata = [f"benefit({benefit})"] * (benefit > 0) + ["recursion"] * self.chance(0.15)
        head = "Pattern" + f" {self.rules.fresh('Rule')}" * self.chance(0.6) + " with " * bool(metadata)
        head += ", ".join(metadata)
        self.statements.append(f"let root = {self.match_op(self.root, 0)};")
        sibling = self.sibling() if self.chance(0.2) else None
        self.declare_in_place()
        body: list[str] = []
        change = self.change("root", self.root, body)
        if sibling:
            body.insert(0, self.change("other", sibling, None) + ";")
        if body or self.chance(0.2):
            change = "rewrite root with {\n    " + "\n    ".join([*body, change + ";"]) + "\n  }"
        elif len(self.statements) == 1:
            root = self.statements[0].removeprefix("let root = ").removesuffix(";")
            return f"{head} => {change.replace('root', root, 1)};"
        return f"{head} {{\n  " + "\n  ".join([*self.statements, change + ";"]) + "\n}"

    # The match

    def declare(self, stem: str, constraint: str) -> str:
        """A new variable, in a `let` for now. `text` may move the declaration to its first mention."""
        name = self.rules.fresh(stem)
        self.statements.append(f"let {name}: {constraint};")
        return name

    def declare_in_place(self) -> None:
        for statement in self.statements[::-1]:
            declared = re.fullmatch(r"let (\w+): (.*);", statement)
            if not declared or self.chance(0.3):
                continue
            later = range(self.statements.index(statement) + 1, len(self.statements))
            word = re.compile(rf"\b{declared[1]}\b(\.?)")
            index = next((index for index in later if word.search(self.statements[index])), None)
            text = "" if index is None else self.statements[index]
            mention = word.search(text)
            if index is not None and mention and not mention[1] and "Constraint()" not in text:
                self.statements[index] = f"{text[: mention.end()]}: {declared[2]}{text[mention.end() :]}"
                self.statements.remove(statement)

    def match_op(self, op: Op, depth: int) -> str:
        is_root = op is self.root
        is_declared = self.rules.has_td and op.name in REAL
        name = "" if (self.is_anonymous if is_root else self.chance(0.1) and not is_declared) else op.name
        text = f"op<{name}>"
        if self.chance(0.85):
            text += "(" + ", ".join(self.match_operands(op, depth, is_declared and bool(name))) + ")"
        # What an op of any name is known by is never built again.
        wanted = [key for key in op.attrs if self.chance(0.5) or (is_root and self.is_anonymous)]
        if wanted:
            text += " {" + ", ".join(self.match_attr(key, op.attrs[key]) for key in wanted) + "}"
        if is_root or self.chance(0.3):
            text += self.match_results(op, is_root)
        return text

    def match_operands(self, op: Op, depth: int, is_declared: bool) -> list[str]:
        count = len(op.operands)
        singles = self.random.randint(0, count) if self.chance(0.3) else count
        if is_declared and (singles < count or op.name == "tensor.from_elements"):
            singles = 0
        entries = []
        for position, value in enumerate(op.operands[:singles]):
            owner = value.owner
            if owner and owner not in self.ops and depth < 3:
                is_whole = op.operands[position:] == owner.results
                # Before the last place, an op is a trap that never matches, unless a declaration says otherwise.
                if self.chance(0.5 if is_whole else 0.4 if is_declared else 0.02):
                    entries.append(self.match_op(owner, depth + 1))
                    if is_whole and not is_declared:
                        return entries
                    continue
            entries.append(self.match_value(value, depth))
        if singles < count or (not is_declared and self.chance(0.1)):
            constraint = "ValueRange"
            if self.chance(0.3):
                self.type_ranges.append(self.declare("ts", "TypeRange"))
                constraint += f"<{self.type_ranges[-1]}>"
            self.ranges.append(self.declare("rest", constraint))
            entries.append(self.ranges[-1])
        return entries

    def match_value(self, value: Value, depth: int) -> str:
        if value in self.values and self.chance(0.8):
            return self.values[value]
        owner = value.owner
        if owner and depth < 3 and self.chance(0.45):
            return self.match_result(owner, value.index, depth)
        if self.chance(0.15):
            return "_: Value" if self.chance(0.5) else f"_: Value<{self.match_type(value.type)}>"
        constraint = self.random.choice(["Value", "Value", "[Value]", "typed", "literal", "literal", "custom"])
        if constraint == "typed":
            constraint = f"Value<{self.match_type(value.type)}>"
        elif constraint == "custom":
            constraint = self.rules.fresh("Any")
            self.rules.items.append(f"Constraint {constraint}(v: Value) {{}}")
        is_typed = constraint == "literal"
        name = self.declare("x", f"Value<{literal('type', value.type)}>" if is_typed else constraint)
        self.values[value] = name
        if is_typed:
            self.typed[value.type].append(name)
        return name

    def match_result(self, owner: Op, index: int, depth: int) -> str:
        member = str(index)
        if self.rules.has_td and owner.name in REAL and owner not in self.ops and self.chance(0.1):
            return f"op<{owner.name}>.{RESULT_NAMES.get(owner.name, 'result')}"
        if owner in self.ops:
            return f"{self.ops[owner]}.{member}"
        style = self.random.choice(["inline", "let", "variable", "constraint", "lambda"])
        if style == "variable":
            self.ops[owner] = self.declare("o", self.random.choice(["Op", f"Op<{owner.name}>"]))
            return f"{self.ops[owner]}.{member}"
        if style == "constraint":
            return self.constraint(owner, index)
        op = self.match_op(owner, depth + 1)
        if style == "lambda":
            return f"Constraint() {{ return {op}.{member}; }}()"
        if style == "let":
            self.ops[owner] = self.rules.fresh("o")
            self.statements.append(f"let {self.ops[owner]} = {op};")
            op = self.ops[owner]
        return f"{op}.{member}"

    def constraint(self, owner: Op, index: int) -> str:
        """Matches a value's definer in a Constraint of its own."""
        name, items = self.rules.fresh("Match"), self.rules.items
        style = self.random.choice(["value", "op", "tuple", "variable"])
        is_range = not owner.operands or (self.rules.has_td and owner.name in REAL) or self.chance(0.5)
        kind, more = ("ValueRange", "") if is_range else ("Value", ", _: ValueRange")
        if style == "tuple":
            body = f"return (out = op<{owner.name}>(inner: {kind}{more}).{index}, inner = inner);"
            items.append(f"Constraint {name}() -> (out: Value, inner: {kind}) {{ {body} }}")
            found = self.rules.fresh("m")
            self.statements.append(f"let {found} = {name}();")
            if is_range:
                self.ranges.append(f"{found}.inner")
            else:
                self.values.setdefault(owner.operands[0], f"{found}.1")
            return f"{found}.{self.random.choice(['out', '0'])}"
        argument = self.declare("x", kind)
        if is_range:
            self.ranges.append(argument)
        else:
            self.values.setdefault(owner.operands[0], argument)
        op = f"op<{owner.name}>(v{more})"
        if style == "op":
            items.append(f"Constraint {name}(v: {kind}) -> Op => {op};")
            return f"{name}({argument}).{index}"
        if style == "variable" and index == 0:
            items.append(f"Constraint {name}(v: {kind}) -> Value {{ return {op}; }}")
        else:
            items.append(f"Constraint {name}(v: {kind}) => {op}.{index};")
        return f"{name}({argument})"

    def match_type(self, type_: str) -> str:
        if self.chance(0.04):
            type_ = self.random.choice(TYPES)
        if self.chance(0.35):
            return literal("type", type_)
        if type_ not in self.types:
            self.types[type_] = self.declare("t", "Type")
        return self.types[type_]

    def match_attr(self, key: str, value: str) -> str:
        key = key if key.isalpha() and key != "with" and self.chance(0.8) else f'"{key}"'
        if self.chance(0.4) or (self.is_anonymous and self.chance(0.5)):
            return key if value == "unit" else f"{key} = {literal('attr', value)}"
        if self.chance(0.2):
            return f"{key} = _: Attr"
        if value not in self.attrs:
            # LLVM lets `Attr<t>` match an attribute without a type, unless `t` is a literal.
            is_typed = value in ATTR_TYPES and self.chance(0.4)
            constraint = f"Attr<{literal('type', ATTR_TYPES[value])}>" if is_typed else "Attr"
            self.attrs[value] = self.declare("a", constraint)
        return f"{key} = {self.attrs[value]}"

    def match_results(self, op: Op, is_root: bool) -> str:
        types = [self.match_type(value.type) for value in op.results] if self.chance(0.6) else None
        if types is None:
            if self.chance(0.6) and (op.results or not is_root):
                return ""
            if not op.results:
                return " -> ()"
            first = [self.match_type(op.results[0].type)] if op.name not in REAL and self.chance(0.5) else []
            self.type_ranges.append(self.declare("ts", "TypeRange"))
            return " -> (" + ", ".join([*first, self.type_ranges[-1]]) + ")"
        if is_root:
            self.root_types = types
        return " -> (" + ", ".join(types) + ")"

    def sibling(self) -> Op | None:
        """Matches a second op among the users of a value."""
        users = [(value, user) for value in self.values for user in value.users if user.name in UNDECLARED]
        users = [(value, user) for value, user in users if user.name != self.root.name and not user.results]
        if not users or self.is_anonymous:
            return None
        value, user = self.random.choice(users)
        operands = [self.values[value] if operand is value else "_: Value" for operand in user.operands]
        self.statements.append(f"let other = op<{user.name}>({', '.join(operands)}) -> ();")
        return user

    # The rewrite

    def change(self, name: str, old: Op, body: list[str] | None) -> str:
        if not old.results and (body is None or self.chance(0.5)):
            return f"erase {name}"
        assert body is not None
        if self.root_types and self.chance(0.4):
            parts = [
                self.of_type(value.type, type_, body) for value, type_ in zip(old.results, self.root_types, strict=True)
            ]
            return f"replace {name} with " + (parts[0] if len(parts) == 1 else f"({', '.join(parts)})")
        new = self.new_op(body, 0)
        style = self.random.choice(["plain", "plain", "plain", "let", "used", "call"])
        if style in ("let", "used"):
            body.append(f"let made = {new};")
            body += ["op<new.note>(made) -> ();"] * (style == "used")
            new = "made"
        elif style == "call":
            new = f"Rewrite() {{ return {new}; }}()"
        return f"replace {name} with {new}"

    def names_above(self) -> list[str]:
        ranks = self.rules.ranks
        return ranks[-2:] if self.is_anonymous else ranks[ranks.index(self.root.name) + 1 :]

    def of_type(self, type_: str, written: str, body: list[str]) -> str:
        """A value of the type that the pattern calls `written`."""
        if written.startswith("type<"):
            real = [name for name in self.names_above() if name in REAL and REAL[name][1] == type_]
            real = [name for name in real if all(self.typed[wanted] for wanted in REAL[name][0])]
            if real and written == literal("type", type_):
                return self.real_op(self.random.choice(real))
            if self.typed[type_] and written == literal("type", type_):
                return self.random.choice(self.typed[type_])
        return f"{self.new_op(body, 1)} -> ({written})"

    def real_op(self, name: str) -> str:
        inputs, output = REAL[name]
        operands = ", ".join(self.random.choice(self.typed[wanted]) for wanted in inputs)
        text = f"op<{name}>(({operands}))" if name == "tensor.from_elements" else f"op<{name}>({operands})"
        if name == "arith.cmpf":
            text += " {predicate = " + literal("attr", "2 : i64") + "}"
        is_inferred = name not in ("arith.sitofp", "tensor.from_elements") and self.chance(0.7)
        return text if is_inferred else f"{text} -> ({literal('type', output)})"

    def new_op(self, body: list[str], depth: int) -> str:
        """An undeclared op, without its result types."""
        text = f"op<{self.random.choice([name for name in self.names_above() if name not in REAL])}>"
        operands = [self.new_operand(body, depth) for _ in range(self.random.randint(0, 3))]
        if operands or self.chance(0.3):
            text += f"({', '.join(operands)})"
        values = [*self.attrs.values(), *(literal("attr", attr) for attr in self.random.sample(ATTRS, 2))]
        attrs = [f"{key} = {self.random.choice(values)}" for key in ("p", '"new.q"') if self.chance(0.3)]
        attrs += ["flag"] * self.chance(0.1)
        return text + (" {" + ", ".join(attrs) + "}") * bool(attrs)

    def new_operand(self, body: list[str], depth: int) -> str:
        if self.chance(0.1):
            # No real op here takes an i64, so nothing folds.
            return "op<arith.constant> {value = " + literal("attr", f"{self.random.randint(0, 2)} : i64") + "}"
        known = [*self.values.values(), *self.ranges]
        if known and (depth > 1 or self.chance(0.65)):
            picked = self.random.choices(known, k=2)
            return f"({', '.join(picked)})" if self.chance(0.1) else picked[0]
        real = [name for name in self.names_above() if name in REAL and all(self.typed[t] for t in REAL[name][0])]
        if real and self.chance(0.6):
            return self.real_op(self.random.choice(real))
        types = [*self.types.values(), *self.type_ranges, literal("type", self.random.choice(TYPES))]
        if known and self.chance(0.35):
            return self.rewrite_call(self.random.choice(known), self.random.choice(types), body)
        new = "op<new.x>" if depth > 1 else self.new_op(body, depth + 1)
        new += f" -> ({', '.join(self.random.choices(types, k=self.random.choice([1, 1, 2])))})"
        if self.chance(0.6):
            return new
        name = self.rules.fresh("n")
        body.append(f"let {name}{self.random.choice(['', ': Op', ': ValueRange'])} = {new};")
        return name

    def rewrite_call(self, values: str, types: str, body: list[str]) -> str:
        name, i32 = self.rules.fresh("Build"), literal("type", "i32")
        head = f"Rewrite {name}(v: ValueRange, t: TypeRange)"
        first = f"op<new.x>(v) -> ({i32}, t)"
        style = self.random.choice(["arrow", "value", "range", "tuple"])
        definitions = {
            "arrow": f"{head} => {first};",
            "value": f"{head} -> Value {{ return {first}; }}",
            "range": f"{head} -> ValueRange {{ let a = {first}; op<new.y>(a.0) -> (); return op<new.y>(v) -> (t); }}",
            "tuple": f"{head} -> (a: Value, b: ValueRange) {{ return (a = {first}.0, b = v); }}",
        }
        self.rules.items.append(definitions[style])
        if style != "tuple":
            return f"{name}({values}, {types})"
        made = self.rules.fresh("n")
        body.append(f"let {made} = {name}({values}, {types});")
        return f"{made}.b, {made}.0"
