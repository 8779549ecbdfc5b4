"""Find the file and line of reported facts, in a second pass over the input.

Parsers give no positions. So each document is rewritten with line numbers in its predicates, and
the ordinary reader parses that copy, with the same term syntax and error recovery as in an import.
"""
