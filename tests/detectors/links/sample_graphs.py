"""Small graphs without errors, as Turtle."""

TREE = " ".join(f":n{n} :partOf :n{(n - 1) // 4} ." for n in range(1, 85))
RING = " ".join(f":n{n} :next :n{(n + 1) % 40} . :n{(n + 1) % 40} :last :n{n} ." for n in range(40))
