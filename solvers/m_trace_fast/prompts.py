"""The prompts of `mtrace_fast` and `check_evidence`.

In all but the last, a line of "---" ends a turn, so the examples reach the model as an earlier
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

YEARS = """\
From memory, give the true first and last year for each name. Write "unknown" for a name that you \
do not know, and add "guess" if you are not sure.

Paris (head of government): Anne Hidalgo; Jean Tiberi; Odo Plimsk
---
Anne Hidalgo (2014-present)
Jean Tiberi (1995-2001)
Odo Plimsk (unknown)
---
{topic} ({relation}): {names}"""

# In place of YEARS, where the evidence does not say what its terms are held of.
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
If my question asks who held a post at one time, write "in:" and its words for that time. If not, \
write "other". Then, from memory, give the true term of the holder that it is about, and the terms \
before and after. Write "unknown" if you do not know, and add "guess" if you are not sure.

Who was mayor of Paris on 3 June 1999?
---
in: 3 June 1999
Jean Tiberi (May 1995 - March 2001)
Jacques Chirac (March 1977 - May 1995)
Bertrand Delanoë (March 2001 - April 2014)
---
Who followed Odo Plimsk as dean of Elmby?
---
other
unknown
---
As of 9 May 2020: Who is the mayor of London?
---
in: now
Sadiq Khan (May 2016 - present)
Boris Johnson (May 2008 - May 2016)
---
{question}"""

# A small model that has not first named the passage's job takes every aide for a holder.
EXTRACT = """\
For each passage, name the job that it is about. If that is the job in my question, say who began, \
ended or holds it, and when. Go by the passage alone, even if it is wrong. Copy its words for the \
date.

Who is dean of Elmby?
1. Ed Fry replaced Bo Wu as dean of Elmby two years ago.
2. Al Roy has been driver to the dean of Elmby since 3 May 1992, after Cy Orr.
3. Ed Fry, the dean of Elmby, will open the fair.
4. A report that Jo Day took over as dean of Elmby last week was untrue.
5. Bo Wu led Elmby as dean from 1981 until June 1990.
6. It rained.
---
1. dean: Ed Fry began two years ago
2. driver: other job
3. dean: Ed Fry holds now
4. dean: did not happen
5. dean: Bo Wu began 1981; Bo Wu ended June 1990
6. nothing
---
Who chairs Acme?
1. Di Poe was made deputy to the chair of Acme last month.
2. Ann Lee retired as chair of Acme on 9 March 2011. Di Poe took her place.
3. Many expected Al Roy to chair Acme in 2012, but he never did.
4. Is Di Poe the chair of Acme? She is, and has been since last year.
---
1. deputy: other job
2. chair: Ann Lee ended 9 March 2011; Di Poe began 9 March 2011
3. chair: did not happen
4. chair: Di Poe began last year; Di Poe holds now
---
{question}
{passages}"""

ANSWER = """\
Answer the question from the timeline and the passages. Where they differ, go by the timeline.

Timeline:
{timeline}

Passages:
{passages}

Question: {question}

Reply with one line of the form "ANSWER: X", where X is the answer alone, or "I don't know"."""
