"""A seeded generator of LUBM-like universities, with the errors of the CROCUS paper (section 4).

    python -m benchmarks.synthetic_universities OUT.nt [--students 1874 | --triples N] [--seed N]

The students that have an error are printed, one per line.
"""

import argparse
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from detectors.graph.terms import TYPE

PAPER_STUDENT_COUNT, PAPER_ERROR_COUNT, PAPER_OVERLAP_COUNT = 1874, 20, 3
GRADUATES_PER_DEPARTMENT = 125
TRIPLES_PER_GRADUATE = 45
_STAFF = {"FullProfessor": 8, "AssociateProfessor": 12, "AssistantProfessor": 10, "Lecturer": 6}


def make_vocabulary_iri(name: str) -> str:
    return f"<http://example.org/univ#{name}>"


def make_student_iri(number: int) -> str:
    return _make_iri(number // GRADUATES_PER_DEPARTMENT, "GraduateStudent", number)


def _make_iri(department: int, kind: str, number: int) -> str:
    return f"<http://example.org/department{department}/{kind}{number}>"


@dataclass(frozen=True)
class PlantedErrors:
    """The numbers of the graduate students with each kind of error."""

    telephone: set[int]
    course: set[int]
    age: set[int]

    @classmethod
    def draw(cls, student_count: int, rng: random.Random) -> PlantedErrors:
        error_count, overlap_count = (
            max(1, round(count * student_count / PAPER_STUDENT_COUNT))
            for count in (PAPER_ERROR_COUNT, PAPER_OVERLAP_COUNT)
        )
        sample = rng.sample(range(student_count), 3 * error_count - 2 * overlap_count)
        return cls(*({*sample[:overlap_count], *sample[overlap_count + i :: 3]} for i in range(3)))

    @property
    def students(self) -> set[str]:
        return {make_student_iri(number) for number in self.telephone | self.course | self.age}


class _Department:
    def __init__(self, number: int, errors: PlantedErrors, rng: random.Random) -> None:
        self.number, self.errors, self.rng = number, errors, rng
        self.iri = f"<http://example.org/department{number}>"
        self.courses = [_make_iri(number, "Course", i) for i in range(54)]
        self.seminars = [_make_iri(number, "GraduateCourse", i) for i in range(54)]
        self.staff = [
            (kind, _make_iri(number, kind, i)) for kind, n in _STAFF.items() for i in range(n)
        ]
        self.professors = [iri for kind, iri in self.staff if kind != "Lecturer"]

    def iter_lines(self, graduates: range) -> Iterator[str]:
        university = f"<http://example.org/university{self.number // 15}>"
        yield from _describe_resource(self.iri, "Department", subOrganizationOf=[university])
        for kind, courses in (("Course", self.courses), ("GraduateCourse", self.seminars)):
            for course in courses:
                yield from _describe_resource(course, kind)
        for position, (kind, iri) in enumerate(self.staff):
            assigned_courses = [*self.courses[position::36], *self.seminars[position::36]]
            yield from self._describe_person(
                iri, kind, 1, worksFor=[self.iri], teacherOf=assigned_courses
            )
            for paper in range(self.rng.randint(5, 15)):
                publication = f"{iri[:-1]}/Publication{paper}>"
                yield from _describe_resource(publication, "Publication", publicationAuthor=[iri])
        for number in range(3 * len(graduates)):
            yield from self._describe_person(
                _make_iri(self.number, "UndergraduateStudent", number),
                "UndergraduateStudent",
                1,
                memberOf=[self.iri],
                takesCourse=self.rng.sample(self.courses, self.rng.randint(2, 4)),
                advisor=self.rng.sample(self.professors, int(self.rng.random() < 0.2)),
            )
        for number in graduates:
            yield from self._describe_graduate(number)

    def _describe_graduate(self, number: int) -> Iterator[str]:
        rng, errors = self.rng, self.errors
        courses = rng.sample(self.seminars, rng.randint(1, 3))
        age = rng.randint(40, 99) if number in errors.age else rng.randint(22, 31)
        return self._describe_person(
            make_student_iri(number),
            "GraduateStudent",
            1 + (number in errors.telephone),
            memberOf=[self.iri],
            age=[f'"{age}"'],
            undergraduateDegreeFrom=[f"<http://example.org/university{rng.randrange(1000)}>"],
            takesCourse=courses + rng.sample(self.courses, int(number in errors.course)),
            advisor=[rng.choice(self.professors)],
        )

    def _describe_person(
        self, iri: str, kind: str, telephones: int, /, **values: list[str]
    ) -> Iterator[str]:
        numbers = [self.rng.randrange(10**9, 10**10) for _ in range(telephones)]
        return _describe_resource(
            iri,
            kind,
            emailAddress=[f'"{_get_local_name(iri)}@department{self.number}.example.org"'],
            telephone=[f'"{n // 10**7}-{n // 10**4 % 1000:03}-{n % 10**4:04}"' for n in numbers],
            **values,
        )


def _get_local_name(iri: str) -> str:
    return iri[:-1].rpartition("/")[2]


def _describe_resource(iri: str, kind: str, /, **values: list[str]) -> Iterator[str]:
    yield f"{iri} {TYPE} {make_vocabulary_iri(kind)} .\n"
    yield f'{iri} {make_vocabulary_iri("name")} "{_get_local_name(iri)}" .\n'
    for name, objects in values.items():
        for value in objects:
            yield f"{iri} {make_vocabulary_iri(name)} {value} .\n"


def write_universities(
    path: Path, students: int = PAPER_STUDENT_COUNT, seed: int = 0
) -> PlantedErrors:
    rng = random.Random(seed)
    errors = PlantedErrors.draw(students, rng)
    with path.open("w", encoding="utf-8") as file:
        for number, first in enumerate(range(0, students, GRADUATES_PER_DEPARTMENT)):
            graduates = range(first, min(first + GRADUATES_PER_DEPARTMENT, students))
            file.writelines(_Department(number, errors, rng).iter_lines(graduates))
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--students", type=int, default=PAPER_STUDENT_COUNT)
    parser.add_argument("--triples", type=int, help="about this many, in place of --students")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    students = args.triples // TRIPLES_PER_GRADUATE if args.triples else args.students
    print(*sorted(write_universities(args.out, students, args.seed).students), sep="\n")


if __name__ == "__main__":
    main()
