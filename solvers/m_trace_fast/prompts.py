"""The prompts of `mtrace_fast` and `check_evidence`.

In the first two, a line of "---" ends a turn, so the examples reach the model as an earlier
conversation. Shown them in one message, a small model goes on to write more examples. What varies
comes last, so that a server can cache the rest. No example is a bundled fact or a task's wording.
"""

QUERY = """\
Do not answer my questions. Label each with its type and its anchor. The types are: when, in, \
before, after, last before, first after, other.

Who followed Bo Wu as dean?
---
first after: Bo Wu
---
What year was Ed Fry at Celtic?
---
when: Celtic
---
Name a club that Ed Fry was at earlier than Ajax.
---
before: Ajax
---
Who chaired the board in 1950?
---
in: 1950
---
Where did Jo Day work last before moving to Fiat?
---
last before: Fiat
---
Who was bishop at any point after Cy Orr?
---
after: Cy Orr
---
When was Ann Lee mayor of Oslo?
---
when: Ann Lee
---
After Lyon, where did Al Roy coach next?
---
first after: Lyon
---
Who was editor just before Di Poe?
---
last before: Di Poe
---
{question}"""

RECALL = """\
For each question, recall the true start and end year of every term that it is about. Write \
"unknown" for a name that you do not know.

When was Ken Livingstone mayor of London?
---
Ken Livingstone (2000-2008)
---
Who succeeded Jean Tiberi as mayor of Paris?
Years of: Anne Hidalgo; Bertrand Delanoë; Jean Tiberi; Odo Plimsk
---
Anne Hidalgo (2014-present)
Bertrand Delanoë (2001-2014)
Jean Tiberi (1995-2001)
Odo Plimsk (unknown)
---
{question}{names}"""

NAMES = "Years of: {names}"

LABEL = """\
Say what kind of question this is, and do not answer it.

Question: {question}"""

TIMELINE = """\
Name the office, or whatever else changes hands, that the question below is about. From memory, \
list who really held it, in order of time: the holder that the question is about, and up to three \
on each side. Give years, and a month only if you are sure of it. Give a term's real end even if \
that is after the question's date, and null only if it has not ended. Leave out any term that you \
do not know.

Question: {question}"""

# Given examples from 1 to 4, a small model finds nothing in any real passage 2 or 4.
EXTRACT = """\
List what each passage says about the holders of one office, or of something else that changes \
hands. Go by the passage alone, even if you think it is wrong. Leave out people in other jobs, and \
anyone who is said not to have held it. For each holder, quote a few of the passage's words. Copy \
each date from the passage, and never work one out. Use null for what the passage does not say.

For example, for "Who is dean?":
Passage 31: Ed Fry became dean two years ago, in place of Bo Wu, dean from 1981.
Passage 32: Al Roy has been the dean's driver since 3 May 1992.
Passage 33: Ed Fry is dean, and will open the fair.
Passage 34: A report that Jo Day took over as dean last week was untrue.

[{"passage": 31, "holders": [\
{"quote": "Bo Wu, dean from 1981", "name": "Bo Wu", "tense": "past", "began": "1981", \
"ended": "two years ago", "during": null}, \
{"quote": "Ed Fry became dean", "name": "Ed Fry", "tense": "past", "began": "two years ago", \
"ended": null, "during": null}]}, \
{"passage": 32, "holders": []}, \
{"passage": 33, "holders": [\
{"quote": "Ed Fry is dean", "name": "Ed Fry", "tense": "present", "began": null, "ended": null, \
"during": null}]}, \
{"passage": 34, "holders": []}]

Now do the same for "{question}":
{passages}"""

ANSWER = """\
Answer the question from the timeline and the passages. Where they differ, go by the timeline.

Timeline:
{timeline}

Passages:
{passages}

Question: {question}

Reply with one line of the form "ANSWER: X", where X is the answer alone, or "I don't know"."""
