"""Three small CV extractors. Each answers in JSON, and quotes the sentence behind a field."""

import json
import re

EMAIL = r"[\w.-]+@[\w-]+(?:\.\w+)+"
MONTHS = "January|February|March|April|May|June|July|August|September|October|November|December"
SKILLS = r"\b(?:Python|SQL|Java|Docker|Excel|AutoCAD|Figma|Tableau)\b"
LABELS = {"employer": "Employer", "since": "Since", "salary": "Salary", "degree": "Degree"}
CAREFUL = {
    "employer": r"(?:Employer: |(?:work|worked|been) at )([A-Z]\w+(?: [A-Z]\w+)*)",
    "since": rf"[Ss]ince:? ((?:{MONTHS}) \d{{4}}|\d\d/\d{{4}})",
    "salary": r"(?:Salary: |looking for )(€[\d,]+\d)",
    "degree": r"(?:Degree: |I hold an? )(BSc|BA|MSc|PhD)",
}
# Takes the first thing of the right shape: it fills more fields, and some of them wrongly.
EAGER = {
    "employer": r"(?:Employer: |\bat |joined )([A-Z]\w+(?: [A-Z]\w+)*)",
    "since": rf"((?:{MONTHS}) \d{{4}}|\d\d/\d{{4}})",
    "salary": r"(€[\d,]+\d)",
    "degree": r"\b(BSc|BA|MSc|PhD)\b",
}


def labels(document):
    """Reads `Label: value` lines. A document without them goes to `careful`, as a fallback."""
    if not re.search(r"^Employer: ", document, re.MULTILINE):
        return {"output": careful(document), "answered_by": "patterns"}
    fields = _fields(document, {name: rf"^{label}: (.+)" for name, label in LABELS.items()})
    listed = re.search(r"^Skills: (.+)", document, re.MULTILINE)
    skills = listed[1].split(", ") if listed else []
    return {"output": _answer(document, fields, skills), "answered_by": "labels"}


def careful(document):
    return _answer(document, _fields(document, CAREFUL), re.findall(SKILLS, document))


def eager(document):
    return _answer(document, _fields(document, EAGER), re.findall(SKILLS, document))


def _fields(document, patterns):
    fields = {}
    for sentence in re.split(r"\n+|(?<=\.) ", document):
        for name, pattern in patterns.items():
            if name not in fields and (found := re.search(pattern, sentence)):
                fields[name] = {"value": found[1], "evidence": [{"quote": sentence}]}
    return fields


def _answer(document, fields, skills):
    email = re.search(EMAIL, document)
    answer = {"email": email and email[0].lower(), **fields, "skills": sorted(set(skills))}
    return json.dumps(answer, ensure_ascii=False, indent=2)
