"""Work out what each column of a roster holds."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import timedelta
from difflib import get_close_matches

from lessonrun.course.people.words import words_of
from lessonrun.course.times import UNITS

# Each field's headings, in lower case and without spaces, accents or punctuation.
_HEADINGS = {
    "learner": "learner learnerid",
    "login": "login username user userid sisloginid loginid netid",
    "number": "id studentid studentnumber studentno sisuserid idnumber sid",
    "email": "email emailaddress mail studentemail",
    "name": "name student fullname studentname learnername",
    "first": "firstname first givenname forename",
    "last": "lastname last surname familyname",
    "other_names": "nickname preferredname alsoknownas aka alias aliases othernames",
    "former_id": "formerid oldid previousid formerlogin oldlogin",
    "canvas_id": "canvasid canvasuserid",
    "moodle_id": "identifier",
    "anonymous_id": "anonymousid",
    "section": "section",
    "group": "group team groupname teamname",
    "due": "due duedate deadline newduedate newdeadline",
    "extension": "extension extensions extra extratime extensionuntil extendeduntil extendedto",
    "time_limit": "timelimit timeallowed",
    "excused": "excused excuse exempt",
    "submitted": "submitted submittedat submissiontime lastmodifiedsubmission",
}
_TRANSLATIONS = {
    "login": "Anmeldename Benutzername Identifiant Usuario Логин 用户名",
    "number": "Matrikelnummer Matricule Matrícula Matricola Studentnummer Номер 学号 学籍番号",
    "email": "E-Mail-Adresse Courriel Adresse-de-courriel Correo Dirección-de-correo Почта 邮箱",
    "name": "Vollständiger-Name Nom-complet Nombre-completo Nome-completo Naam ФИО 姓名 氏名",
    "first": "Vorname Prénom Nombre Nome Voornaam Имя Imię",
    "last": "Nachname Nom Apellido Apellidos Sobrenome Cognome Achternaam Фамилия Nazwisko",
    "group": "Gruppe Groupe Grupo Gruppo Groep Grupa Группа グループ 群组",
}
_FIELD_OF = {heading: field for field, known in _HEADINGS.items() for heading in known.split()}
_TRANSLATED = {
    "".join(words_of(heading)): field
    for field, known in _TRANSLATIONS.items()
    for heading in known.split()
}
TERMS = ("due", "extension", "time_limit", "excused", "submitted")
"""The fields that bear on a grade, and that can be given for one assignment."""
_DURATIONS = {"extension": timedelta(days=1), "time_limit": timedelta(minutes=1)}
"""Those that are a length of time, with what a bare number counts."""
_SOUNDS_LIKE_TERMS = re.compile(
    r"exten|time limit|excus|exempt|deadline|submit|\b(?:due|late|slip|extra)"
)
CANVAS_ASSIGNMENT = re.compile(r"(.*) \(\d+\)")


@dataclass(frozen=True)
class Column:
    field: str
    unit: timedelta = timedelta(days=1)
    """What a bare number in it counts."""
    assignment: str | None = None
    is_translated: bool = False


def column_of(heading: str, assignments: Collection[str] = ()) -> Column | None:
    """Read a heading such as `E-mail`, `Extension (hours)` or `hw1 extension`."""
    if CANVAS_ASSIGNMENT.fullmatch(heading):
        return None
    words = words_of(heading)
    column = _term(words)
    for name in sorted(assignments, key=len, reverse=True):
        for start in range(len(words)):
            for stop in range(start + 1, len(words) + 1):
                is_named = "".join(words[start:stop]) == "".join(words_of(name))
                if is_named and not column and (term := _term(words[:start] + words[stop:])):
                    column = replace(term, assignment=name)
    if column:
        return column
    # A heading may be in two languages, or be numbered: `学号 ID`, `Email 1`.
    field = _FIELD_OF.get("".join(words)) or _FIELD_OF.get(re.sub("[^a-z]", "", heading.lower()))
    if field and field not in TERMS:
        return Column(field)
    field = _TRANSLATED.get("".join(words))
    return Column(field, is_translated=True) if field else None


def misspelt(heading: str) -> str | None:
    """Return the heading that this one is a slip away from, if ignoring it would cost a learner."""
    known = ("extension", "excused", "submitted")
    words = words_of(heading)
    if CANVAS_ASSIGNMENT.fullmatch(heading) or any(word in "".join(words) for word in known):
        return None
    bare = "".join(word for word in words if word not in UNITS)
    return next(iter(get_close_matches(bare, known, 1, 0.85)), None)


def may_bear_on_grades(heading: str) -> bool:
    return bool(_SOUNDS_LIKE_TERMS.search(" ".join(words_of(heading))))


def _term(words: tuple[str, ...]) -> Column | None:
    units = [UNITS[word] for word in words if word in UNITS and word != "s"]
    rest = "".join(word for word in words if word not in (*UNITS, "in", "for", "of"))
    if found := re.fullmatch(r"(extension|extra)(days|hours)", rest):
        rest, units = found[1], [UNITS[found[2]]]
    field = _FIELD_OF.get(rest)
    if field not in TERMS or len(units) > (field in _DURATIONS) or (rest == "extra" and not units):
        return None
    unit = units[0] if units else _DURATIONS.get(str(field))
    return Column(str(field), unit) if unit else Column(str(field))
