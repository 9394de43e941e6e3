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

TIMELINE = """\
The question below is about something that changes hands, such as an office. From memory alone, \
list who held it, in order: up to 8 consecutive terms around the time or the person that the \
question is about. Write each date as 1997, 1997-05 or 1997-05-02, and no finer than you are sure \
of. Give a term's real end even if that is after the question's date, and null only if it has not \
ended. If you do not know the holders, give an empty list.

Date of asking: {as_of}
Question: {question}"""

EXTRACT = """\
The question below is about one office, or something else that changes hands. For each passage, \
list what it says about who held that very office, and when. Go by the passage alone, even if you \
think it is wrong. Leave out people in other jobs, and anyone who is said not to have held it.

Each claim has:
- quote: the few words of the passage that say it, copied exactly.
- holder: the name.
- event: "began" for taking the office, "ended" for leaving it, "held" for being in it.
- date: the passage's words for when, such as "3 March 1990" or "two years ago". Never work a date \
out. Write "now" for someone who is spoken of as the present holder.

For example, on the dean's office, "Bo Wu, dean until May 1990, handed over to Ed Fry. Fry, the \
dean, has a new driver, Al Roy." gives three claims: Bo Wu ended May 1990; Ed Fry began May 1990; \
Ed Fry held now.

Question: {question}

{passages}"""

ANSWER = """\
Answer the question from the timeline and the passages. Where they differ, go by the timeline.

Timeline:
{timeline}

Passages:
{passages}

Date of asking: {as_of}
Question: {question}

Reply with one line of the form "ANSWER: X", where X is the answer alone, or "I don't know"."""
