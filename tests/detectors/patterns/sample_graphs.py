"""A small typed graph without errors."""

FILM, PERSON = "<http://example.org/Film>", "<http://example.org/Person>"
CINEMA = "".join(
    f":film{n} a :Film ; :director :person{n} ; :minutes {90 + n} ; :year {1950 + n} ."
    f":person{n} a :Person ; :born {1900 + n} ; :height {150 + n} ."
    for n in range(40)
)
