"""Translates a Python function into formula text, which the library compiles, runs and verifies.

It reads bytecode, because a function from the prompt has no source. It gives each value Numba's type, writes every
conversion out as a cast, and takes tuples, complex numbers and array views apart into numbers.

    bytecode.py     a function's basic blocks and loops
    translator.py   the whole: inlines calls, and freezes globals
    flow.py         runs a call's blocks on symbolic values
    interpreter.py  does each instruction, and writes its statement
    values.py       those values, and what becomes of them where two ways meet
    numbers.py      Numba's arithmetic
    views.py        indexing
    records.py      the fields of records
    calls.py        what a call or an attribute stands for
    handlers.py     the table of the functions that a program may use
    mathematics.py  those of numbers
    sequences.py    those of arrays and tuples
    library.py      those that are written in Python, and inlined like the user's own
    helpers.py      calls of decorated functions, with their signatures
"""
