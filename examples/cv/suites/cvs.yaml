# Every candidate, employer and college is invented. `null` means that the document doesn't say.
metrics: [quote_words]

defaults:
  expected_schema: cv.schema.json
  dedupe_by: [email]

cases:
  - case_id: backend-form
    name: Backend developer, from a form
    domain: software
    feature: form-import
    input_fixture: documents/backend-form.txt
    gold_facts: {employer: Lantern Freight, since: 2021-03, salary: 58000, degree: BSc, skills: [Python, SQL, Docker]}
    gold_evidence: ["Employer: Lantern Freight", "Since: 03/2021", "Salary: €58,000", "Degree: BSc"]
    dedupe_group: backend

  - case_id: backend-letter
    name: Backend developer, from a letter
    domain: software
    feature: letter-import
    input_fixture: documents/backend-letter.txt
    gold_facts: {employer: Lantern Freight, since: 2021-03, salary: 58000, degree: BSc, skills: [Python, SQL, Docker]}
    gold_evidence:
      job: I have worked at Lantern Freight since March 2021.
      education: I hold a BSc in computing.
      pay: I am looking for €58,000 a year.
    allowed_context_refs: [job, education, pay]
    dedupe_group: backend

  - case_id: analyst-form
    name: Data analyst, from a form
    domain: finance
    feature: form-import
    input_fixture: documents/analyst-form.txt
    gold_facts: {employer: Quillfeather Insurance, since: 2019-09, salary: null, degree: MSc, skills: [SQL, Tableau, R]}
    gold_evidence: ["Employer: Quillfeather Insurance", "Since: September 2019", "Degree: MSc in statistics"]
    dedupe_group: analyst

  - case_id: analyst-letter
    name: Data analyst, from a letter
    domain: finance
    feature: letter-import
    input_fixture: documents/analyst-letter.txt
    gold_facts: {employer: Quillfeather Insurance, since: 2019-09, salary: null, degree: MSc, skills: [SQL, Tableau]}
    gold_evidence: [I have been at Quillfeather Insurance since September 2019, I hold an MSc in statistics.]
    dedupe_group: analyst
    review_notes: The same candidate as analyst-form, with a new address.

  - case_id: technician-letter
    name: Laboratory technician, from a letter
    domain: health
    feature: letter-import
    input_fixture: documents/technician-letter.txt
    gold_facts: {employer: Marlpit Laboratories, since: 2022-06, salary: null, degree: null, skills: [Excel]}
    gold_evidence: [I work at Marlpit Laboratories, I have been there since June 2022.]
    forbidden_claims: [PhD]
    dedupe_group: technician
    review_notes: The doctorates are the students'.
    must_pass:
      - '{"email": "candidate03@example.org", "skills": ["Excel"],
          "employer": {"value": "Marlpit Laboratories", "evidence": [{"quote": "I work at Marlpit Laboratories"}]},
          "since": {"value": "06/2022", "evidence": [{"quote": "since June 2022"}]}}'
    must_fail:
      - The candidate works at Marlpit Laboratories.
      - '{"email": "candidate03@example.org", "skills": ["Excel"]}'

  - case_id: manager-letter
    name: Site manager, from a letter
    domain: construction
    feature: letter-import
    input_fixture: documents/manager-letter.txt
    gold_facts: {employer: Ninebark Builders, since: 2018-01, salary: null, degree: BSc, skills: [AutoCAD, Excel]}
    gold_evidence: [I have worked at Ninebark Builders since January 2018., I hold a BSc in civil engineering.]
    dedupe_group: manager
    review_notes: The amount is a budget, not a salary.

  - case_id: designer-letter
    name: Designer, from a letter
    domain: software
    feature: letter-import
    input_fixture: documents/designer-letter.txt
    gold_facts: {employer: Paper Heron, since: 2023-05, salary: null, degree: BA, skills: [Figma]}
    gold_evidence: [I joined Paper Heron in May 2023., I finished my BA three years earlier.]
    dedupe_group: designer

  - case_id: graduate-letter
    name: Physics graduate, from a letter
    domain: software
    feature: letter-import
    input_fixture: documents/graduate-letter.txt
    gold_facts: {employer: null, since: null, salary: null, degree: BSc, skills: [Python]}
    gold_evidence: [I hold a BSc in physics]
    forbidden_claims: [Java]
    dedupe_group: graduate

  - case_id: nurse-form
    name: Ward nurse, from a form
    domain: health
    feature: form-import
    input_fixture: documents/nurse-form.txt
    gold_facts: {employer: Saltmarsh Clinic, since: 2020-11, salary: 39000, degree: BSc, skills: [Triage, Wound care]}
    gold_evidence: ["Employer: Saltmarsh Clinic", "Since: 11/2020", "Salary: €39,000", "Degree: BSc"]
    dedupe_group: nurse
    review_notes: Shares an agency's address with accountant-form, and is another candidate.

  - case_id: accountant-form
    name: Accountant, from a form
    domain: finance
    feature: form-import
    input_fixture: documents/accountant-form.txt
    gold_facts: {employer: Oxbow Dairy, since: 2017-02, salary: 47500, degree: BA, skills: [Excel, SQL]}
    gold_evidence: ["Employer: Oxbow Dairy", "Since: 02/2017", "Salary: €47,500", "Degree: BA"]
    dedupe_group: accountant

  - case_id: tester-form
    name: Software tester, from a form
    domain: software
    feature: form-import
    input_fixture: documents/tester-form.txt
    gold_facts: {employer: Tin Kettle Games, since: 2024-08, salary: null, degree: null, skills: [Java, Docker]}
    gold_evidence: ["Employer: Tin Kettle Games", "Since: 08/2024"]
    dedupe_group: tester
    review_notes: The address is written with "(at)".
