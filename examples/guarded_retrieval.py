"""A small retrieval app with a guard: python guarded_retrieval.py MODEL"""

import sys

import timeanchor

QUESTION = "Who was the President of the United States on 1 June 2010?"
LIBRARY = [
    ("George W. Bush is the President of the United States.", "2006-03-01"),
    ("Barack Obama became President of the United States in 2012.", "2015-07-20"),
    ("Barack Obama was President of the United States from 2009 to 2017.", "2020-01-05"),
    ("Bananas ripen faster in a paper bag.", "2021-09-14"),
]

found = [entry for entry in LIBRARY if len(set(QUESTION.split()) & set(entry[0].split())) > 2]
report = timeanchor.check_evidence(QUESTION, found, model=sys.argv[1])
for (text, _), verdict in zip(found, report.verdicts, strict=True):
    print(f"{verdict:>12}  {text}")
print(*(conflict.summary for conflict in report.conflicts), *report.notes, sep="\n")
print("Answer:", report.answer, "(checked)" if report.checked else "(NOT checked)")
